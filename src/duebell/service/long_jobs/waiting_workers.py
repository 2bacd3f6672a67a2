"""The workers whose claims wait at this node. One read watches their endpoints, and they share commits."""

import asyncio
import logging
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from time import monotonic

from sqlalchemy import Connection

from duebell.rules.occurrences.open_attempts import OpenAttempt
from duebell.rules.refusals import Refusal
from duebell.service.long_jobs.handing_out import (
    Handout,
    PulledCall,
    hand_out,
    next_calls_at,
    recently_claimed,
    take_back,
)
from duebell.store.database import Database
from duebell.store.errors import Unavailable
from duebell.store.queries.installation import Moment
from duebell.store.transaction import Transaction
from duebell.timing.instants import Instant

POLL_SECONDS = 0.15  # bounds how late a waiting worker hears of what another node has written
RETRY_SECONDS = 0.5
CALLS_PER_COMMIT = 200
# How long past its wait a worker stays while there is work, which may turn out to be all skipped.
OVERSTAY_SECONDS = 2.0

log = logging.getLogger("duebell.worker")


@dataclass(eq=False)
class _Worker:
    most: int
    until: float  # by this node's timer
    is_new: bool = True  # no transaction has looked for its calls yet
    answer: asyncio.Future[list[Handout]] = field(default_factory=asyncio.Future)


@dataclass
class _Line:
    """One endpoint's workers, the longest waiting first."""

    project_id: str
    workers: list[_Worker] = field(default_factory=list)
    unsent: list[OpenAttempt] = field(default_factory=list)  # opened for a worker that had gone
    serving: asyncio.Task[None] | None = None


class WaitingWorkers:
    def __init__(self, database: Database, observe_lateness: Callable[[str, float], None]) -> None:
        self._database = database
        self._observe_lateness = observe_lateness
        self._lines: dict[str, _Line] = {}
        self._woken = asyncio.Event()
        self._watching: asyncio.Task[None] | None = None
        self._is_stopping = False
        database.on_clock_move.append(self._woken.set)

    async def wait(self, project_id: str, endpoint_id: str, most: int, seconds: float) -> list[PulledCall]:
        """Cancel it when the worker hangs up, and nothing is lost."""
        if self._is_stopping:
            raise Refusal("unavailable", "This node is stopping. Try again shortly.")
        worker = _Worker(most, monotonic() + seconds)
        self._line(project_id, endpoint_id).workers.append(worker)
        try:
            handouts = await worker.answer
        except asyncio.CancelledError:
            if not worker.answer.cancelled() and not worker.answer.exception():
                self._line(project_id, endpoint_id).unsent += (
                    each.attempt for each in worker.answer.result()
                )
            raise
        for lateness_ms in (each.lateness_ms for each in handouts if each.lateness_ms is not None):
            self._observe_lateness(project_id, lateness_ms / 1000)
        return [each.call for each in handouts]

    async def stop(self) -> None:
        """Answer those that wait, and give back what they never got."""
        self._is_stopping = True
        for line in self._lines.values():
            for worker in line.workers:
                worker.until = 0
        self._woken.set()
        if self._watching:
            await asyncio.wait([self._watching], timeout=2 * RETRY_SECONDS)
            self._watching.cancel()

    def _line(self, project_id: str, endpoint_id: str) -> _Line:
        self._woken.set()
        if self._watching is None or self._watching.done():
            self._watching = asyncio.create_task(self._watch())
        return self._lines.setdefault(endpoint_id, _Line(project_id))

    async def _watch(self) -> None:
        while self._lines:
            self._woken.clear()
            try:
                rest = await self._look()
            except Exception as error:
                for line in self._lines.values():
                    _refuse(line.workers, error)
                rest = RETRY_SECONDS
            with suppress(TimeoutError):
                async with asyncio.timeout(rest):
                    await self._woken.wait()

    async def _look(self) -> float:
        """Gives the seconds to rest."""

        def query(connection: Connection) -> tuple[Moment, dict[str, Instant], set[str]]:
            transaction = self._database.rehearsal(connection, None)
            return transaction.moment, next_calls_at(transaction, list(idle)), recently_claimed(transaction)

        idle = {id: line for id, line in self._lines.items() if line.serving is None}
        present = {id: list(line.workers) for id, line in idle.items()}
        moment, calls_at, claimed = await self._database.read(query)
        rest = POLL_SECONDS
        for id, line in idle.items():
            wait_ms = calls_at.get(id, math.inf) - moment.now
            if wait_ms > 0 and id in claimed:
                _note_looked_for(present[id])
            _send_away(line, monotonic() - (OVERSTAY_SECONDS if wait_ms <= 0 else 0))
            if line.unsent or any(worker.is_new or wait_ms <= 0 for worker in line.workers):
                line.serving = asyncio.create_task(self._serve(id, line))
            elif not line.workers:
                del self._lines[id]
            elif not moment.test_clock:
                rest = min(rest, wait_ms / 1000)
        return rest

    async def _serve(self, endpoint_id: str, line: _Line) -> None:
        workers, unsent = list(line.workers), list(line.unsent)
        wanted = min(sum(worker.most for worker in workers), CALLS_PER_COMMIT)
        _note_looked_for(workers)
        handouts: list[Handout] = []

        def change(transaction: Transaction) -> None:
            handouts[:] = hand_out(line.project_id, endpoint_id, wanted, transaction)

        try:
            if unsent:
                await self._database.write(partial(take_back, unsent), line.project_id)
                del line.unsent[: len(unsent)]
            if workers:
                await self._database.write(change, line.project_id)
            _share_out(handouts, workers)
        except Exception as error:  # the commit may have gone through
            _refuse(workers, error)
            await asyncio.sleep(RETRY_SECONDS)
        line.unsent += (each.attempt for each in handouts)
        line.serving = None
        self._woken.set()


def _note_looked_for(workers: list[_Worker]) -> None:
    for worker in workers:
        worker.is_new = False


def _share_out(handouts: list[Handout], workers: list[_Worker]) -> None:
    """Leaves in `handouts` what was meant for workers that have gone."""
    for worker in workers:
        if handouts and not worker.answer.done():
            worker.answer.set_result(handouts[: worker.most])
            del handouts[: worker.most]


def _send_away(line: _Line, waited_until: float) -> None:
    """Also drops those that have been answered, or have hung up."""
    for worker in line.workers:
        if worker.until <= waited_until and not (worker.is_new or worker.answer.done()):
            worker.answer.set_result([])
    line.workers = [worker for worker in line.workers if not worker.answer.done()]


def _refuse(workers: list[_Worker], error: Exception) -> None:
    if not isinstance(error, Unavailable):
        log.error("Calls could not be handed to waiting workers", exc_info=error)
    for worker in workers:
        if not worker.answer.done():
            worker.answer.set_exception(error)
