"""After a tzdata change, move the schedules that nobody else has touched yet.

The schedules themselves record which rules planned them, so this can stop anywhere, and any number of nodes
can do it at once. It is not what keeps a run off an old instant: every claim checks the rules for itself.
"""

import logging
from functools import partial

from sqlalchemy import Connection

from duebell.rules.schedules.planning import bring_up_to_date
from duebell.store.database import Database
from duebell.store.queries import zones
from duebell.store.queries.installation import read_moment
from duebell.store.transaction import Transaction

BATCH = 500
# Work can appear after start-up: when an upgrade is rolled back, a node that it had overtaken serves again.
RECHECK_SECONDS = 30.0

log = logging.getLogger("duebell.worker")


class Recompute:
    def __init__(self, database: Database) -> None:
        self.is_done = False
        self._database = database
        self._superseded: list[tuple[str, str]] = []
        self._count = 0

    async def run_once(self) -> float:
        if not self._superseded:
            self._superseded = await self._database.read(self._find_work)
            self.is_done = not self._superseded
        if self.is_done:
            if self._count:
                version = self._database.tzdata.version
                log.info("Recomputed %d schedules under tzdata %s", self._count, version)
                self._count = 0
            return RECHECK_SECONDS
        zone, rules = self._superseded[-1]
        found = await self._database.read(partial(zones.planned_under, zone=zone, rules=rules, limit=BATCH))
        count = await self._database.write(partial(_recompute, list(found)), *found.values()) if found else 0
        self._count += count
        if count < BATCH:  # whatever is left is found again
            self._superseded.pop()
        return 0

    def _find_work(self, connection: Connection) -> list[tuple[str, str]]:
        tzdata = self._database.tzdata
        is_overtaken = read_moment(connection).tzdata_version != tzdata.version
        return [] if is_overtaken else zones.superseded_rules(connection, tzdata)


def _recompute(ids: list[str], transaction: Transaction) -> int:
    if transaction.overtaken:
        return 0
    transaction.load_agendas(ids)
    for agenda in transaction.agendas.values():
        bring_up_to_date(agenda, transaction.context)
    return len(transaction.agendas)
