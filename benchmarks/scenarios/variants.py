"""The one-shot rush under harder conditions, each beside the plain rush of the same rounds."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

from benchmarks.bench import Bench, Scenario, Turn
from benchmarks.calls import one_shot_rush
from benchmarks.crowd import LARGE, Crowd
from benchmarks.report import Row, Target
from benchmarks.scenarios.rush import CALLS, PLAIN, plain_turns
from benchmarks.server import MAX_CONCURRENCY, serving
from benchmarks.stores import POSTGRESQL
from benchmarks.timing import p99

ENDPOINT_COUNT = 10_000
# For the two receivers that have no target.
SHORT_RUSH_CALLS = 10_000
MOST_OF_PLAIN = Target("at least", 0.75)


def _crowded(bench: Bench, database: str) -> Turn:
    """Reads are timed here, not in the plain rush, where their cost would flatter every ratio to it."""
    store = Crowd.scaled(bench, LARGE).store(bench, database)

    def run() -> None:
        route = bench.sink.route()
        with serving(store) as server:
            endpoints = [server.add_endpoint(route.url)]
            pace = bench.paces[f"crowded/{database}"]
            rush = one_shot_rush(server, route, endpoints, bench.scaled(CALLS), pace, read=True)
        bench.results.record("crowded", database, rush.calls_per_second)
        bench.results.record("crowded read", database, p99(rush.read_milliseconds))

    return Turn(f"crowded/{database}", run)


def _many_endpoints(bench: Bench, database: str) -> Turn:
    """The endpoints are made once. Their URLs differ but share a host, so connections can be reused."""
    store = bench.cleanup.enter_context(bench.stores.empty(database))
    route = bench.sink.route()
    urls = [f"{route.url}?endpoint={number}" for number in range(bench.scaled(ENDPOINT_COUNT))]
    with serving(store) as server, ThreadPoolExecutor(16) as threads:
        endpoints = list(threads.map(server.add_endpoint, urls))

    def run() -> None:
        with serving(store) as server:
            pace = bench.paces[f"endpoints/{database}"]
            rush = one_shot_rush(server, route, endpoints, bench.scaled(CALLS), pace)
        bench.results.record("endpoints", database, rush.calls_per_second)

    return Turn(f"endpoints/{database}", run)


def _on_empty_store(
    measure: str,
    calls: int,
    bench: Bench,
    database: str,
    https: bool = False,
    delay: float = 0,
    nodes: int = 1,
) -> Turn:
    def run() -> None:
        route = bench.sink.route(delay, https)
        with bench.stores.empty(database) as store, ExitStack() as servers:
            for _ in range(nodes):
                server = servers.enter_context(serving(store, "--ca-file", str(bench.sink.ca_file)))
            endpoints = [server.add_endpoint(route.url)]
            rush = one_shot_rush(server, route, endpoints, bench.scaled(calls), bench.paces[database])
        bench.results.record(measure, database, rush.calls_per_second)

    return Turn(f"{measure}/{database}", run)


def _beside_plain(turn: Callable[[Bench, str], Turn]) -> Callable[[Bench], list[Turn]]:
    return lambda bench: plain_turns(bench) + [turn(bench, database) for database in bench.databases]


def _two_node_turns(bench: Bench) -> list[Turn]:
    if POSTGRESQL not in bench.databases:
        return []
    return [*plain_turns(bench), _on_empty_store("nodes", CALLS, bench, POSTGRESQL, nodes=2)]


def _crowded_rows(bench: Bench) -> list[Row]:
    work = f"the rush with {Crowd.scaled(bench, LARGE).size:,} other schedules stored"
    return [
        Row(work, "crowded", "calls/s", PLAIN, MOST_OF_PLAIN),
        Row("p99 of reading a schedule during that rush", "crowded read", "ms", target=Target("under", 100)),
    ]


def _endpoint_rows(bench: Bench) -> list[Row]:
    work = f"the rush spread over {bench.scaled(ENDPOINT_COUNT):,} endpoints"
    return [Row(work, "endpoints", "calls/s", PLAIN, MOST_OF_PLAIN)]


def _https_rows(bench: Bench) -> list[Row]:
    return [Row(f"a rush of {bench.scaled(SHORT_RUSH_CALLS):,} over HTTPS", "https", "calls/s", PLAIN)]


def _slow_rows(bench: Bench) -> list[Row]:
    work = f"a rush of {bench.scaled(SHORT_RUSH_CALLS):,} answered in 200 ms, {MAX_CONCURRENCY:,} at a time"
    return [Row(work, "slow", "calls/s", PLAIN)]


def _two_node_rows(_: Bench) -> list[Row]:
    return [Row("the rush on two nodes of one machine", "nodes", "calls/s", PLAIN, databases=(POSTGRESQL,))]


CROWDED = Scenario(_crowded_rows, _beside_plain(_crowded))
ENDPOINTS = Scenario(_endpoint_rows, _beside_plain(_many_endpoints))
HTTPS = Scenario(_https_rows, _beside_plain(partial(_on_empty_store, "https", SHORT_RUSH_CALLS, https=True)))
SLOW = Scenario(_slow_rows, _beside_plain(partial(_on_empty_store, "slow", SHORT_RUSH_CALLS, delay=0.2)))
NODES = Scenario(_two_node_rows, _two_node_turns)
