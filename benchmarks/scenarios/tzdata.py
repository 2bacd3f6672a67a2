"""Real tzdata upgrades on a copy of the crowded store, timed from the command to the last schedule moved.

One schedule in ten, scattered through the store, is moved to Vancouver, which 2026b changes. One in a hundred
goes to Casablanca, which 2026c changes: if memory is flat, both upgrades need about the same.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from benchmarks.bench import Bench, Scenario, Turn
from benchmarks.crowd import LARGE, PAUSED_TENANT, Crowd
from benchmarks.loader import BATCH_SIZE, FAR_FUTURE, Definition
from benchmarks.report import Baseline, Row, Target
from benchmarks.server import ADMIN_KEY, Server, serving
from benchmarks.stores import Store
from benchmarks.timing import RoundFailed
from tests.support.tzdata_releases import fetch

POLL_SECONDS = 0.25
PATIENCE_SECONDS = 900


class Upgrade(NamedTuple):
    measure: str
    zone: str
    old: str
    new: str
    first: int
    step: int

    def numbers(self, crowd: Crowd) -> list[int]:
        return [n for n in range(self.first, crowd.size, self.step) if crowd.tenant(n) != PAUSED_TENANT]


WIDE = Upgrade("tzdata", "America/Vancouver", "2026.1", "2026.2", first=5, step=10)
NARROW = Upgrade("tzdata-narrow", "Africa/Casablanca", "2026.2", "2026.3", first=7, step=100)


@contextmanager
def _applied(store: Store, version: str) -> Iterator[Server]:
    with serving(store, "--tzdata", str(fetch(version)), "--allow-tzdata-downgrade") as server:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while server.request("GET", "/v1/tzdata")["state"] != "applied":
            if time.monotonic() > deadline:
                raise RoundFailed(f"tzdata {version} was not applied")
            time.sleep(POLL_SECONDS)
        yield server


def _timing(place: int) -> Definition:
    """Daily crons and local one-shots in turn, at hours that no move takes across startsAt."""
    minute, hour, day = place // 2 % 60, 2 + place // 120 % 13, 1 + place // 1560 % 14
    if place % 2:
        return {"cron": f"{minute} {hour} * * *", "startsAt": FAR_FUTURE}
    return {"at": f"2090-01-{day:02}T{hour:02}:{minute:02}"}


def _prepare(bench: Bench, crowd: Crowd, database: str) -> Store:
    crowd.store(
        bench, database
    )  # fills the kept store; other scenarios need their copy on the pinned release
    store = bench.cleanup.enter_context(bench.stores.copy_of(f"crowd_{crowd.size}", database))
    with _applied(store, WIDE.old) as server:
        endpoint = crowd.endpoint_of(server, 0)
        for upgrade in (WIDE, NARROW):
            shared = {"timeZone": upgrade.zone, "endpoint": endpoint}
            operations = [
                {"op": "put", "ref": crowd.key(number), "schedule": _timing(place) | shared}
                for place, number in enumerate(upgrade.numbers(crowd))
            ]
            for first in range(0, len(operations), BATCH_SIZE):
                server.request("POST", "/v1/batch", {"operations": operations[first : first + BATCH_SIZE]})
    return store


def _would_move(server: Server, version: str) -> int:
    command = [sys.executable, "-m", "duebell", "tzdata", "diff", str(fetch(version)), "--json"]
    env = os.environ | {"DUEBELL_URL": f"http://127.0.0.1:{server.port}", "DUEBELL_API_KEY": ADMIN_KEY}
    printed = subprocess.run(command, env=env, capture_output=True, check=True).stdout
    return sum(zone["moveNow"] for zone in json.loads(printed)["zones"])


def _round(bench: Bench, crowd: Crowd, store: Store) -> None:
    record = partial(bench.results.record, database=store.database)
    for upgrade in (WIDE, NARROW):
        fetch(upgrade.new)
        started = time.perf_counter()
        with _applied(store, upgrade.new) as server:
            applied, memory = time.perf_counter(), server.peak_resident_megabytes()
            # The way back moves just those runs that now stand at their new instants.
            if (moved := _would_move(server, upgrade.old)) != len(upgrade.numbers(crowd)):
                raise RoundFailed(f"{moved} runs moved in {upgrade.zone}, not {len(upgrade.numbers(crowd))}")
            record(f"{upgrade.measure}-diff", value=time.perf_counter() - applied)
        record(upgrade.measure, value=applied - started)
        record(f"{upgrade.measure}-memory", value=memory)
    with _applied(store, WIDE.old):
        pass  # back to where the next round starts


def turns(bench: Bench) -> list[Turn]:
    crowd = Crowd.scaled(bench, LARGE)
    return [
        Turn(f"tzdata/{database}", partial(_round, bench, crowd, _prepare(bench, crowd, database)))
        for database in bench.databases
    ]


def rows(bench: Bench) -> list[Row]:
    crowd = Crowd.scaled(bench, LARGE)
    moved = f"{len(WIDE.numbers(crowd)):,} of {crowd.size:,} schedules"
    narrow = Baseline(f"moving {len(NARROW.numbers(crowd)):,}", "tzdata-narrow-memory")
    return [
        Row(f"start on a tzdata release that moves {moved}", "tzdata", "s", target=Target("under", 30)),
        Row("peak memory in that upgrade", "tzdata-memory", "MB", narrow, Target("at most", 1.25)),
        Row(f"`tzdata diff` that would move {moved}", "tzdata-diff", "s"),
    ]


TZDATA = Scenario(rows, turns, long=True)
