"""Explain, owed and counts on a crowded store with a long history."""

import itertools
from datetime import datetime, timedelta
from functools import partial
from statistics import median
from urllib.parse import urlencode

from benchmarks.bench import Bench, Scenario, Turn
from benchmarks.crowd import LARGE, Crowd
from benchmarks.history import FAILING_ONE_IN, add_history
from benchmarks.report import Row, Target
from benchmarks.server import Server, serving
from benchmarks.timing import RoundFailed

PAST_RUNS = 1_000_000
RUNS_EACH = 1000
REQUESTS = 10
QUESTIONS = (
    *("explain a failure", "explain a time to come", "explain what is no time"),
    *("owed", "owed at an endpoint", "owed by a label"),
    *("counts", "counts at an endpoint", "counts by a label"),
)


def _schedules_with_history(bench: Bench) -> int:
    return max(1, bench.scaled(PAST_RUNS) // RUNS_EACH)


def _paths(bench: Bench, server: Server) -> list[str]:
    """One for each of QUESTIONS, checked to give a real answer."""
    expected = _schedules_with_history(bench) * RUNS_EACH // FAILING_ONE_IN
    if (owed := server.request("GET", "/v1/counts")["owed"]) != expected:
        raise RoundFailed(f"{owed} runs are owed, and {expected} have failed")
    [failure] = server.request("GET", "/v1/occurrences?owed=true&limit=1")["items"]
    path = f"/v1/schedules/{failure['schedule']}"
    schedule = server.request("GET", path)["schedule"]
    later = datetime.fromisoformat(schedule["nextRunAt"]) + timedelta(days=3)
    instants = {
        "failed": failure["plannedFor"],
        "planned": later.isoformat(),
        "not_a_time": (later + timedelta(hours=5)).isoformat(),
    }
    paths = [f"{path}/explain?{urlencode({'at': at})}" for at in instants.values()]
    if (codes := [server.request("GET", each)["code"] for each in paths]) != list(instants):
        raise RoundFailed(f"explain answered {codes}")
    filters = ("", f"endpoint={failure['endpoint']}", f"label=tenant={schedule['labels']['tenant']}")
    return paths + [
        start + each for start in ("/v1/occurrences?owed=true&", "/v1/counts?") for each in filters
    ]


def _run(bench: Bench, database: str) -> None:
    crowd = Crowd.scaled(bench, LARGE)
    name = f"crowd_{crowd.size}"
    bench.stores.keep(name, database, partial(crowd.fill, bench))
    with bench.stores.copy_of(name, database) as store:
        with serving(store) as server:
            daily = server.items("/v1/schedules", {"kind": "cron", "status": "active"})
            ids = [each["id"] for each in itertools.islice(daily, _schedules_with_history(bench))]
        add_history(store, ids, RUNS_EACH)
        with serving(store) as server:
            paths = _paths(bench, server)
            for _, (question, path) in itertools.product(
                range(bench.rounds), zip(QUESTIONS, paths, strict=True)
            ):
                times = [server.milliseconds_for("GET", path) for _ in range(REQUESTS)]
                bench.results.record(question, database, median(times))


def turns(bench: Bench) -> list[Turn]:
    return [Turn(f"explaining/{database}", partial(_run, bench, database)) for database in bench.databases]


def rows(bench: Bench) -> list[Row]:
    stored = Crowd.scaled(bench, LARGE).size
    among = f"with {stored:,} schedules and {_schedules_with_history(bench) * RUNS_EACH:,} past runs"
    return [Row(f"{each}, {among}", each, "ms", target=Target("under", 200)) for each in QUESTIONS]


EXPLAINING = Scenario(rows, turns, long=True, once=True)
