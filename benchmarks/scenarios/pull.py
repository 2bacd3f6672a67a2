"""Many workers wait on two PostgreSQL nodes, and runs come due at a steady pace."""

import asyncio
from collections import defaultdict
from functools import partial

import aiohttp
import uvloop

from benchmarks.bench import Bench, Scenario, Turn
from benchmarks.calls import RECORDING_SECONDS, load_one_shots
from benchmarks.report import Row, Target
from benchmarks.scenarios.trickle import p99_lateness
from benchmarks.server import ADMIN_KEY, MAX_CONCURRENCY, serving
from benchmarks.stores import POSTGRESQL
from benchmarks.timing import RoundFailed, from_rfc3339, now_ms

WORKERS = 200
RUNS = 600
INTERVAL_MS = 50
LEAD_MS = 3000  # to load the runs, and for the workers to connect


async def _work(urls: list[str], count: int, seconds: float) -> dict[str, list[int]]:
    """A worker claims at each URL until `count` runs are reported. Gives when each run arrived, by its id."""
    arrivals, reported = defaultdict(list), asyncio.Semaphore(0)

    async def work(url: str) -> None:
        while True:
            async with http.post(url, json={"waitSeconds": 30}, headers=key) as response:
                calls = (await response.json())["calls"]
            for headers in (call["headers"] for call in calls):
                arrivals[headers["webhook-id"]].append(now_ms())
                async with http.post(headers["duebell-report-url"], json={"status": "succeeded"}) as response:
                    await response.read()
                reported.release()

    key = {"Authorization": f"Bearer {ADMIN_KEY}"}
    http = aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0), raise_for_status=True)
    async with http, asyncio.timeout(seconds), asyncio.TaskGroup() as tasks:
        workers = [tasks.create_task(work(url)) for url in urls]
        for _ in range(count):
            await reported.acquire()
        for worker in workers:
            worker.cancel()
    return arrivals


def _pull(bench: Bench) -> None:
    count = max(10, bench.scaled(RUNS))
    with bench.stores.empty(POSTGRESQL) as store, serving(store) as first, serving(store) as second:
        settings = {"mode": "pull", "maxConcurrency": MAX_CONCURRENCY}
        endpoint = first.request("POST", "/v1/endpoints", settings)["endpoint"]["id"]
        first_ms = now_ms() + LEAD_MS
        load_one_shots(
            first, "pull", [endpoint], range(first_ms, first_ms + count * INTERVAL_MS, INTERVAL_MS)
        )
        if now_ms() >= first_ms:
            raise RoundFailed("loading overran the first run")
        urls = [f"http://127.0.0.1:{node.port}/v1/endpoints/{endpoint}/claim" for node in (first, second)]
        seconds = (LEAD_MS + count * INTERVAL_MS) / 1000 + RECORDING_SECONDS
        arrivals = uvloop.run(_work(urls * bench.scaled(WORKERS // 2), count, seconds))
        runs = list(first.items("/v1/occurrences", {"state": "succeeded"}))
    if len(runs) != count or any((len(arrivals[run["id"]]), run["attemptCount"]) != (1, 1) for run in runs):
        raise RoundFailed(f"{len(runs)} of {count} runs succeeded, or one did not go to exactly one worker")
    lateness = [arrivals[run["id"]][0] - from_rfc3339(run["dueAt"]) for run in runs]
    bench.results.record("pull", POSTGRESQL, p99_lateness(lateness))


def turns(bench: Bench) -> list[Turn]:
    return [Turn("pull", partial(_pull, bench))] if POSTGRESQL in bench.databases else []


def rows(bench: Bench) -> list[Row]:
    workers = f"{2 * bench.scaled(WORKERS // 2)} workers on two nodes"
    work = f"p99 lateness of {1000 // INTERVAL_MS} runs a second, pulled by {workers}"
    return [Row(work, "pull", "ms", target=Target("under", 250), databases=(POSTGRESQL,))]


PULL = Scenario(rows, turns, once=True)
