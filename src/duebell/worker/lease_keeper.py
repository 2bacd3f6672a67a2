"""Renew this node's leases, and take over those that a dead node left behind."""

import logging
import math
from functools import partial
from time import monotonic

from sqlalchemy import Connection

from duebell.rules.clock.record import SLACK
from duebell.rules.occurrences.attempts import LEASE, LEASE_EXPIRED, Lease
from duebell.store.database import Database
from duebell.store.errors import Unavailable
from duebell.store.locks import Locks
from duebell.store.queries import leases
from duebell.store.queries.installation import Moment, read_moment
from duebell.store.transaction import Transaction
from duebell.timing.instants import SECOND
from duebell.worker.calls import Calls
from duebell.worker.lease_watch import LeaseWatch
from duebell.worker.recording import Report, record
from duebell.worker.setting_aside import ROW_PAUSE, SettingAside
from duebell.worker.starts import HOLD_SECONDS

RENEW_AFTER_SECONDS = 2.0
OVERDUE = 4 * SECOND  # a living node has renewed by then
WATCH_SECONDS = 2.0
RESCUE_BATCH = 500
# An outage need not raise anything: a pooler or a frozen server only answers late.
OUTAGE_SILENCE_SECONDS = LEASE / 1000 / 2

log = logging.getLogger("duebell.worker")


class LeaseKeeper:
    def __init__(self, database: Database, calls: Calls, setting_aside: SettingAside) -> None:
        self._database = database
        self._calls = calls
        self._setting_aside = setting_aside
        self._watch = LeaseWatch()
        self._answered_at = -math.inf

    async def renew(self) -> float:
        if ids := self._calls.leased_before(monotonic() - RENEW_AFTER_SECONDS):
            renewed, lost, leased_at = await self._database.write_at_once(partial(_renew, ids), Locks())
            self._calls.note_renewed(renewed, leased_at)
            self._calls.give_up(lost, LEASE_EXPIRED)
        return 1.0

    async def give_up_unrenewed(self) -> float:
        """A loop of its own, since it must act while the database does not answer."""
        self._calls.give_up(self._calls.leased_before(monotonic() - HOLD_SECONDS), LEASE_EXPIRED)
        self._calls.give_back_those_without_slots()
        return 0.5

    async def rescue(self) -> float:
        """Not in the loop that renews, since it may have to wait for a project's lock."""
        try:
            return await self._rescue()
        except Unavailable:
            self._answered_at = -math.inf
            raise

    async def _rescue(self) -> float:
        moment, overdue = await self._database.read_promptly(_overdue)
        now, own = monotonic(), self._calls.held_ids
        if now - self._answered_at > OUTAGE_SILENCE_SECONDS:
            self._watch.note_end_of_outage(now)
        self._answered_at = now
        others = [lease for lease in overdue if lease.id not in own]
        self._watch.note(others, moment.node_count, now)
        if ended := [lease for lease in others if self._watch.end_of(lease) <= now]:
            await self._take_over(ended[:RESCUE_BATCH])
        first_end = min(map(self._watch.end_of, others), default=math.inf)
        return max(0.01, min(first_end - now, WATCH_SECONDS))

    async def _take_over(self, ended: list[Lease]) -> None:
        try:
            project_ids = (lease.project_id for lease in ended)
            if count := await self._database.write(partial(_record_as_expired, ended), *project_ids):
                log.warning("Took over %d attempts whose node stopped answering", count)
        except Unavailable:
            raise
        except Exception:
            for lease in ended:
                if not await self._setting_aside.record_alone(lease, partial(_record_as_expired, [lease])):
                    self._watch.put_off(lease, monotonic() + ROW_PAUSE / SECOND)


def _renew(ids: list[str], transaction: Transaction) -> tuple[set[str], set[str], float]:
    moment = transaction.moment
    return *leases.renew_held(transaction.connection, ids, moment.real_now + LEASE), moment.asked_at


def _overdue(connection: Connection) -> tuple[Moment, list[Lease]]:
    """Those that have missed a renewal, and those from before a step back of the clock."""
    moment = read_moment(connection)
    fresh_expiry = moment.real_now + LEASE
    return moment, leases.expiring_outside(connection, fresh_expiry - OVERDUE, fresh_expiry + SLACK)


def _record_as_expired(ended: list[Lease], transaction: Transaction) -> int:
    held = [lease for lease in ended if transaction.holds(lease.project_id)]
    unrenewed = leases.lock_if_unrenewed(transaction.connection, held)
    record(transaction, [Report(lease, LEASE_EXPIRED) for lease in unrenewed])
    return len(unrenewed)
