"""`duebell apply` of a file in which every schedule has an endpoint of its own."""

import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from benchmarks.bench import Bench, Scenario, Turn
from benchmarks.report import Row, Target
from benchmarks.server import ADMIN_KEY, Server, serving
from benchmarks.timing import RoundFailed

COUNT = 10_000


def _write_file(path: Path, url: str, count: int, max_concurrency: int) -> None:
    lines = ["name: customers", "endpoints:"]
    for number in range(count):
        lines += [
            f"  customer-{number}:",
            f"    url: {url}/{number}",
            f"    maxConcurrency: {max_concurrency}",
        ]
    lines.append("schedules:")
    for number in range(count):
        lines += [f"  - key: digest:{number}", f'    cron: "{number % 60} 9 1 1 *"']
        lines.append(f"    endpoint: customer-{number}")
    path.write_text("\n".join(lines))


def _seconds_to_apply(server: Server, path: Path) -> float:
    command = [sys.executable, "-m", "duebell", "apply", str(path), "--yes"]
    env = os.environ | {"DUEBELL_URL": f"http://127.0.0.1:{server.port}", "DUEBELL_API_KEY": ADMIN_KEY}
    started = time.perf_counter()
    ran = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    if ran.returncode:
        raise RoundFailed(f"the apply failed: {ran.stderr[-500:]}")
    return time.perf_counter() - started


def _duebell(bench: Bench, database: str) -> None:
    count, path, url = bench.scaled(COUNT), bench.scratch / "customers.yaml", bench.sink.route().url
    with bench.stores.empty(database) as store, serving(store) as server:
        for measure, max_concurrency in (("apply new", 10), ("apply changed", 20)):
            _write_file(path, url, count, max_concurrency)
            seconds = _seconds_to_apply(server, path)
            endpoints = server.items("/v1/endpoints", {})
            written = {each["id"] for each in endpoints if each["maxConcurrency"] == max_concurrency}
            called = {each["endpoint"] for each in server.items("/v1/schedules", {})}
            if len(written) != count or called != written:
                raise RoundFailed(f"of {count} endpoints, {len(written)} were written and {len(called)} used")
            bench.results.record(measure, database, seconds)


def turns(bench: Bench) -> list[Turn]:
    return [Turn(f"apply/{database}", partial(_duebell, bench, database)) for database in bench.databases]


def rows(bench: Bench) -> list[Row]:
    count = f"{bench.scaled(COUNT):,}"
    return [
        Row(f"applying {count} new endpoints and schedules", "apply new", "s", target=Target("under", 20)),
        Row("applying a change to each of those endpoints", "apply changed", "s", target=Target("under", 20)),
    ]


APPLY = Scenario(rows, turns)
