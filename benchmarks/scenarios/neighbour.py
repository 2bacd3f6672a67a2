"""A quiet project's lateness and writes, while another project does each of the worst things that it can."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from benchmarks.bench import Bench, Scenario, Turn
from benchmarks.calls import confirmed_calls, load_one_shots
from benchmarks.history import add_history
from benchmarks.loader import FAR_FUTURE, load
from benchmarks.quiet_project import AHEAD_MS, quiet_project, quiet_rows
from benchmarks.report import Row
from benchmarks.scenarios.outage import SCHEDULES, daily
from benchmarks.server import Server, serving
from benchmarks.stores import POSTGRESQL, SQLITE, Store
from benchmarks.timing import RoundFailed, from_rfc3339, now_ms, rfc3339, sleep_until
from duebell.timing.instants import DAY

TRIGGERS = 20_000
PAST_RUNS = 500_000
BATCHED = 60_000
HUNG_ENDPOINTS = 1000
CALLS_TO_EACH_HUNG = 10
HUNG_SECONDS = 10
RUSH_CALLS = 100_000
CLIENTS = 16
POLL_SECONDS = 0.25


def _wait_until_none(server: Server, filters: str) -> None:
    while server.request("GET", f"/v1/occurrences?limit=1&{filters}")["items"]:
        time.sleep(POLL_SECONDS)


def _triggers(bench: Bench, store: Store) -> None:
    """Its runs may not overlap, so nearly all of them wait."""
    with serving(store) as server, ThreadPoolExecutor(CLIENTS) as threads:
        job = {"cron": "@yearly", "url": bench.sink.route().url, "delivery": {"maxDurationSeconds": 60}}
        server.request("PUT", "/v1/schedules/job", job)
        with quiet_project(bench, server.in_new_project("quiet"), "triggers"):
            trigger = partial(server.request, "POST", "/v1/schedules/job/trigger")
            list(threads.map(lambda _: trigger(), range(bench.scaled(TRIGGERS))))
            time.sleep(3)


def _deletion(bench: Bench, store: Store) -> None:
    with serving(store) as server:
        job = {"cron": "@yearly", "url": bench.sink.route().url}
        id = server.request("PUT", "/v1/schedules/job", job)["schedule"]["id"]
    add_history(store, [id], bench.scaled(PAST_RUNS))
    with serving(store) as server, quiet_project(bench, server.in_new_project("quiet"), "deletion"):
        server.request("DELETE", "/v1/schedules/job")
        _wait_until_none(server, "")


def _batches(bench: Bench, store: Store) -> None:
    with serving(store) as server:
        endpoint = server.add_endpoint(bench.sink.route().url)
        with quiet_project(bench, server.in_new_project("quiet"), "batches"):
            load_one_shots(server, "batched", [endpoint], [from_rfc3339(FAR_FUTURE)] * bench.scaled(BATCHED))


def _hung_endpoints(bench: Bench, store: Store) -> None:
    url = bench.sink.route(2 * HUNG_SECONDS).url
    with serving(store, "--shutdown-grace-seconds", "0") as server, ThreadPoolExecutor(CLIENTS) as threads:
        urls = [f"{url}&endpoint={number}" for number in range(bench.scaled(HUNG_ENDPOINTS))]
        endpoints = list(threads.map(server.add_endpoint, urls))
        due_ms = _load_rush(bench, server, endpoints, CALLS_TO_EACH_HUNG * len(endpoints))
        with quiet_project(bench, server.in_new_project("quiet"), "hung endpoints"):
            sleep_until(due_ms + HUNG_SECONDS * 1000)


def _rush(bench: Bench, store: Store) -> None:
    route, count = bench.sink.route(), bench.scaled(RUSH_CALLS)
    with serving(store) as server:
        _load_rush(bench, server, [server.add_endpoint(route.url)], count)
        with quiet_project(bench, server.in_new_project("quiet"), "rush"):
            route.wait_for(count)
        confirmed_calls(server, route, count, {})


def _load_rush(bench: Bench, server: Server, endpoints: list[str], count: int) -> int:
    """Returns just in time for the quiet project to get going. Gives the due instant."""
    pace = bench.paces[server.store.database]
    due_ms = pace.due_after_loading(count) + 2 * AHEAD_MS
    seconds = load_one_shots(server, "rush", endpoints, [due_ms] * count)
    if not pace.loaded_in_time(count, seconds, due_ms - AHEAD_MS):
        raise RoundFailed("loading overran the due instant")
    sleep_until(due_ms - AHEAD_MS - 100)
    return due_ms


def _recovery(bench: Bench, store: Store) -> None:
    """The schedules are made on a test clock that is a month behind, and the store then loses that clock."""
    with serving(store, "--test-clock", rfc3339(now_ms() - 30 * DAY)) as server:
        load(server, bench.scaled(SCHEDULES), partial(daily, server.add_endpoint(bench.sink.route().url)))
        key = server.in_new_project("quiet").key
    with store.opened() as backend, backend.writing() as connection:
        connection.exec_driver_sql("UPDATE installation SET test_now = NULL")
    with serving(store) as server, quiet_project(bench, replace(server, key=key), "recovery"):
        _wait_until_none(server, f"state=planned,due&to={rfc3339(now_ms() - DAY)}")


# By measure: what the other project does, in code and in words.
DISTURBANCES: dict[str, tuple[Callable[[Bench, Store], None], str, int]] = {
    "triggers": (_triggers, "{:,} triggers of one schedule", TRIGGERS),
    "deletion": (_deletion, "the deletion of a schedule with {:,} past runs", PAST_RUNS),
    "batches": (_batches, "{:,} creates in batches of 1,000", BATCHED),
    "hung endpoints": (_hung_endpoints, "calls to {:,} hung endpoints", HUNG_ENDPOINTS),
    "rush": (_rush, "a rush of {:,} calls", RUSH_CALLS),
    "recovery": (_recovery, "the recovery of {:,} schedules from a month's outage", SCHEDULES),
}


def _disturb(bench: Bench, database: str, disturbance: Callable[[Bench, Store], None]) -> None:
    with bench.stores.empty(database) as store:
        disturbance(bench, store)


def turns(bench: Bench) -> list[Turn]:
    return [
        Turn(f"beside {measure}/{database}", partial(_disturb, bench, database, disturbance))
        for measure, (disturbance, _, _) in DISTURBANCES.items()
        for database in bench.databases
    ]


def rows(bench: Bench) -> list[Row]:
    return [
        row
        for measure, (_, words, count) in DISTURBANCES.items()
        for row in quiet_rows(measure, words.format(bench.scaled(count)), (SQLITE, POSTGRESQL))
    ]


NEIGHBOUR = Scenario(rows, turns, long=True, once=True)
