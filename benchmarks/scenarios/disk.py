"""The size of a database that holds only one-shots, each with a key, a little data and its own time."""

from functools import partial

import psycopg

from benchmarks.bench import Bench, Scenario, Turn
from benchmarks.calls import one_shot
from benchmarks.loader import load
from benchmarks.report import Row, Target
from benchmarks.server import serving
from benchmarks.stores import POSTGRESQL, SQLITE, Store
from benchmarks.timing import now_ms, rfc3339
from duebell.timing.instants import DAY

COUNT = 1_000_000
# Coprime with the span, so the times are scattered over it as reminders are.
STRIDE_MS = 1_000_000_007
SPAN_MS = 90 * DAY


def _bytes(store: Store) -> int:
    if store.url is None:
        return sum(path.stat().st_size for path in store.folder.glob("duebell.db*"))
    with psycopg.connect(store.url) as connection:
        return connection.execute("SELECT pg_database_size(current_database())").fetchall()[0][0]


def _fill(bench: Bench, database: str) -> None:
    first_ms = now_ms() + DAY
    with bench.stores.empty(database) as store:
        with serving(store) as server:
            endpoint = server.add_endpoint(bench.sink.route().url)
            load(
                server,
                bench.scaled(COUNT),
                lambda n: (
                    f"reminder:{n}",
                    one_shot(endpoint, rfc3339(first_ms + n * STRIDE_MS % SPAN_MS), n),
                ),
            )
        bench.results.record("disk", database, _bytes(store) / 1e9)


def turns(bench: Bench) -> list[Turn]:
    return [Turn(f"disk/{database}", partial(_fill, bench, database)) for database in bench.databases]


def rows(bench: Bench) -> list[Row]:
    row = partial(Row, f"the database with {bench.scaled(COUNT):,} one-shots", "disk", "GB", None)
    return [
        row(Target("under", 0.8 * bench.scale), (SQLITE,)),
        row(Target("under", 1.2 * bench.scale), (POSTGRESQL,)),
    ]


DISK = Scenario(rows, turns, long=True, once=True)
