"""Retention: forget settled history and finished schedules once they are old enough."""

from functools import partial

from sqlalchemy import Connection

from duebell.rules.schedules.retention import may_be_forgotten
from duebell.store.database import Database
from duebell.store.queries import retention
from duebell.store.queries.installation import read_moment
from duebell.store.transaction import Transaction
from duebell.timing.instants import HOUR


async def prune_once(database: Database, keep_ms: int) -> float:
    if not await database.read(partial(_is_needed, keep_ms)):
        return 5.0
    was_full = await database.write(partial(_prune, keep_ms))
    return 0.01 if was_full else 1.0


def _is_needed(keep_ms: int, connection: Connection) -> bool:
    moment = read_moment(connection)
    return retention.anything_expired(connection, moment.now - keep_ms, moment.real_now)


def _prune(keep_ms: int, transaction: Transaction) -> bool:
    """Say whether there may be more to do."""
    connection, now = transaction.connection, transaction.context.now
    cutoff = now - keep_ms
    is_full = retention.prune_logs(connection, cutoff, transaction.context.real_now)
    if retention.prune_occurrences(connection, cutoff) == retention.BATCH:
        return True  # schedules wait until their history has gone, which keeps erasing them small
    finished = retention.finished_schedules(connection, cutoff)
    transaction.load_agendas(finished)
    for agenda in list(transaction.agendas.values()):
        if may_be_forgotten(agenda, now):
            transaction.erase(agenda)
        else:  # look again later; under a very short retention, not so soon that the loop never rests
            agenda.schedule.finished_at = max(now, cutoff + HOUR)
    return is_full or len(finished) == retention.BATCH
