"""The main loop. Each turn is one transaction that records results, moves plans on and claims calls."""

import asyncio
import logging
import math
from functools import partial
from time import monotonic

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
# Slots free up and fill again many times a second, and the log should not tell of each.
SHORTAGE_MEMORY_SECONDS = 10.0
_SHORT_OF_SLOTS = "Calls that are due wait for this node's slots. Raise --max-open-calls, or add a worker."

log = logging.getLogger("duebell.worker")


class Dispatcher:
    def __init__(self, database: Database, calls: Calls) -> None:
        self.is_claiming = True
        self.is_in_turn = False
        self.resting_until: float = math.inf  # scheduling time; earlier work should wake it
        self._database = database
        self._calls = calls
        self._short_of_slots_at = -math.inf

    async def run_once(self) -> float:
        self.resting_until = math.inf
        is_short = monotonic() - self._short_of_slots_at < SHORTAGE_MEMORY_SECONDS
        self._database.obstacles.note("call slots", _SHORT_OF_SLOTS if is_short else None, stays_ready=True)
        await self._calls.wait_for_sender()
        as_of = 0
        if not self._calls.reports:
            moment, wake_at = await self._database.read_promptly(read_moment_and_wake)
            if not self._database.check_tzdata(moment) or wake_at is None or not self.is_claiming:
                return POLL_SECONDS
            rest_ms = wake_at - moment.now - (0 if moment.test_clock else LEAD_MS)
            if rest_ms > 0:
                self.resting_until = wake_at
                return POLL_SECONDS if moment.test_clock else min(rest_ms / 1000, POLL_SECONDS)
            as_of = wake_at
        self.is_in_turn = True
        try:
            progressed = await self._take_turn(as_of)
        finally:
            self.is_in_turn = False
        if not progressed:  # work is ready, but must wait for this node's slots or for real time
            await asyncio.sleep(HELD_UP_SECONDS)
        return 0

    async def _take_turn(self, as_of: Instant) -> bool:
        reports = self._calls.reports[: 2 * TURN_SIZE]
        capacity = self._calls.capacity() if self.is_claiming else None
        try:
            claiming, moment = await self._database.write(partial(_turn, reports, capacity, as_of))
        except Unavailable:
            raise
        except Exception:
            await self._record_singly(reports)
            raise
        self._calls.forget(reports)
        if claiming is not None:
            self._calls.start(claiming.claims, moment)
            if claiming.lacks_slots:
                self._short_of_slots_at = monotonic()
        return bool(reports or (claiming and claiming.found_work))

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


def _turn(
    reports: list[Report], capacity: Capacity | None, as_of: Instant, transaction: Transaction
) -> tuple[Claiming | None, Moment]:
    freed = record(transaction, reports)
    if capacity is None or transaction.overtaken:
        return None, transaction.moment
    transaction.context.now = max(transaction.context.now, as_of)
    claiming = Claiming(transaction, capacity)
    claiming.serve_ready_endpoints(freed)
    return claiming, transaction.moment
