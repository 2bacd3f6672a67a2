"""Hold a steady load under short retention, and watch the database's size and the node's memory."""

import argparse
import itertools
import signal
import sys
import time
from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

import psutil
import psycopg

from benchmarks.bench import open_bench
from benchmarks.server import Server, serving
from benchmarks.sink import Route
from benchmarks.stores import POSTGRESQL, SQLITE

TICK_SECONDS = 0.5
SAMPLE_SECONDS = 5
PARTS = 6
# Without pruning, the last third of a run would hold about 67% more than the middle third.
MOST_GROWTH = 1.15


class Sample(NamedTuple):
    calls: int
    database_mb: float
    memory_mb: float


def soak(server: Server, route: Route, per_second: int, seconds: float) -> Iterator[Sample]:
    """Each one-shot is created, called a second later, and then left to retention."""
    schedule = {
        "delaySeconds": 1,
        "endpoint": server.add_endpoint(route.url),
        # A keyed one-shot is kept for this long too (by default a day), so that it cannot be repeated.
        "lateness": {"maxStalenessSeconds": 30},
        "labels": {"kind": "soak"},
        "data": {"text": "x" * 200},
    }
    numbers, calls, began = itertools.count(), 0, time.monotonic()
    for tick in range(1, round(seconds / TICK_SECONDS) + 1):
        batch = itertools.islice(numbers, round(per_second * TICK_SECONDS))
        operations = [{"op": "put", "ref": f"soak-{n}", "schedule": schedule} for n in batch]
        server.request("POST", "/v1/batch", {"operations": operations})
        time.sleep(max(0, began + tick * TICK_SECONDS - time.monotonic()))
        if tick % round(SAMPLE_SECONDS / TICK_SECONDS) == 0:
            calls += len(route.take_arrivals())
            memory = psutil.Process(server.pid).memory_info().rss
            yield Sample(calls, _database_bytes(server) / 1e6, memory / 1e6)


def _database_bytes(server: Server) -> int:
    if server.store.url is None:
        return sum(each.stat().st_size for each in server.store.folder.glob("duebell.db*"))
    with psycopg.connect(server.store.url) as connection:
        return connection.execute("SELECT pg_database_size(current_database())").fetchall()[0][0]


def report(database: str, samples: list[Sample]) -> bool:
    """Print the run in parts, and say whether it levelled off."""
    size = len(samples) // PARTS
    parts = [samples[number * size : (number + 1) * size] for number in range(PARTS)]
    print(f"\n{database}\n{'seconds':>8} {'calls':>9} {'database MB':>12} {'memory MB':>10}")
    for number, part in enumerate(parts, 1):
        calls, database_mb, memory_mb = part[-1]
        print(f"{number * size * SAMPLE_SECONDS:>8} {calls:>9,} {database_mb:>12.1f} {memory_mb:>10.1f}")
    middle, last = parts[2] + parts[3], parts[4] + parts[5]
    growth = {
        name: fmean(getattr(each, name) for each in last) / fmean(getattr(each, name) for each in middle)
        for name in ("database_mb", "memory_mb")
    }
    print("Last third over middle third:", ", ".join(f"{name} {ratio:.2f}" for name, ratio in growth.items()))
    return max(growth.values()) <= MOST_GROWTH


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.soak", description=__doc__)
    parser.add_argument("--database", choices=[SQLITE, POSTGRESQL, "both"], default="both")
    parser.add_argument("--seconds", type=int, default=600, help="for each database")
    parser.add_argument("--per-second", type=int, default=200, help="one-shots created and called")
    parser.add_argument("--retention-seconds", type=float, default=30)
    arguments = parser.parse_args()
    if arguments.seconds < PARTS * SAMPLE_SECONDS or not 2 <= arguments.per_second <= 2000:
        parser.error(f"--seconds must be at least {PARTS * SAMPLE_SECONDS}, and --per-second 2 to 2000")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # stop the children, as on Ctrl-C

    databases = [SQLITE, POSTGRESQL] if arguments.database == "both" else [arguments.database]
    retention = f"--retention-days={arguments.retention_seconds / 86_400}"
    levelled = []
    with open_bench(databases, rounds=1, scale=1, with_peers=False, keep=None) as bench:
        for database in databases:
            with bench.stores.empty(database) as store, serving(store, retention) as server:
                samples = list(soak(server, bench.sink.route(), arguments.per_second, arguments.seconds))
            levelled.append(report(database, samples))
    return 0 if all(levelled) else 1


if __name__ == "__main__":
    sys.exit(main())
