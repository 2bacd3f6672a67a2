"""Recovery after a month's outage, on the test clock, from a fresh copy of the same store each round.

The schedules are daily crons. Nine in ten skip ahead; the tenth catches up, and so makes one call.
"""

from functools import partial

from benchmarks.bench import Bench, Scenario, Turn
from benchmarks.calls import confirmed_calls
from benchmarks.loader import ZONES, Definition, load
from benchmarks.report import Row, Target
from benchmarks.server import serving
from benchmarks.stores import Store
from benchmarks.timing import RoundFailed

SCHEDULES = 200_000
CATCH_UP_EVERY = 10
# Off the whole minute, and in a month without clock changes.
WENT_DOWN = "2030-01-01T00:00:30Z"
CAME_BACK = "2030-01-31T00:00:30Z"


def daily(endpoint: str, number: int) -> tuple[str, Definition]:
    return f"daily:{number}", {
        "endpoint": endpoint,
        "cron": f"{number // 720 % 60} {number // 30 % 24} * * *",
        "timeZone": ZONES[number % len(ZONES)],
        "lateness": {"policy": "skipAhead" if number % CATCH_UP_EVERY else "catchUp"},
        "data": {"user": number},
    }


def _fill(bench: Bench, store: Store) -> None:
    with serving(store, "--test-clock", WENT_DOWN) as server:
        load(server, bench.scaled(SCHEDULES), partial(daily, server.add_endpoint(bench.sink.route().url)))


def _recover(bench: Bench, database: str) -> None:
    count, route = bench.scaled(SCHEDULES), bench.sink.route()
    with (
        bench.stores.copy_of(f"outage_{count}", database) as store,
        serving(store, "--test-clock", WENT_DOWN) as server,
    ):
        (endpoint,) = server.items("/v1/endpoints", {})
        server.request("PATCH", f"/v1/endpoints/{endpoint['id']}", {"url": route.url})
        milliseconds = server.milliseconds_for("POST", "/v1/clock", {"advanceTo": CAME_BACK, "outage": True})
        confirmed_calls(server, route, len(range(0, count, CATCH_UP_EVERY)), {})
        for state in ("planned", "due"):
            if server.request("GET", f"/v1/occurrences?state={state}&to={CAME_BACK}&limit=1")["items"]:
                raise RoundFailed(f"an occurrence from the outage is still {state}")
    bench.results.record("outage", database, milliseconds / 1000)


def turns(bench: Bench) -> list[Turn]:
    for database in bench.databases:
        bench.stores.keep(f"outage_{bench.scaled(SCHEDULES)}", database, partial(_fill, bench))
    return [Turn(f"outage/{database}", partial(_recover, bench, database)) for database in bench.databases]


def rows(bench: Bench) -> list[Row]:
    work = f"recovery of {bench.scaled(SCHEDULES):,} schedules after a month's outage"
    return [Row(work, "outage", "s", target=Target("under", 45))]


OUTAGE = Scenario(rows, turns, long=True)
