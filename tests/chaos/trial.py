"""One run from start to verdict."""

import asyncio
import itertools
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from random import Random

import aiohttp
import uvloop

from tests.chaos import judge
from tests.chaos.clients import Clients, Promises
from tests.chaos.database import Database
from tests.chaos.faults import Faults
from tests.chaos.fleet import Fleet
from tests.chaos.routes import PROJECTS, ROUTES
from tests.chaos.script import write_script
from tests.chaos.sender import Sender
from tests.chaos.witness import Arrival, Witness
from tests.support.api import Api

WORKERS = 4
LEAD_SECONDS = 3
SCRIPTED_PER_SECOND = 50_000
STALL_SECONDS = 120
UNSETTLED = ("planned", "due", "dispatching", "retry_wait")


@dataclass(frozen=True)
class Verdict:
    breaches: dict[str, list[str]]  # by promise, leaving out those that held
    runs: int
    repeats: int  # of calls whose work had been done
    jobs: dict[str, int]  # attempts that were to be reported on, by route
    peaks: dict[str, int]
    faults: dict[str, int]
    late_skips: int  # by the history; each also counts as lost
    client_lag: float  # the most seconds that a client was behind its script


def run_trial(
    database_url: str, folder: Path, seed: int, count: int, seconds: float, victim: Database | None = None
) -> Verdict:
    """Run `count` occurrences over `seconds`. Given its server as `victim`, inflict faults meanwhile."""
    with Fleet(database_url, folder) as fleet:
        for project in PROJECTS:
            fleet.nodes[0].post("/v1/projects", {"name": project})
        keys = {project: fleet.nodes[0].with_key(project=project).key for project in PROJECTS}
        faults = Faults(Random(seed), fleet, victim) if victim else None
        arrivals, clients = uvloop.run(_play(fleet, keys, faults, seed, count, seconds))
        return _verdict(
            arrivals, clients, _apis(fleet, keys), fleet, faults, victim.failovers if victim else []
        )


async def _play(
    fleet: Fleet, keys: dict[str, str], faults: Faults | None, seed: int, count: int, seconds: float
) -> tuple[list[Arrival], Clients]:
    http = aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0))
    sender = Sender(fleet, http)
    witness = Witness(seed, sender, jobs_may_die=faults is not None)
    async with http, await witness.listen() as receiver, witness.tasks as tasks:
        endpoints = _add_endpoints(_apis(fleet, keys), receiver.sockets[0].getsockname()[1])
        claim_key = fleet.nodes[0].with_key("endpoints:claim", project=ROUTES["/pull"].project).key
        workers = [
            tasks.create_task(witness.pull(lane, "/pull", endpoints["/pull"], claim_key))
            for lane in range(WORKERS)
        ]
        start = time.time() + LEAD_SECONDS + count / SCRIPTED_PER_SECOND
        end = start + seconds
        clients = Clients(sender, keys, endpoints)
        following = tasks.create_task(
            clients.follow(write_script(Random(seed), count, round(start * 1000), round(end * 1000)))
        )
        if faults:
            await asyncio.sleep(start + 1 - time.time())
            try:
                await asyncio.to_thread(
                    faults.kill_with_calls_open, witness.slow_callers, start + seconds / 3
                )
                await asyncio.to_thread(faults.inflict_until, lambda: end + clients.lag)
            finally:  # or Ctrl-C would wait for the rest of the rounds
                faults.dismissed.set()
        await following
        await _let_settle(_apis(fleet, keys), witness.arrivals)
        for worker in workers:
            worker.cancel()
    return witness.arrivals, clients


def _apis(fleet: Fleet, keys: dict[str, str]) -> dict[str, Api]:
    """By project, each at a node of its own."""
    return {
        project: Api(node.url, key) for (project, key), node in zip(keys.items(), fleet.nodes, strict=True)
    }


def _add_endpoints(apis: dict[str, Api], port: int) -> dict[str, str]:
    """Their ids, by path."""
    ids = {}
    for path, route in ROUTES.items():
        where = {"mode": "pull"} if route.completion == "pull" else {"url": f"http://127.0.0.1:{port}{path}"}
        made = apis[route.project].post("/v1/endpoints", where | {"maxConcurrency": route.max_concurrency})
        ids[path] = made["endpoint"]["id"]
    return ids


async def _let_settle(apis: dict[str, Api], arrivals: list[Arrival]) -> None:
    """For as long as calls keep coming. The judge names whatever is stuck."""
    seen, progressed_at = 0, time.monotonic()
    while time.monotonic() < progressed_at + STALL_SECONDS:
        await asyncio.sleep(0.5)
        if len(arrivals) > seen:
            seen, progressed_at = len(arrivals), time.monotonic()
        elif await asyncio.to_thread(all, map(_is_settled, apis.values())):
            return


def _is_settled(api: Api) -> bool:
    """Twice over, since an occurrence can slip between two states while they are being listed."""
    return not any(api.get("/v1/occurrences", state=state, limit=1)["items"] for state in UNSETTLED * 2)


def _verdict(
    arrivals: list[Arrival],
    clients: Clients,
    apis: dict[str, Api],
    fleet: Fleet,
    faults: Faults | None,
    failovers: list[float],
) -> Verdict:
    promises = clients.promises
    with ThreadPoolExecutor() as threads:
        histories = threads.map(
            lambda project: _judge_history(project, apis[project], arrivals, promises), apis
        )
        unexplained, misrecorded, late_skips = (
            list(itertools.chain(*each)) for each in zip(*histories, strict=True)
        )
    repeats = [second for first, second in judge.repeats(arrivals) if first.result == "succeeded"]
    peaks = judge.peak_concurrency(
        judge.holding_slots(arrivals, promises), faults.unhealthy if faults else []
    )
    findings = {
        "lost": judge.lost(arrivals, promises),
        "under two webhook-ids": judge.under_two_ids(judge.untriggered(arrivals, promises)),
        "early": judge.early(arrivals),
        "ran though withdrawn": judge.unwanted(arrivals, promises),
        "unexplained repeat": unexplained,
        "repeat without a fault": [] if faults else map(str, repeats),
        "misrecorded": misrecorded,
        "slow to resume after a failover": judge.slow_resumptions(arrivals, failovers),
        "over maxConcurrency": judge.over_the_limit(peaks),
        "slot never freed": itertools.chain(*map(judge.slots_kept, apis.values())),
        "error in a node's log": fleet.logged_errors(),
    }
    breaches = {name: found for name, each in findings.items() if (found := list(each))}
    seen = Counter(each.path for each in arrivals)
    return Verdict(
        breaches,
        runs=len({each.webhook_id for each in arrivals}),
        repeats=len(repeats),
        jobs={path: seen[path] for path, route in ROUTES.items() if route.completion != "response"},
        peaks=peaks,
        faults=dict(faults.counts) if faults else {},
        late_skips=len(late_skips),
        client_lag=clients.worst_lag,
    )


def _judge_history(
    project: str, api: Api, arrivals: list[Arrival], promises: Promises
) -> tuple[list[str], list[str], list[str]]:
    """Its unexplained repeats, what is misrecorded, and the ids that were skipped as late."""
    own = [
        each for each in arrivals if ROUTES[each.path].project == project and each.key not in promises.deleted
    ]
    late_skips = []

    def occurrences() -> Iterator[dict]:
        """A page at a time, since a large run's would not fit in memory."""
        query = {"limit": 1000}
        while query:
            page = api.get("/v1/occurrences", **query)
            late_skips.extend(each["id"] for each in page["items"] if each["reason"] == "late")
            yield from page["items"]
            query = page["nextCursor"] and query | {"cursor": page["nextCursor"]}

    return (
        list(judge.unexplained_repeats(own, api)),
        list(judge.misrecorded(occurrences(), own, api)),
        late_skips,
    )
