"""Threads that do blocking database work for the event loop, in order of arrival."""

import asyncio
import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from time import monotonic
from typing import TypeVar

from duebell.store.errors import Unavailable

T = TypeVar("T")

SLOW_FAILURE_SECONDS = 8.0


class DatabaseThreads:
    """When a job waits long for the database and fails, those that queued meanwhile fail with it.

    Each would otherwise wait as long in its turn, and the last in line would pass for a stalled loop.
    """

    def __init__(self, name: str, threads: int) -> None:
        self._threads = ThreadPoolExecutor(threads, f"duebell-{name}")
        self._gave_up = (-math.inf, Unavailable(""))  # when, and why

    def run(self, job: Callable[[], T], queued_at: float | None = None) -> asyncio.Future[T]:
        """`queued_at` is for a job that has already waited in another line."""
        loop = asyncio.get_running_loop()
        return loop.run_in_executor(self._threads, self._attempt, job, queued_at or monotonic())

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)

    def _attempt(self, job: Callable[[], T], queued_at: float) -> T:
        gave_up_at, cause = self._gave_up
        if queued_at < gave_up_at:
            raise Unavailable(str(cause), cause.condition)
        started_at = monotonic()
        try:
            return job()
        except Unavailable as error:
            if monotonic() - started_at > SLOW_FAILURE_SECONDS:
                self._gave_up = (monotonic(), error)
            raise
