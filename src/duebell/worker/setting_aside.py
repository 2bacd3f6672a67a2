"""The last defence against a damaged row: what the worker fails on is set aside, and the rest goes on."""

import logging
import math
from collections.abc import Callable
from functools import partial
from time import monotonic

from duebell.rules.occurrences.attempts import Lease
from duebell.store.database import Database
from duebell.store.errors import Unavailable
from duebell.store.queries.setting_aside import put_off
from duebell.store.transaction import CurrentWork, Transaction
from duebell.timing.instants import MINUTE, SECOND

ROW_PAUSE = MINUTE
PROJECT_PAUSE = 5 * SECOND
_WHY = "Some stored work cannot be processed, and is set aside. The log names it."

log = logging.getLogger("duebell.worker")


class SettingAside:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._failed_at = -math.inf

    async def set_aside(self, work: CurrentWork) -> None:
        """Call it while handling the exception."""
        self._note_failure(work.occurrence_id or work.endpoint_id or work.project_id)
        await self._database.write(partial(_put_off_work, work), work.project_id)

    async def record_alone(self, lease: Lease, record: Callable[[Transaction], object]) -> bool:
        """After a transaction with many results has failed, so that the cause costs only its own.

        Says whether it was recorded. If not, the lease is left to expire.
        """
        try:
            await self._database.write(record, lease.project_id)
        except Unavailable:
            raise
        except Exception:
            self._note_failure(lease.occurrence_id)
            return False
        return True

    def clear_if_past(self) -> None:
        if monotonic() - self._failed_at > 2 * ROW_PAUSE / SECOND:
            self._database.obstacles.note("stored work", None)

    def _note_failure(self, id: str) -> None:
        log.exception("%s cannot be processed, and will be tried again later", id)
        self._failed_at = monotonic()
        self._database.obstacles.note("stored work", _WHY, stays_ready=True)


def _put_off_work(work: CurrentWork, transaction: Transaction) -> None:
    connection, now = transaction.connection, transaction.context.now
    if work.endpoint_id is None:
        put_off(connection, work.project_id, now + PROJECT_PAUSE)
        return
    put_off(connection, work.occurrence_id or work.endpoint_id, now + ROW_PAUSE)
    if work.occurrence_id:
        transaction.load_endpoints([work.endpoint_id])  # so that its wake time is worked out afresh
    transaction.served.add(work.project_id)
