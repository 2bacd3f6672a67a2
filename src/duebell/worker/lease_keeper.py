"""Renew this node's leases, and take over those that a dead node left behind."""

import logging
from functools import partial
from time import monotonic

from sqlalchemy import Connection

from duebell.rules.attempts import LEASE, LEASE_EXPIRED, Lease
from duebell.store import leases
from duebell.store.database import Database
from duebell.store.errors import Unavailable
from duebell.store.installation import read_moment
from duebell.store.transaction import Transaction
from duebell.worker.calls import HOLD_SECONDS, Calls
from duebell.worker.recording import Report, record

RENEW_AFTER_SECONDS = 2.0
# After a database outage every lease looks expired; their nodes get this long to report first.
OUTAGE_GRACE_SECONDS = 3.0

log = logging.getLogger("duebell.worker")


class LeaseKeeper:
    def __init__(self, database: Database, calls: Calls) -> None:
        self._database = database
        self._calls = calls
        self._no_rescue_before = 0.0

    async def run_once(self) -> float:
        try:
            await self._renew()
            if monotonic() >= self._no_rescue_before:
                await self._rescue()
        except Unavailable:
            self._no_rescue_before = monotonic() + OUTAGE_GRACE_SECONDS
            raise
        return 1.0

    async def give_up_unrenewed(self) -> float:
        """A loop of its own, since it must act while the database does not answer."""
        self._calls.give_up(self._calls.leased_before(monotonic() - HOLD_SECONDS), LEASE_EXPIRED)
        return 0.5

    async def _renew(self) -> None:
        if ids := self._calls.leased_before(monotonic() - RENEW_AFTER_SECONDS):
            held, leased_at = await self._database.write(partial(_renew, ids))
            self._calls.note_renewed(held, leased_at)
            self._calls.give_up(set(ids) - held, LEASE_EXPIRED)

    async def _rescue(self) -> None:
        own = self._calls.held_ids
        if await self._database.read(partial(_abandoned, own)):
            count = await self._database.write(partial(_rescue, own))
            log.warning("Took over %d attempts whose node stopped answering", count)


def _renew(ids: list[str], transaction: Transaction) -> tuple[set[str], float]:
    moment = transaction.moment
    return leases.renew_held(transaction.connection, ids, moment.real_now + LEASE), moment.asked_at


def _abandoned(own: set[str], connection: Connection) -> list[Lease]:
    return [
        each for each in leases.expired(connection, read_moment(connection).real_now) if each.id not in own
    ]


def _rescue(own: set[str], transaction: Transaction) -> int:
    abandoned = _abandoned(own, transaction.connection)
    record(transaction, [Report(lease, LEASE_EXPIRED) for lease in abandoned])
    return len(abandoned)
