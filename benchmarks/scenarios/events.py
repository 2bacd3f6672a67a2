"""What the event of each creation costs a batch.

Events have no switch, so the server runs in this process, and the work for them is patched out of every
other batch.
"""

import time
from collections import defaultdict
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import partial
from statistics import median
from unittest.mock import patch

from benchmarks.bench import Bench, Scenario, Turn
from benchmarks.crowd import SMALL, Crowd
from benchmarks.loader import BATCH_SIZE
from benchmarks.report import Baseline, Row, Target
from benchmarks.server import ADMIN_KEY, Server
from benchmarks.timing import RoundFailed
from duebell.rules.context import Context
from duebell.service.schedules import changes
from tests.support.servers import ThreadServer

PAIRS = 10
WITH, WITHOUT = "batch with events", "batch without events"


def _without_events() -> AbstractContextManager[object]:
    stack = ExitStack()
    stack.enter_context(patch.object(changes, "definition_of", lambda *_: {}))
    stack.enter_context(patch.object(changes, "changes_between", lambda *_: []))
    stack.enter_context(patch.object(Context, "record", lambda *_, **__: None))
    return stack


def _alternate(bench: Bench, server: Server) -> None:
    crowd, endpoint = Crowd(SMALL), server.add_endpoint("http://127.0.0.1/never-called")
    pairs, milliseconds = bench.scaled(PAIRS), defaultdict(list)
    for batch in range(2 * pairs):
        numbers = range(batch * BATCH_SIZE, (batch + 1) * BATCH_SIZE)
        operations = [
            {"op": "put", "ref": crowd.key(n), "schedule": crowd.definition(n, endpoint) | {"paused": False}}
            for n in numbers
        ]
        measure = WITH if batch % 2 else WITHOUT
        with nullcontext() if measure == WITH else _without_events():
            started = time.perf_counter()
            results = server.request("POST", "/v1/batch", {"operations": operations})["results"]
            milliseconds[measure].append(1000 * (time.perf_counter() - started))
        if any(each.get("result") != "created" for each in results):
            raise RoundFailed("a batch did not create all its schedules")
    if sum(1 for _ in server.items("/v1/events", {"type": "schedule.created"})) != pairs * BATCH_SIZE:
        raise RoundFailed("it was not just every other batch that made events")
    for measure, each in milliseconds.items():
        bench.results.record(measure, server.store.database, median(each))


def _run(bench: Bench, database: str) -> None:
    with bench.stores.empty(database) as store:
        url = store.url or f"sqlite:///{store.folder / 'duebell.db'}"
        node = ThreadServer(url, store.folder, clock=None, admin_key=ADMIN_KEY)
        try:
            _alternate(bench, Server(store, int(node.url.rpartition(":")[2]), 0, 0))
        finally:
            node.stop()


def turns(bench: Bench) -> list[Turn]:
    return [Turn(f"events/{database}", partial(_run, bench, database)) for database in bench.databases]


def rows(bench: Bench) -> list[Row]:
    beside = Baseline("without events", WITHOUT)
    return [Row(f"a batch of {BATCH_SIZE:,} creations", WITH, "ms", beside, Target("at most", 1.15))]


EVENTS = Scenario(rows, turns)
