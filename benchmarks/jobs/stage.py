"""What a scenario is given, and what they all do with it."""

import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from benchmarks.loader import BATCH_SIZE, BATCHES_IN_FLIGHT, Numbered
from tests.support.api import Api
from tests.support.receiver import Call, Receiver


class Arrival(NamedTuple):
    key: str
    planned_for: str
    occurrence: str
    status: int
    at: float  # Unix seconds


@dataclass
class Stage:
    # Starts a node on the scenario's database, on the test clock unless `clock` is None.
    start_node: Callable[..., Api]
    most_nodes: int
    receiver: Receiver
    status_for: Callable[[str], int] = lambda key: 200
    arrivals: list[Arrival] = field(default_factory=list)
    alerts: list[dict] = field(default_factory=list)
    figures: dict[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.receiver.calls = deque(maxlen=0)  # whole calls would take gigabytes
        self.receiver.answer = self._answer

    def start_nodes(self, clock: str | None) -> list[Api]:
        return [self.start_node(clock=clock) for _ in range(self.most_nodes)]

    @contextmanager
    def timed(self, name: str) -> Iterator[None]:
        started = time.monotonic()
        yield
        self.figures[f"{name}, seconds"] = round(time.monotonic() - started, 1)

    def _answer(self, call: Call) -> int:
        body = call.json
        if call.path == "/alerts":
            self.alerts.append(body)
            return 200
        key, planned_for = body["schedule"]["key"], body["occurrence"]["plannedFor"]
        status = self.status_for(key)
        self.arrivals.append(Arrival(key, planned_for, call.webhook_id, status, call.arrived_at))
        return status


def sync(api: Api, size: int, schedule: Numbered) -> Counter[str]:
    """Put `size` schedules by key, and count the results."""

    def put_batch(first: int) -> Counter[str]:
        definitions = dict(map(schedule, range(first, min(first + BATCH_SIZE, size))))
        return Counter(each["result"] for each in api.put_many(definitions))

    with ThreadPoolExecutor(BATCHES_IN_FLIGHT) as threads:
        return sum(threads.map(put_batch, range(0, size, BATCH_SIZE)), Counter())


def advance(api: Api, instant: str, **options: bool) -> None:
    """With no timeout, since a day of digests takes minutes."""
    api.call("POST", "/v1/clock", {"advanceTo": instant, **options}, timeout=None)


def require_same(found: Counter, expected: Counter) -> None:
    missing, extra = expected - found, found - expected
    if missing or extra:
        raise AssertionError(
            f"{missing.total()} missing, such as {list(missing)[:3]}; "
            f"{extra.total()} too many, such as {list(extra)[:3]}"
        )
