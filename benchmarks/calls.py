"""Making Duebell call the sink, and checking its records against what arrived."""

import time
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Event

from benchmarks.loader import Definition, load
from benchmarks.server import Server
from benchmarks.sink import Route, calls_per_second
from benchmarks.timing import LoadPace, RoundFailed, from_rfc3339, rfc3339, sleep_until

TRIES = 3
RECORDING_SECONDS = 30
READ_INTERVAL_SECONDS = 0.04


@dataclass(frozen=True)
class Call:
    due_ms: int
    arrived_ms: int

    @property
    def lateness_ms(self) -> int:
        return self.arrived_ms - self.due_ms


@dataclass(frozen=True)
class Rush:
    calls_per_second: float
    creates_per_second: float
    read_milliseconds: list[float]


def one_shot(endpoint: str, at: str, number: int) -> Definition:
    return {"endpoint": endpoint, "at": at, "data": {"user": number}}


def confirmed_calls(server: Server, route: Route, count: int, filters: dict[str, str]) -> dict[str, Call]:
    """Wait for `count` calls, and check that they are just the succeeded occurrences that match `filters`."""
    route.wait_for(count)
    deadline = time.monotonic() + RECORDING_SECONDS
    while server.request("GET", "/v1/occurrences?state=dispatching&limit=1")["items"]:
        if time.monotonic() > deadline:
            raise RoundFailed("attempts were still open long after the last call arrived")
        time.sleep(0.05)
    recorded = {
        occurrence["id"]: (occurrence["dueAt"], occurrence["attemptCount"])
        for occurrence in server.items("/v1/occurrences", {**filters, "state": "succeeded"})
    }
    arrivals = route.take_arrivals()
    if len(arrivals) != count or arrivals.keys() != recorded.keys():
        raise RoundFailed(f"{count} calls were due, {len(arrivals)} arrived, {len(recorded)} were recorded")
    if any(attempts != 1 for _, attempts in recorded.values()):
        raise RoundFailed("a call took more than one attempt")
    return {call: Call(from_rfc3339(recorded[call][0]), arrived) for call, arrived in arrivals.items()}


def drain(
    server: Server, route: Route, count: int, due_ms: int, read: str | None
) -> tuple[float, list[float]]:
    """The rate of a rush, and the times taken meanwhile to read the schedule `read`, if one is named."""
    route.read_log()  # gets past other turns' lines before the rush begins
    sleep_until(due_ms)
    with _reading(server, read) as read_milliseconds:
        route.wait_for(count)
    calls = confirmed_calls(server, route, count, {"from": rfc3339(due_ms), "to": rfc3339(due_ms + 1)})
    arrivals = {name: call.arrived_ms for name, call in calls.items()}
    return calls_per_second(arrivals, due_ms), read_milliseconds


def one_shot_rush(
    server: Server, route: Route, endpoints: Sequence[str], count: int, pace: LoadPace, read: bool = False
) -> Rush:
    """Load one-shots due at one instant and let them drain. If loading overruns that instant, try again."""
    for _ in range(TRIES):
        prefix = uuid.uuid4().hex[:8]
        due_ms = pace.due_after_loading(count)
        seconds = load_one_shots(server, prefix, endpoints, [due_ms] * count)
        in_time = pace.loaded_in_time(count, seconds, due_ms)
        rate, read_milliseconds = drain(server, route, count, due_ms, f"{prefix}:0" if read else None)
        if in_time:
            return Rush(rate, count / seconds, read_milliseconds)
    raise RoundFailed(f"loading overran the due instant {TRIES} times")


def load_one_shots(server: Server, prefix: str, endpoints: Sequence[str], instants: Sequence[int]) -> float:
    """Create a one-shot for each instant, dealt out over the endpoints. Returns the seconds taken."""
    spelled = {instant: rfc3339(instant) for instant in set(instants)}
    return load(
        server,
        len(instants),
        lambda n: (f"{prefix}:{n}", one_shot(endpoints[n % len(endpoints)], spelled[instants[n]], n)),
    )


@contextmanager
def _reading(server: Server, key: str | None) -> Iterator[list[float]]:
    """Read a schedule at a steady pace. No read waits for the one before, so a stall delays many, not one."""
    milliseconds: list[float] = []
    if key is None:
        yield milliseconds
        return
    done = Event()

    def read_steadily(threads: ThreadPoolExecutor) -> None:
        reads = []
        while not done.is_set():
            reads.append(threads.submit(server.milliseconds_for, "GET", f"/v1/schedules/{key}"))
            done.wait(READ_INTERVAL_SECONDS)
        milliseconds.extend(read.result() for read in reads)

    with ThreadPoolExecutor(64) as threads:
        reader = threads.submit(read_steadily, threads)
        try:
            yield milliseconds
        finally:
            done.set()
            reader.result()
