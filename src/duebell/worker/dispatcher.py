"""The main loop. Each turn is one transaction that records results, moves plans on and claims calls."""

import asyncio
import logging
import math
from dataclasses import dataclass, field
from functools import partial

from duebell.store.database import Database
from duebell.store.errors import Unavailable
from duebell.store.queries.installation import Moment, read_moment_and_wake
from duebell.store.transaction import Transaction
from duebell.timing.instants import Instant
from duebell.worker.calls import Calls
from duebell.worker.claiming import TURN_SIZE, Capacity, Claiming
from duebell.worker.recording import Report, record

# Bounds how late this node notices what another node has written.
POLL_SECONDS = 0.25
HELD_UP_SECONDS = 0.01
# An idle node takes the turn for the next due instant this much ahead, and the calls wait for that instant.
# So the time that the turn takes does not make them late.
LEAD_MS = 40

log = logging.getLogger("duebell.worker")


class Dispatcher:
    def __init__(self, database: Database, calls: Calls) -> None:
        self.is_claiming = True
        self.is_in_turn = False
        self.resting_until: float = math.inf  # scheduling time; earlier work should wake it
        self._database = database
        self._calls = calls
        self._has_claims_in_doubt = False

    async def run_once(self) -> float:
        self.resting_until = math.inf
        await self._calls.wait_for_sender()
        as_of = 0
        if not self._calls.reports:
            moment, wake_at = await self._database.read_promptly(read_moment_and_wake)
            if not self._database.check_installation(moment) or wake_at is None or not self.is_claiming:
                return POLL_SECONDS
            rest_ms = wake_at - moment.now - (0 if moment.test_clock else LEAD_MS)
            if rest_ms > 0:
                self.resting_until = wake_at
                return POLL_SECONDS if moment.test_clock else min(rest_ms / 1000, POLL_SECONDS)
            as_of = wake_at
        self.is_in_turn = True
        try:
            if self._has_claims_in_doubt:  # settle them first, or they pile up while every commit fails
                await self._take_turn(None, as_of)
                self._has_claims_in_doubt = False
            progressed = await self._take_turn(self._calls.capacity() if self.is_claiming else None, as_of)
        finally:
            self.is_in_turn = False
        if not progressed:  # work is ready, but must wait for this node's slots or for real time
            await asyncio.sleep(HELD_UP_SECONDS)
        return 0

    async def _take_turn(self, capacity: Capacity | None, as_of: Instant) -> bool:
        reports = self._calls.reports[: 2 * TURN_SIZE]
        turn = _Turn(reports, capacity, as_of)
        try:
            await self._database.write(turn.take)
        except Unavailable:
            if turn.claiming is not None:  # the commit may have gone through
                self._calls.give_back(turn.claiming.claims, turn.moment)
                self._has_claims_in_doubt = True
            raise
        except Exception:
            await self._record_singly(reports)
            raise
        self._calls.forget(reports)
        if turn.claiming is None:
            return bool(reports)
        self._calls.start(turn.claiming.claims, turn.moment)
        if turn.claiming.lacks_slots:
            self._calls.note_lack_of_slots()
        return bool(reports) or turn.claiming.found_work

    async def _record_singly(self, reports: list[Report]) -> None:
        """So that whatever broke the turn costs at most one result."""
        for report in reports:
            try:
                await self._database.write(partial(record, reports=[report]))
            except Unavailable:
                raise
            except Exception:
                log.exception("The result for %s could not be recorded", report.lease.occurrence_id)
            self._calls.forget([report])


@dataclass
class _Turn:
    """Keeps its claims where they can be found if its commit fails."""

    reports: list[Report]
    capacity: Capacity | None
    as_of: Instant
    claiming: Claiming | None = None
    moment: Moment = field(init=False)

    def take(self, transaction: Transaction) -> None:
        self.moment = transaction.moment
        freed = record(transaction, self.reports)
        if self.capacity is not None and not (transaction.overtaken or self.moment.is_restored):
            transaction.context.now = max(transaction.context.now, self.as_of)
            self.claiming = Claiming(transaction, self.capacity)
            self.claiming.serve_ready_endpoints(freed)
