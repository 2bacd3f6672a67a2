"""Measure Duebell beside its peers. Needs Linux, nginx with its echo module, and PostgreSQL 15 or newer."""

import argparse
import os
import platform
import resource
import signal
import sqlite3
import sys
import time
from importlib.metadata import version
from pathlib import Path

from benchmarks.bench import open_bench
from benchmarks.report import summary, table
from benchmarks.rounds import Rounds
from benchmarks.scenarios import SCENARIOS
from benchmarks.stores import POSTGRESQL, SQLITE

PEER_PACKAGES = ("pgqueuer", "apscheduler", "procrastinate")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("scenarios", nargs="*", metavar="SCENARIO", help=f"any of {', '.join(SCENARIOS)}; default all")
    add("--rounds", type=int, default=5)
    add("--scale", type=float, default=1.0, help="multiplies every count of schedules and calls")
    add("--database", choices=[SQLITE, POSTGRESQL, "both"], default="both")
    add("--only", choices=["duebell"], help="leave the peers out")
    add(
        "--keep",
        type=Path,
        metavar="DIR",
        help="keep the large stores here; delete it when the schema changes",
    )
    add("--prepare", action="store_true", help="fill the stores in --keep and measure nothing")
    default_output = Path(".cache/benchmarks", time.strftime("%Y%m%d-%H%M%S.json"))
    add("--output", type=Path, default=default_output, metavar="FILE", help="where the raw results go")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.scenarios if name not in SCENARIOS]:
        parser.error(f"no scenario {unknown[0]!r}; choose from {', '.join(SCENARIOS)}")
    if arguments.rounds < 1 or arguments.scale <= 0:
        parser.error("--rounds and --scale must be above zero")
    if arguments.prepare and not arguments.keep:
        parser.error("--prepare needs --keep")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    scenarios = {name: SCENARIOS[name] for name in arguments.scenarios or SCENARIOS}
    databases = [SQLITE, POSTGRESQL] if arguments.database == "both" else [arguments.database]
    # Children inherit this, and a rush holds more sockets than the usual 1,024.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    # Stop the children when told to stop, as on Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    with open_bench(
        databases, arguments.rounds, arguments.scale, not arguments.only, arguments.keep
    ) as bench:
        packages = ("duebell", "aiohttp", *(PEER_PACKAGES if bench.with_peers else ()))
        bench.results.setting = {
            "scale": str(bench.scale),
            "cores": str(os.cpu_count()),
            "Python": platform.python_version(),
            "SQLite": sqlite3.sqlite_version,
            **{package: version(package) for package in packages},
        }
        rounds = Rounds(bench, scenarios, arguments.output)
        if arguments.prepare:
            return 0
        try:
            rounds.run()
        finally:
            rows = [row for scenario in scenarios.values() for row in scenario.rows(bench)]
            print(table(rows, databases, bench.results), *summary(bench.results), sep="\n\n")
            print(f"\nRaw results: {arguments.output}", flush=True)
        return 1 if bench.results.failures else 0


if __name__ == "__main__":
    sys.exit(main())
