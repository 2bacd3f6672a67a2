"""Changing a calendar that many schedules use, and a cron rush with a calendar beside one without."""

import math
import time
from datetime import timedelta
from functools import partial

from benchmarks.bench import Bench, Scenario, Turn
from benchmarks.calls import drain
from benchmarks.loader import FAR_FUTURE, ZONES, Definition, load
from benchmarks.quiet_project import quiet_project, quiet_rows
from benchmarks.report import Baseline, Row, Target
from benchmarks.server import Server, serving
from benchmarks.stores import POSTGRESQL, SQLITE
from benchmarks.timing import RoundFailed, from_rfc3339, now_ms, rfc3339, to_datetime

REPLANNED = 100_000
RUSHED = 20_000
MINUTE_MS = 60_000
HOLIDAYS = {"holidays": {"country": "GB", "subdivision": "ENG"}}
CALENDAR = "/v1/calendars/bank"


def _next_runs(server: Server, count: int) -> list[str]:
    """Of a sample, which has the schedule that is replanned last."""
    numbers = [*range(0, count, max(1, count // 20)), count - 1]
    return [server.request("GET", f"/v1/schedules/pay:{n}")["schedule"]["nextRunAt"] for n in numbers]


def _change(bench: Bench, database: str) -> None:
    count = bench.scaled(REPLANNED)
    with bench.stores.empty(database) as store, serving(store) as server:
        server.request("PUT", CALENDAR, HOLIDAYS)
        common: Definition = {
            "endpoint": server.add_endpoint(bench.sink.route().url),
            "cronVersion": 2,
            "calendar": {"name": "bank", "onClosed": "previous"},
            "startsAt": FAR_FUTURE,
        }
        load(
            server,
            count,
            lambda n: (
                f"pay:{n}",
                common | {"cron": f"{n // 30 % 60} 12 L * *", "timeZone": ZONES[n % len(ZONES)]},
            ),
        )
        wanted = [rfc3339(from_rfc3339(each) - 24 * 60 * MINUTE_MS) for each in _next_runs(server, count)]
        with quiet_project(bench, server.in_new_project("quiet"), "calendar change"):
            started = time.perf_counter()
            server.request("PUT", CALENDAR, HOLIDAYS | {"closed": ["2090-01-31"]})  # a Tuesday
            while _next_runs(server, count) != wanted:  # the answer does not wait for ever
                if time.perf_counter() - started > 300:
                    raise RoundFailed("the schedules were not replanned")
                time.sleep(0.25)
            bench.results.record("calendar change", database, time.perf_counter() - started)
        if (moved := sum(1 for _ in server.items("/v1/events", {"type": "schedule.replanned"}))) != count:
            raise RoundFailed(f"{moved} of {count} schedules moved")


def _rushes(bench: Bench, database: str) -> None:
    """The two kinds share a server and come due a minute apart. Which goes first changes each round."""
    count, rounds = bench.scaled(RUSHED), len(bench.results.values("calendar rush", database))
    kinds: list[tuple[str, Definition]] = [
        ("calendar rush", {"calendar": {"name": "bank"}}),
        ("no calendar", {}),
    ]
    with bench.stores.empty(database) as store, serving(store) as server:
        first_ms = math.ceil(bench.paces[database].due_after_loading(2 * count) / MINUTE_MS) * MINUTE_MS
        near = [str(to_datetime(first_ms).date() + timedelta(days=days)) for days in (-1, 0, 1)]
        server.request("PUT", CALENDAR, HOLIDAYS | {"open": near})
        rushes = []
        for place, (measure, fields) in enumerate(kinds[:: -1 if rounds % 2 else 1]):
            route, due_ms = bench.sink.route(), first_ms + place * MINUTE_MS
            common = fields | {
                "endpoint": server.add_endpoint(route.url),
                "cron": f"{due_ms // MINUTE_MS % 60} * * * *",
                "startsAt": rfc3339(due_ms),
            }
            load(server, count, partial(_zoned, str(place), common))
            rushes.append((measure, route, due_ms))
        for measure, route, due_ms in rushes:
            if now_ms() >= due_ms:
                raise RoundFailed("earlier work overran the due instant")
            bench.results.record(measure, database, drain(server, route, count, due_ms, None)[0])


def _zoned(prefix: str, common: Definition, number: int) -> tuple[str, Definition]:
    return f"{prefix}:{number}", common | {"timeZone": ZONES[number % len(ZONES)], "data": {"user": number}}


def _change_rows(bench: Bench) -> list[Row]:
    work = f"a change of calendar that moves {bench.scaled(REPLANNED):,} schedules"
    return [
        Row(work, "calendar change", "s", target=Target("under", 30)),
        *quiet_rows("calendar change", work, (SQLITE, POSTGRESQL)),
    ]


def _rush_rows(bench: Bench) -> list[Row]:
    work = f"{bench.scaled(RUSHED):,} cron schedules with a calendar due at once"
    return [
        Row(
            work, "calendar rush", "calls/s", Baseline("without one", "no calendar"), Target("at least", 0.85)
        )
    ]


CALENDAR_CHANGE = Scenario(
    _change_rows,
    lambda bench: [
        Turn(f"calendar change/{each}", partial(_change, bench, each)) for each in bench.databases
    ],
    long=True,
    once=True,
)
CALENDAR_RUSH = Scenario(
    _rush_rows,
    lambda bench: [Turn(f"calendar rush/{each}", partial(_rushes, bench, each)) for each in bench.databases],
    long=True,
)
