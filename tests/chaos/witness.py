"""The receiver's own log."""

import time
from typing import NamedTuple

from duebell.timing.instants import parse_instant
from tests.support.receiver import Call


class Route(NamedTuple):
    project: str
    max_concurrency: int
    answer_seconds: float
    share: int  # of the schedules


ROUTES = {
    "/quick-1": Route("shop", 50, 0.005, 40),
    "/quick-2": Route("mail", 50, 0.005, 40),
    "/slow": Route("mail", 150, 1.0, 15),  # so that every node has calls open when it is hit
    "/narrow": Route("bank", 3, 0.03, 5),  # so that a limit is reached
}
PROJECTS = sorted({route.project for route in ROUTES.values()})
# A frozen node wakes while its successor's attempts are still open, when it could do the most harm.
SLOW_REPEAT_SECONDS = 4.0


class Arrival(NamedTuple):
    path: str
    key: str
    planned_for: int  # Unix milliseconds
    webhook_id: str
    attempt: int
    began: float  # Unix seconds
    ended: float  # just before the answer, so the node's own call is always the longer


class Witness:
    def __init__(self) -> None:
        self.arrivals: list[Arrival] = []

    def answer(self, call: Call) -> int:
        attempt = int(call.headers["duebell-attempt"])
        is_slow_repeat = attempt > 1 and call.path == "/slow"
        time.sleep(SLOW_REPEAT_SECONDS if is_slow_repeat else ROUTES[call.path].answer_seconds)
        key, planned_for = call.json["schedule"]["key"], parse_instant(call.planned_for, "plannedFor")
        self.arrivals.append(
            Arrival(call.path, key, planned_for, call.webhook_id, attempt, call.arrived_at, time.time())
        )
        return 200
