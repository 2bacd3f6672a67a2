"""After a tzdata change, move the schedules that nobody else has touched yet.

The schedules themselves record which rules planned them, so this can stop anywhere, and any number of nodes
can do it at once. It is not what keeps a run off an old instant: every claim checks the rules for itself.
"""

import logging
from functools import partial

from duebell.rules.planning import bring_up_to_date
from duebell.store import zones
from duebell.store.database import Database
from duebell.store.transaction import Transaction

BATCH = 500

log = logging.getLogger("duebell.worker")


class Recompute:
    def __init__(self, database: Database) -> None:
        self.is_done = False
        self._database = database
        self._superseded: list[tuple[str, str]] = []
        self._count = 0

    async def run_once(self) -> float:
        if self.is_done:
            return 30.0
        if not self._superseded:
            self._superseded = await self._database.read(
                partial(zones.superseded_rules, tzdata=self._database.tzdata)
            )
        if not self._superseded:
            self.is_done = True
            if self._count:
                log.info(
                    "Recomputed %d schedules under tzdata %s", self._count, self._database.tzdata.version
                )
            return 0
        count = await self._database.write(partial(_recompute_batch, *self._superseded[-1]))
        if count is None:
            return 1.0
        self._count += count
        if count < BATCH:
            self._superseded.pop()
        return 0


def _recompute_batch(zone: str, rules: str, transaction: Transaction) -> int | None:
    if transaction.overtaken:
        return None
    ids = zones.planned_under(transaction.connection, zone, rules, BATCH)
    transaction.load_agendas(ids)
    for agenda in transaction.agendas.values():
        bring_up_to_date(agenda, transaction.context)
    return len(ids)
