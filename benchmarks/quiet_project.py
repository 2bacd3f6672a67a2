"""A project with a trickle of writes and calls, which measures how much others disturb it."""

import itertools
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

from benchmarks.bench import Bench
from benchmarks.calls import confirmed_calls, one_shot
from benchmarks.report import Row, Target
from benchmarks.server import Server
from benchmarks.timing import RoundFailed, now_ms, p99, rfc3339

INTERVAL_SECONDS = 0.04
# Each write makes a one-shot that is due this much later.
AHEAD_MS = 1000


@contextmanager
def quiet_project(bench: Bench, server: Server, measure: str) -> Iterator[None]:
    """`server` has that project's key. No write waits for the one before, so a stall delays many, not one."""
    route, done, prefix = bench.sink.route(), Event(), uuid.uuid4().hex[:8]
    endpoint = server.add_endpoint(route.url, None)

    def write_steadily(threads: ThreadPoolExecutor) -> list[float]:
        writes = []
        for number in itertools.count():
            request = (
                f"/v1/schedules/{prefix}:{number}",
                one_shot(endpoint, rfc3339(now_ms() + AHEAD_MS), number),
            )
            writes.append(threads.submit(server.milliseconds_for, "PUT", *request))
            if done.wait(INTERVAL_SECONDS):
                break
        return [write.result() for write in writes]

    with ThreadPoolExecutor(64) as threads:
        writer = threads.submit(write_steadily, threads)
        try:
            time.sleep(AHEAD_MS / 1000)  # so that calls come due from the first moment
            began_ms = now_ms()
            yield
            ended_ms = now_ms()
        finally:
            done.set()
        write_milliseconds = writer.result()
    calls = confirmed_calls(server, route, len(write_milliseconds), {"endpoint": endpoint}).values()
    lateness = [call.lateness_ms for call in calls if began_ms <= call.due_ms <= ended_ms]
    if min(lateness) < 0:
        raise RoundFailed(f"a call arrived {-min(lateness)} ms early")
    meanwhile = write_milliseconds[round(AHEAD_MS / 1000 / INTERVAL_SECONDS) :]
    bench.results.record(f"{measure} lateness", server.store.database, p99(lateness))
    bench.results.record(f"{measure} write", server.store.database, p99(meanwhile))


def quiet_rows(measure: str, during: str, databases: tuple[str, ...]) -> list[Row]:
    return [
        Row(f"{work} during {during}", f"{measure} {name}", "ms", None, Target("under", bound), databases)
        for work, name, bound in (("p99 lateness", "lateness", 100), ("p99 of a write", "write", 250))
    ]
