"""What sharing a server costs: the rush under limits and encryption, and the admin's view of projects."""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import median

import httpx

from benchmarks.bench import Bench, Scenario, Turn
from benchmarks.calls import one_shot_rush
from benchmarks.report import Row, Target
from benchmarks.scenarios.rush import CALLS, PLAIN, plain_turns
from benchmarks.server import ADMIN_KEY, Server, serving
from benchmarks.sink import Route
from benchmarks.timing import RoundFailed
from tests.dashboard.visitor import Visitor

PROJECTS = 1000
READS = 5
ENCRYPTED = {"DUEBELL_ENCRYPTION_KEY": "benchmark-encryption-key-0123456789"}
# Each is checked and none is reached, or the rush would measure the limit itself.
LIMITS = {
    "maxSchedules": 1_000_000,
    "maxEndpoints": 100,
    "maxCallsPerSecond": 100_000,
    "maxConcurrency": 10_000,
}
QUICK = Target("under", 200)


def _limited_rush(bench: Bench, database: str) -> None:
    route = bench.sink.route()
    with bench.stores.empty(database) as store, serving(store, variables=ENCRYPTED) as server:
        settings = {"limits": LIMITS, "allowedDestinations": ["127.0.0.0/8"]}
        server.request("PATCH", "/v1/projects/default", settings)
        endpoints = [server.add_endpoint(route.url)]
        rush = one_shot_rush(server, route, endpoints, bench.scaled(CALLS), bench.paces[database])
    bench.results.record("limited rush", database, rush.calls_per_second)


def _add_project(server: Server, route: Route, number: int) -> None:
    """With a run behind it, and one to come."""
    tenant = server.in_new_project(f"tenant-{number}")
    timings = ({"delaySeconds": 0}, {"cron": "@yearly"})
    operations = [{"op": "create", "schedule": {"url": route.url, **each}} for each in timings]
    tenant.request("POST", "/v1/batch", {"operations": operations})


def _milliseconds_for_page(browser: httpx.Client) -> float:
    started = time.perf_counter()
    response = browser.get("/projects")
    milliseconds = 1000 * (time.perf_counter() - started)
    if "tenant-" not in response.text:
        raise RoundFailed(f"the Projects page answered {response.status_code}, without the projects")
    return milliseconds


def _many_projects(bench: Bench, database: str) -> Turn:
    store = bench.cleanup.enter_context(bench.stores.empty(database))
    with serving(store) as server, ThreadPoolExecutor(8) as threads:
        list(threads.map(partial(_add_project, server, bench.sink.route()), range(bench.scaled(PROJECTS))))

    def run() -> None:
        with serving(store) as server:
            visitor = Visitor(f"http://127.0.0.1:{server.port}")
            visitor.open("/").press("Sign in", key=ADMIN_KEY)
            page = median(_milliseconds_for_page(visitor.http) for _ in range(READS))
            usage = median(
                server.milliseconds_for("GET", "/v1/usage/projects?limit=1000") for _ in range(READS)
            )
        bench.results.record("projects page", database, page)
        bench.results.record("projects usage", database, usage)

    return Turn(f"projects/{database}", run)


def _limited_turns(bench: Bench) -> list[Turn]:
    limited = [Turn(f"limited rush/{db}", partial(_limited_rush, bench, db)) for db in bench.databases]
    return plain_turns(bench) + limited


def _limited_rows(bench: Bench) -> list[Row]:
    work = f"{bench.scaled(CALLS):,} one-shots due at once, with a project's limits and encryption on"
    return [Row(work, "limited rush", "calls/s", PLAIN, Target("at least", 0.95))]


def _project_rows(bench: Bench) -> list[Row]:
    among = f"{bench.scaled(PROJECTS):,} projects"
    return [
        Row(f"The admin's Projects page, with {among}", "projects page", "ms", target=QUICK),
        Row(f"The usage of {among} in one request", "projects usage", "ms", target=QUICK),
    ]


LIMITED = Scenario(_limited_rows, _limited_turns)
MANY_PROJECTS = Scenario(_project_rows, lambda bench: [_many_projects(bench, db) for db in bench.databases])
