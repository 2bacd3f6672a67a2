"""Renew this node's leases, and take over those that a dead node left behind."""

import logging
import math
from functools import partial
from time import monotonic

from sqlalchemy import Connection

from duebell.rules.occurrences.attempts import LEASE, LEASE_EXPIRED, Lease
from duebell.store.database import Database
from duebell.store.errors import Unavailable
from duebell.store.locks import Locks
from duebell.store.queries import leases
from duebell.store.queries.installation import read_moment
from duebell.store.transaction import Transaction
from duebell.worker.calls import Calls
from duebell.worker.recording import Report, record
from duebell.worker.setting_aside import SettingAside
from duebell.worker.starts import HOLD_SECONDS

RENEW_AFTER_SECONDS = 2.0
# After a database outage every lease looks expired; their nodes get this long to report first.
OUTAGE_GRACE_SECONDS = 3.0
# An outage need not raise anything: a pooler or a frozen server only answers late.
OUTAGE_SILENCE_SECONDS = LEASE / 1000 / 2

log = logging.getLogger("duebell.worker")


class LeaseKeeper:
    def __init__(self, database: Database, calls: Calls, setting_aside: SettingAside) -> None:
        self._database = database
        self._calls = calls
        self._setting_aside = setting_aside
        self._no_rescue_before = 0.0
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
        expired = await self._database.read_promptly(_expired)
        now = monotonic()
        if now - self._answered_at > OUTAGE_SILENCE_SECONDS:
            self._no_rescue_before = now + OUTAGE_GRACE_SECONDS
        self._answered_at = now
        own = self._calls.held_ids
        abandoned = [lease for lease in expired if lease.id not in own]
        if not abandoned or now < self._no_rescue_before:
            return 1.0 if abandoned else 2.0
        project_ids = (lease.project_id for lease in abandoned)
        try:
            if count := await self._database.write(partial(_rescue, abandoned), *project_ids):
                log.warning("Took over %d attempts whose node stopped answering", count)
        except Unavailable:
            raise
        except Exception:
            for lease in abandoned:
                await self._setting_aside.record_alone(lease, partial(_rescue, [lease]))
        return 0.01


def _renew(ids: list[str], transaction: Transaction) -> tuple[set[str], set[str], float]:
    moment = transaction.moment
    return *leases.renew_held(transaction.connection, ids, moment.real_now + LEASE), moment.asked_at


def _expired(connection: Connection) -> list[Lease]:
    """None just after a step of the clock, which ends the leases of living nodes too until they renew."""
    moment = read_moment(connection)
    return [] if moment.node_count.has_stepped_within(LEASE) else leases.expired(connection, moment.real_now)


def _rescue(abandoned: list[Lease], transaction: Transaction) -> int:
    moment = transaction.moment
    if moment.node_count.has_stepped_within(LEASE):
        return 0
    ids = [lease.id for lease in abandoned if transaction.holds(lease.project_id)]
    expired = leases.lock_if_still_expired(transaction.connection, ids, moment.real_now)
    record(transaction, [Report(lease, LEASE_EXPIRED) for lease in expired])
    return len(expired)
