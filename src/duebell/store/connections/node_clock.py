"""This node's count of the time, which all of its connections share."""

import threading
import time

from sqlalchemy import Connection

from duebell.rules.clock.counting import Count, Reading, count_on

# `time.monotonic` stops during a suspend. On macOS, CLOCK_MONOTONIC is not what it reads, and runs on.
_TIMER: int = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)


def timer() -> int:
    """Milliseconds that no step of the clock moves, and that run on while the machine is suspended."""
    return time.clock_gettime_ns(_TIMER) // 1_000_000


class NodeClock:
    def __init__(self) -> None:
        self._count: Count | None = None
        self._lock = threading.Lock()

    @staticmethod
    def of(connection: Connection) -> "NodeClock":
        clock: NodeClock = connection.info["clock"]
        return clock

    def attach(self, connection: Connection) -> None:
        connection.info["clock"] = self

    def judge(self, reading: Reading) -> Count:
        with self._lock:
            self._count = count_on(self._count, reading)
            return self._count
