"""One run from start to verdict."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from random import Random

from tests.chaos import judge
from tests.chaos.clients import Client, Promises
from tests.chaos.faults import Faults
from tests.chaos.fleet import Fleet
from tests.chaos.network import Network
from tests.chaos.script import write_script
from tests.chaos.witness import ROUTES, Arrival, Witness
from tests.support.api import Api
from tests.support.postgres import Cluster
from tests.support.receiver import Receiver
from tests.support.waiting import eventually

# Each waits for its answers, so too few would fall behind on a busy machine and miss the faults.
CLIENTS = 12
LEAD_SECONDS = 2
SETTLE_SECONDS = 120
UNSETTLED = ("planned", "due", "dispatching", "retry_wait")


@dataclass(frozen=True)
class Verdict:
    breaches: dict[str, list[str]]  # by promise, leaving out those that held
    runs: int
    repeats: int
    peaks: dict[str, int]
    faults: dict[str, int]
    late_skips: int  # by the history; each also counts as lost
    client_lag: float  # the most seconds that a client was behind its script


def run_trial(
    database_url: str, folder: Path, seed: int, count: int, seconds: float, victim: Cluster | None = None
) -> Verdict:
    """Run `count` occurrences over `seconds`. Given the cluster as `victim`, inflict faults meanwhile."""
    witness, promises = Witness(), Promises()
    with (
        Receiver() as receiver,
        closing(Network(database_url)) as network,
        Fleet(network.url if victim else database_url, folder) as fleet,
    ):
        receiver.answer = witness.answer
        endpoints = {
            path: fleet.nodes[0].add_endpoint(receiver.url(path), maxConcurrency=route.max_concurrency)
            for path, route in ROUTES.items()
        }
        start = time.time() + LEAD_SECONDS
        end = start + seconds
        steps = write_script(Random(seed), count, round(start * 1000), round(end * 1000), endpoints)
        faults = Faults(Random(seed), fleet, victim, network)
        clients = [Client(fleet, promises, number) for number in range(CLIENTS)]
        with ThreadPoolExecutor(CLIENTS) as threads:
            followers = [
                threads.submit(
                    client.follow,
                    [step for step in steps if int(step.key.removeprefix("job-")) % CLIENTS == number],
                )
                for number, client in enumerate(clients)
            ]
            try:
                if victim:
                    time.sleep(LEAD_SECONDS + 1)
                    faults.inflict_until(lambda: end + max(client.lag for client in clients))
                for follower in followers:
                    follower.result()
            finally:  # or Ctrl-C would wait for the rest of the script
                for client in clients:
                    client.is_dismissed = True
        with suppress(AssertionError):  # the judge names whatever is stuck
            eventually(lambda: _is_settled(fleet.nodes[0]), SETTLE_SECONDS)
        return _verdict(witness.arrivals, promises, fleet, faults, max(each.worst_lag for each in clients))


def _is_settled(api: Api) -> bool:
    """Twice over, since an occurrence can slip between two states while they are being listed."""
    time.sleep(0.1)
    return not any(api.get("/v1/occurrences", state=state, limit=1)["items"] for state in UNSETTLED * 2)


def _verdict(
    arrivals: list[Arrival], promises: Promises, fleet: Fleet, faults: Faults, lag: float
) -> Verdict:
    api = fleet.nodes[0]
    occurrences = api.items("/v1/occurrences")
    late_skips = sum(each["reason"] == "late" for each in occurrences)
    repeats = judge.repeats(arrivals)
    peaks = judge.peak_concurrency(arrivals, faults.unhealthy)
    findings = {
        "lost": judge.lost(arrivals, promises),
        "under two webhook-ids": judge.under_two_ids(arrivals),
        "early": judge.early(arrivals),
        "ran though withdrawn": judge.unwanted(arrivals, promises),
        "unexplained repeat": judge.unexplained_repeats(arrivals, api),
        "repeat without a fault": [] if faults.counts else [str(second) for _, second in repeats],
        "misrecorded": judge.misrecorded(occurrences, arrivals, api),
        "over maxConcurrency": judge.over_the_limit(peaks),
        "error in a node's log": fleet.logged_errors(),
    }
    breaches = {name: found for name, each in findings.items() if (found := list(each))}
    return Verdict(
        breaches, len(arrivals) - len(repeats), len(repeats), peaks, dict(faults.counts), late_skips, lag
    )
