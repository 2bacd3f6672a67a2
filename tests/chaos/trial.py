"""One run from start to verdict."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from random import Random

from tests.chaos import judge
from tests.chaos.clients import Client, Promises
from tests.chaos.database import Database
from tests.chaos.faults import Faults
from tests.chaos.fleet import Fleet
from tests.chaos.script import write_script
from tests.chaos.witness import PROJECTS, ROUTES, Arrival, Witness
from tests.support.api import Api
from tests.support.receiver import Receiver
from tests.support.waiting import eventually

# Each waits for its answers, so too few would fall behind on a busy machine and miss the faults.
CLIENTS = 24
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
    database_url: str, folder: Path, seed: int, count: int, seconds: float, victim: Database | None = None
) -> Verdict:
    """Run `count` occurrences over `seconds`. Given its server as `victim`, inflict faults meanwhile."""
    witness, promises = Witness(), Promises()
    with Receiver() as receiver, Fleet(database_url, folder) as fleet:
        receiver.answer = witness.answer
        for project in PROJECTS:
            fleet.nodes[0].post("/v1/projects", {"name": project})
        keys = {project: fleet.nodes[0].with_key(project=project).key for project in PROJECTS}
        endpoints = {
            path: Api(fleet.nodes[0].url, keys[route.project]).add_endpoint(
                receiver.url(path), maxConcurrency=route.max_concurrency
            )
            for path, route in ROUTES.items()
        }
        start = time.time() + LEAD_SECONDS
        end = start + seconds
        steps = write_script(Random(seed), count, round(start * 1000), round(end * 1000), endpoints)
        faults = Faults(Random(seed), fleet, victim)
        clients = [Client(fleet, keys, promises, number) for number in range(CLIENTS)]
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
        apis = {project: Api(fleet.nodes[0].url, key) for project, key in keys.items()}
        with suppress(AssertionError):  # the judge names whatever is stuck
            eventually(lambda: all(map(_is_settled, apis.values())), SETTLE_SECONDS)
        failovers, lag = victim.failovers if victim else [], max(each.worst_lag for each in clients)
        return _verdict(witness.arrivals, promises, apis, fleet, faults, failovers, lag)


def _is_settled(api: Api) -> bool:
    """Twice over, since an occurrence can slip between two states while they are being listed."""
    time.sleep(0.1)
    return not any(api.get("/v1/occurrences", state=state, limit=1)["items"] for state in UNSETTLED * 2)


def _verdict(
    arrivals: list[Arrival],
    promises: Promises,
    apis: dict[str, Api],
    fleet: Fleet,
    faults: Faults,
    failovers: list[float],
    lag: float,
) -> Verdict:
    late_skips, unexplained, misrecorded = 0, [], []
    for project, api in apis.items():
        occurrences = api.items("/v1/occurrences")
        late_skips += sum(each["reason"] == "late" for each in occurrences)
        own = [
            each
            for each in arrivals
            if ROUTES[each.path].project == project and each.key not in promises.deleted
        ]
        unexplained += judge.unexplained_repeats(own, api)
        misrecorded += judge.misrecorded(occurrences, own, api)
    repeats = judge.repeats(arrivals)
    peaks = judge.peak_concurrency(arrivals, faults.unhealthy)
    findings = {
        "lost": judge.lost(arrivals, promises),
        "under two webhook-ids": judge.under_two_ids(judge.untriggered(arrivals, promises)),
        "early": judge.early(arrivals),
        "ran though withdrawn": judge.unwanted(arrivals, promises),
        "unexplained repeat": unexplained,
        "repeat without a fault": [] if faults.counts else [str(second) for _, second in repeats],
        "misrecorded": misrecorded,
        "slow to resume after a failover": judge.slow_resumptions(arrivals, failovers),
        "over maxConcurrency": judge.over_the_limit(peaks),
        "error in a node's log": fleet.logged_errors(),
    }
    breaches = {name: found for name, each in findings.items() if (found := list(each))}
    return Verdict(
        breaches, len(arrivals) - len(repeats), len(repeats), peaks, dict(faults.counts), late_skips, lag
    )
