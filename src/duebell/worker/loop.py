"""Run one step over and over, through outages and faults, and know whether it is getting anywhere."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from time import monotonic

from duebell.obstacles import Obstacles
from duebell.store.errors import Unavailable

STALL_SECONDS = 60.0
SLOW_STEP_SECONDS = 10.0
RETRY_SECONDS = 0.5

log = logging.getLogger("duebell.worker")


class Loop:
    def __init__(self, name: str, run_once: Callable[[], Awaitable[float]], obstacles: Obstacles) -> None:
        """`run_once` answers with the seconds to rest before it is run again."""
        self.name = name
        self._run_once = run_once
        self._obstacles = obstacles
        self._woken = asyncio.Event()
        self._progressed_at = monotonic()
        self._step_began_at: float | None = None
        self.in_outage = False
        self._task: asyncio.Task[None] | None = None

    def start(self) -> None:
        self._task = asyncio.create_task(self._run(), name=self.name)

    def stop(self) -> None:
        if self._task is not None:
            self._task.cancel()

    def wake(self) -> None:
        self._woken.set()

    def is_healthy(self, now: float) -> bool:
        """Waiting out a database outage counts as progress; failing over and over does not."""
        return self._task is not None and not self._task.done() and now - self._progressed_at < STALL_SECONDS

    def note_if_stuck(self, now: float) -> None:
        """For a watcher to call, since a loop that has died or hangs cannot tell of it."""
        why = None
        if self._task is not None and self._task.done():
            why = f"The {self.name} loop has died. Restart the node."
        elif self._step_began_at is not None and now - self._step_began_at > SLOW_STEP_SECONDS:
            why = f"The {self.name} loop has waited over {SLOW_STEP_SECONDS:g} s. Look for a slow database."
        self._obstacles.note(f"{self.name} loop's progress", why, stays_ready=self.is_healthy(now))

    async def _run(self) -> None:
        while True:
            self._woken.clear()
            try:
                rest = await self._step()
            except Unavailable as error:
                self._progressed_at, self.in_outage = monotonic(), True
                why = f"The {self.name} loop is waiting for the database, which {error.condition}."
                self._obstacles.note(f"{self.name} loop", why, for_log=str(error))
                await asyncio.sleep(RETRY_SECONDS)
            except Exception as error:
                log.exception("The %s loop failed and will try again", self.name)
                why = f"The {self.name} loop fails with {type(error).__name__}. The log has the cause."
                self._obstacles.note(f"{self.name} loop", why)
                await asyncio.sleep(RETRY_SECONDS * 4)
            else:
                self._progressed_at, self.in_outage = monotonic(), False
                self._obstacles.note(f"{self.name} loop", None)
                if rest > 0:
                    with suppress(TimeoutError):
                        async with asyncio.timeout(rest):
                            await self._woken.wait()

    async def _step(self) -> float:
        self._step_began_at = monotonic()
        try:
            return await self._run_once()
        finally:
            self._step_began_at = None
