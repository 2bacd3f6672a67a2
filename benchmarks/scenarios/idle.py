"""Starting on the crowded store, and the cost of having nothing to do there."""

import time
from functools import partial

import psutil  # type: ignore[import-untyped]
import psycopg

from benchmarks.bench import Bench, Scenario, Turn
from benchmarks.crowd import LARGE, Crowd
from benchmarks.report import Row, Target
from benchmarks.server import Server, serving
from benchmarks.stores import Store

SETTLE_SECONDS = 0.5
IDLE_SECONDS = 4


def _processes(server: Server) -> list[psutil.Process]:
    """The server, and the PostgreSQL processes that work for it."""
    pids = [server.pid]
    if server.store.url:
        with psycopg.connect(server.store.url) as connection:
            backends = connection.execute(
                "SELECT pid FROM pg_stat_activity WHERE datname = current_database()"
                " AND backend_type = 'client backend' AND pid <> pg_backend_pid()"
            )
            pids += [pid for (pid,) in backends]
    return [psutil.Process(pid) for pid in pids]


def _processor_seconds(processes: list[psutil.Process]) -> float:
    return float(sum(times.user + times.system for times in (process.cpu_times() for process in processes)))


def idle_percent(server: Server) -> float:
    """Of one core."""
    processes = _processes(server)
    before = _processor_seconds(processes)
    time.sleep(IDLE_SECONDS)
    return 100 * (_processor_seconds(processes) - before) / IDLE_SECONDS


def _idle(bench: Bench, store: Store) -> None:
    with serving(store) as server:
        time.sleep(SETTLE_SECONDS)
        percent = idle_percent(server)
    bench.results.record("idle", store.database, percent)
    bench.results.record("ready", store.database, server.seconds_to_ready)


def turns(bench: Bench) -> list[Turn]:
    crowd = Crowd.scaled(bench, LARGE)
    return [Turn(f"idle/{db}", partial(_idle, bench, crowd.store(bench, db))) for db in bench.databases]


def rows(bench: Bench) -> list[Row]:
    stored = f"{Crowd.scaled(bench, LARGE).size:,} stored"
    return [
        Row(f"idle with {stored}", "idle", "% of a core", target=Target("under", 2)),
        Row(f"from start to ready with {stored}", "ready", "s", target=Target("at most", 3)),
    ]


IDLE = Scenario(rows, turns)
