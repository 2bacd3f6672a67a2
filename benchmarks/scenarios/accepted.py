"""The cost of many jobs that have answered 202, and have yet to report."""

import time
from functools import partial

import psutil  # type: ignore[import-untyped]

from benchmarks.bench import Bench, Scenario, Turn
from benchmarks.calls import RECORDING_SECONDS
from benchmarks.loader import Definition, load
from benchmarks.report import Row, Target
from benchmarks.scenarios.idle import idle_percent
from benchmarks.server import Server, serving
from benchmarks.timing import RoundFailed

JOBS = 10_000
SETTLE_SECONDS = 4  # past the time for which an idle connection is kept


def _accepted_calls(server: Server, endpoint: str) -> int:
    return int(server.request("GET", f"/v1/endpoints/{endpoint}")["endpoint"]["acceptedCalls"])


def _accepted(bench: Bench, database: str) -> None:
    count, route = bench.scaled(JOBS), bench.sink.route()
    with bench.stores.empty(database) as store, serving(store) as server:
        endpoint = server.add_endpoint(route.accepting_url, count)
        job: Definition = {"endpoint": endpoint, "delaySeconds": 0, "delivery": {"completion": "callback"}}
        load(server, count, lambda number: (f"job:{number}", job))
        route.wait_for(count)
        deadline = time.monotonic() + RECORDING_SECONDS
        while _accepted_calls(server, endpoint) < count and time.monotonic() < deadline:
            time.sleep(0.1)
        time.sleep(SETTLE_SECONDS)
        percent = idle_percent(server)
        connections = psutil.Process(server.pid).net_connections()
        if (accepted := _accepted_calls(server, endpoint)) != count:
            raise RoundFailed(f"{accepted} of {count} attempts were waiting for a report")
    held = sum(bool(each.raddr) and each.raddr.port == bench.sink.port for each in connections)
    bench.results.record("accepted", database, percent)
    bench.results.record("accepted connections", database, held)


def turns(bench: Bench) -> list[Turn]:
    return [Turn(f"accepted/{db}", partial(_accepted, bench, db)) for db in bench.databases]


def rows(bench: Bench) -> list[Row]:
    jobs = f"{bench.scaled(JOBS):,} accepted attempts"
    return [
        Row(f"idle with {jobs}", "accepted", "% of a core", target=Target("under", 3)),
        Row(f"held by {jobs}", "accepted connections", "connections", target=Target("at most", 0)),
    ]


ACCEPTED = Scenario(rows, turns, once=True)
