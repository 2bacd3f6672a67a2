"""One-shots due at one instant: Duebell on an empty store, beside each peer."""

from functools import partial

from benchmarks.bench import Bench, Scenario, Turn
from benchmarks.calls import TRIES, Rush, one_shot_rush
from benchmarks.peers.parent import running_peer
from benchmarks.report import Baseline, Row, Target
from benchmarks.server import MAX_CONCURRENCY, serving
from benchmarks.sink import calls_per_second
from benchmarks.stores import POSTGRESQL, SQLITE
from benchmarks.timing import RoundFailed

CALLS = 20_000
# These two handle jobs one by one, so a shorter rush saves time without lowering their rates.
APSCHEDULER_CALLS = 2_000
PROCRASTINATE_CALLS = 1_500
NO_DATABASE = "none"
PLAIN = Baseline("plain rush", "rush")


def plain_turns(bench: Bench) -> list[Turn]:
    return [Turn(f"rush/{database}", partial(_plain_rush, bench, database)) for database in bench.databases]


def _plain_rush(bench: Bench, database: str) -> None:
    rush = _rush(bench, database, MAX_CONCURRENCY)
    bench.results.record("rush", database, rush.calls_per_second)
    bench.results.record("batch creates", database, rush.creates_per_second)


def _default_rush(bench: Bench, database: str) -> None:
    bench.results.record("default rush", database, _rush(bench, database, None).calls_per_second)


def _rush(bench: Bench, database: str, max_concurrency: int | None) -> Rush:
    route = bench.sink.route()
    with bench.stores.empty(database) as store, serving(store) as server:
        endpoints = [server.add_endpoint(route.url, max_concurrency)]
        return one_shot_rush(server, route, endpoints, bench.scaled(CALLS), bench.paces[database])


def _peer_rush(bench: Bench, name: str, database: str, count: int) -> None:
    pace = bench.paces[f"{name}/{database}"]
    for _ in range(TRIES):
        route = bench.sink.route()
        with (
            bench.stores.empty(SQLITE if database == NO_DATABASE else database) as store,
            running_peer(name, store, route) as peer,
        ):
            due_ms = pace.due_after_loading(count)
            if pace.loaded_in_time(count, peer.load([due_ms] * count), due_ms):
                bench.results.record(name, database, calls_per_second(peer.confirmed_arrivals(count), due_ms))
                return
    raise RoundFailed(f"loading overran the due instant {TRIES} times")


def turns(bench: Bench) -> list[Turn]:
    peers = [
        ("pgqueuer", POSTGRESQL, CALLS),
        ("aiohttp", NO_DATABASE, CALLS),
        ("procrastinate", POSTGRESQL, PROCRASTINATE_CALLS),
        *(("apscheduler", database, APSCHEDULER_CALLS) for database in bench.databases),
    ]
    default = [Turn(f"default rush/{db}", partial(_default_rush, bench, db)) for db in bench.databases]
    return (
        default
        + plain_turns(bench)
        + [
            Turn(f"{name}/{database}", partial(_peer_rush, bench, name, database, bench.scaled(count)))
            for name, database, count in peers
            if bench.with_peers
        ]
    )


def rows(bench: Bench) -> list[Row]:
    work = f"{bench.scaled(CALLS):,} one-shots due at once"
    default = partial(Row, f"{work}, all defaults", "default rush", "calls/s")
    row = partial(Row, f"{work}, maxConcurrency {MAX_CONCURRENCY:,}", "rush", "calls/s")
    if not bench.with_peers:
        return [default(), row()]
    pgqueuer = Baseline("pgqueuer", "pgqueuer", POSTGRESQL)
    return [
        default(pgqueuer, Target("at least", 1.7), (SQLITE,)),
        default(pgqueuer, Target("at least", 1.4), (POSTGRESQL,)),
        row(pgqueuer, Target("at least", 2.2), (SQLITE,)),
        row(pgqueuer, Target("at least", 1.8), (POSTGRESQL,)),
        row(Baseline("bare aiohttp", "aiohttp", NO_DATABASE)),
        row(Baseline(f"APScheduler, {bench.scaled(APSCHEDULER_CALLS):,} calls", "apscheduler")),
        row(
            Baseline(
                f"procrastinate, {bench.scaled(PROCRASTINATE_CALLS):,} calls", "procrastinate", POSTGRESQL
            )
        ),
    ]


RUSH = Scenario(rows, turns)
