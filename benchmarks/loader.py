"""Putting schedules into a server through its batch route."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from benchmarks.server import Server
from benchmarks.timing import RoundFailed

Definition = dict[str, object]
# Gives the key and the definition of the schedule with a given number.
Numbered = Callable[[int], tuple[str, Definition]]

BATCH_SIZE = 1000
BATCHES_IN_FLIGHT = 2
FAR_FUTURE = "2090-01-01T00:00:00Z"

# Every offset here is a whole number of hours, so one minute field comes due in all of them at once.
ZONES = """
    UTC Europe/London Europe/Paris Europe/Berlin Europe/Madrid Europe/Athens Europe/Istanbul Europe/Moscow
    Africa/Lagos Africa/Cairo Africa/Nairobi Africa/Johannesburg Asia/Dubai Asia/Karachi Asia/Dhaka
    Asia/Bangkok Asia/Singapore Asia/Shanghai Asia/Tokyo Asia/Seoul Australia/Sydney Pacific/Auckland
    Pacific/Honolulu America/Los_Angeles America/Denver America/Chicago America/New_York America/Bogota
    America/Santiago America/Sao_Paulo
""".split()  # noqa: SIM905


def load(server: Server, count: int, schedule: Numbered) -> float:
    """Create `count` schedules, all of them new, and return the seconds that it took."""

    def put_batch(first: int) -> None:
        numbered = map(schedule, range(first, min(first + BATCH_SIZE, count)))
        operations = [{"op": "put", "ref": key, "schedule": definition} for key, definition in numbered]
        results = server.request("POST", "/v1/batch", {"operations": operations})["results"]
        refused = [result for result in results if result.get("result") != "created"]
        if refused or len(results) != len(operations):
            raise RoundFailed(f"a batch did not create all its schedules: {refused[:1]}")

    started = time.perf_counter()
    with ThreadPoolExecutor(BATCHES_IN_FLIGHT) as threads:
        list(threads.map(put_batch, range(0, count, BATCH_SIZE)))
    return time.perf_counter() - started
