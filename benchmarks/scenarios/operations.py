"""Single requests on a large store, beside the same requests on a small one."""

import random
import time
from collections.abc import Iterable, Iterator
from statistics import median
from urllib.parse import urlencode

from benchmarks.bench import Bench, Scenario, Turn
from benchmarks.crowd import LARGE, SMALL, TENANT_WITH_OWN_ENDPOINT, Crowd
from benchmarks.report import Baseline, Row, Target
from benchmarks.server import Server, serving
from benchmarks.timing import RoundFailed

REQUESTS = 40
SECONDS_EACH = 1
PAGE_LENGTH = 50
LISTED_TENANT = 2
FILTERS = ("label", "keyPrefix", "status", "endpoint")
OPERATIONS = ("read", "replace", "cancel", *(f"list by {name}" for name in FILTERS))

Request = tuple[str, str, object]


def _median_milliseconds(server: Server, requests: Iterable[Request]) -> float:
    """Stops early when requests are slow, since a few are then enough to show it."""
    deadline = time.monotonic() + SECONDS_EACH
    milliseconds = []
    for request in requests:
        milliseconds.append(server.milliseconds_for(*request))
        if time.monotonic() > deadline:
            break
    return median(milliseconds)


def _requests(server: Server, crowd: Crowd, untouched: Iterator[int]) -> Iterator[list[Request]]:
    """The requests of each of OPERATIONS. No schedule is used twice, so none is already cancelled."""

    def fresh_paths() -> list[tuple[int, str]]:
        numbers = [next(untouched) for _ in range(REQUESTS)]
        return [(number, f"/v1/schedules/{crowd.key(number)}") for number in numbers]

    endpoint = crowd.endpoint_of(server, LISTED_TENANT)
    yield [("GET", path, None) for _, path in fresh_paths()]
    yield [("PUT", path, {**crowd.definition(n, endpoint), "data": "replaced"}) for n, path in fresh_paths()]
    yield [("POST", f"{path}/cancel", None) for _, path in fresh_paths()]
    own_endpoint = crowd.endpoint_of(server, TENANT_WITH_OWN_ENDPOINT)
    values = (f"tenant={LISTED_TENANT}", f"tenant-{LISTED_TENANT}:", "paused", own_endpoint)
    for name, value in zip(FILTERS, values, strict=True):
        path = f"/v1/schedules?{urlencode({name: value, 'limit': PAGE_LENGTH})}"
        if len(server.request("GET", path)["items"]) != PAGE_LENGTH:
            raise RoundFailed(f"{path} gave a short page")
        yield [("GET", path, None)] * REQUESTS


def _turn(bench: Bench, database: str, size: int) -> Turn:
    crowd = Crowd.scaled(bench, size)
    store = crowd.store(bench, database)
    drawn = random.Random(0).sample(range(crowd.size), min(crowd.size, 10 * REQUESTS * bench.rounds))
    untouched = (number for number in drawn if crowd.tenant(number) > LISTED_TENANT)

    def run() -> None:
        with serving(store) as server:
            for operation, requests in zip(OPERATIONS, _requests(server, crowd, untouched), strict=True):
                bench.results.record(f"{operation}, {size}", database, _median_milliseconds(server, requests))

    return Turn(f"operations on {size}/{database}", run)


def turns(bench: Bench) -> list[Turn]:
    return [_turn(bench, database, size) for database in bench.databases for size in (SMALL, LARGE)]


def rows(bench: Bench) -> list[Row]:
    large, small = Crowd.scaled(bench, LARGE).size, Crowd.scaled(bench, SMALL).size
    return [
        Row(
            f"{operation} with {large:,} stored",
            f"{operation}, {LARGE}",
            "ms",
            Baseline(f"with {small:,}", f"{operation}, {SMALL}"),
            Target("at most", 2),
        )
        for operation in OPERATIONS
    ]


SINGLE_OPERATIONS = Scenario(rows, turns)
