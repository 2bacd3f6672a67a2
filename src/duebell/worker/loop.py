"""Run one step over and over, through outages and faults, and know whether it is getting anywhere."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from time import monotonic

from duebell.store.errors import Unavailable

STALL_SECONDS = 60.0
RETRY_SECONDS = 0.5

log = logging.getLogger("duebell.worker")


class Loop:
    def __init__(self, name: str, run_once: Callable[[], Awaitable[float]]) -> None:
        """`run_once` answers with the seconds to rest before it is run again."""
        self.name = name
        self._run_once = run_once
        self._woken = asyncio.Event()
        self._progressed_at = monotonic()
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

    async def _run(self) -> None:
        while True:
            self._woken.clear()
            try:
                rest = await self._run_once()
            except Unavailable as error:
                self._note_progress(outage=error)
                await asyncio.sleep(RETRY_SECONDS)
            except Exception:
                log.exception("The %s loop failed and will try again", self.name)
                await asyncio.sleep(RETRY_SECONDS * 4)
            else:
                self._note_progress(outage=None)
                if rest > 0:
                    with suppress(TimeoutError):
                        async with asyncio.timeout(rest):
                            await self._woken.wait()

    def _note_progress(self, outage: Unavailable | None) -> None:
        self._progressed_at = monotonic()
        if outage and not self.in_outage:
            log.warning("The %s loop is waiting for the database: %s", self.name, outage)
        elif self.in_outage and not outage:
            log.info("The %s loop has the database again", self.name)
        self.in_outage = outage is not None
