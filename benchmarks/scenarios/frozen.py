"""One of two PostgreSQL nodes is frozen while it holds a project's lock."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import psycopg

from benchmarks.bench import Bench, Scenario, Turn
from benchmarks.calls import confirmed_calls, load_one_shots
from benchmarks.loader import BATCH_SIZE, FAR_FUTURE
from benchmarks.quiet_project import AHEAD_MS, quiet_project, quiet_rows
from benchmarks.report import Row, Target
from benchmarks.server import Server, serving
from benchmarks.stores import POSTGRESQL
from benchmarks.timing import RoundFailed, from_rfc3339, now_ms
from duebell.rules.occurrences.attempts import LEASE

# A project's lock has one key, and the installation's has two.
PROJECT_LOCKS = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 1 AND granted"
SETTLING_SECONDS = 0.05


def _freeze_inside_a_write(node: Server, url: str, endpoint: str, threads: ThreadPoolExecutor) -> None:
    with psycopg.connect(url, autocommit=True) as connection:

        def holds_a_lock() -> bool:
            return bool(connection.execute(PROJECT_LOCKS).fetchall()[0][0])

        batch = threads.submit(_write_batch, node, endpoint)
        while not (holds_a_lock() or batch.done()):
            pass
        os.kill(node.pid, signal.SIGSTOP)
        time.sleep(SETTLING_SECONDS)
        if not holds_a_lock():
            raise RoundFailed("the node froze outside its write")


def _write_batch(node: Server, endpoint: str) -> None:
    with suppress(RoundFailed):  # the other node ends its transaction
        load_one_shots(node, "batch", [endpoint], [from_rfc3339(FAR_FUTURE)] * BATCH_SIZE)


def _freeze(bench: Bench) -> None:
    route = bench.sink.route()
    with (
        bench.stores.empty(POSTGRESQL) as store,
        serving(store) as healthy,
        serving(store) as frozen,
        ThreadPoolExecutor(1) as threads,
    ):
        quiet, endpoint = healthy.in_new_project("quiet"), healthy.add_endpoint(route.url)
        load_one_shots(healthy, "own", [endpoint], [now_ms() + AHEAD_MS])
        try:
            _freeze_inside_a_write(frozen, store.url or "", endpoint, threads)
            frozen_ms = now_ms()
            with quiet_project(bench, quiet, "frozen"):
                [call] = confirmed_calls(healthy, route, 1, {}).values()
        finally:
            os.kill(frozen.pid, signal.SIGCONT)
    bench.results.record("frozen recovery", POSTGRESQL, (call.arrived_ms - frozen_ms) / 1000)


def turns(bench: Bench) -> list[Turn]:
    return [Turn("frozen", partial(_freeze, bench))] if POSTGRESQL in bench.databases else []


def rows(_: Bench) -> list[Row]:
    work, target = "from that freeze to its own project's next call", Target("under", LEASE / 1000)
    return [
        *quiet_rows("frozen", "another project's write on a frozen node", (POSTGRESQL,)),
        Row(work, "frozen recovery", "s", None, target, (POSTGRESQL,)),
    ]


FROZEN = Scenario(rows, turns)
