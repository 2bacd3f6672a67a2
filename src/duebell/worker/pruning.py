"""Retention: forget settled history and finished schedules once they are old enough."""

from sqlalchemy import Connection

from duebell.rules.schedules.retention import may_be_forgotten
from duebell.store.database import Database
from duebell.store.queries import retention
from duebell.store.queries.installation import Moment, read_moment
from duebell.store.transaction import Transaction
from duebell.timing.instants import HOUR, Instant


async def prune_once(database: Database) -> float:
    if not await database.read(_is_needed):
        return 5.0
    was_full = await database.write(_prune)
    return 0.01 if was_full else 1.0


def _is_needed(connection: Connection) -> bool:
    moment = read_moment(connection)
    cutoff = _cutoff(connection, moment)
    return cutoff is not None and retention.anything_expired(connection, cutoff, moment.real_now)


def _cutoff(connection: Connection, moment: Moment) -> Instant | None:
    """None while the clock is in doubt."""
    if not moment.node_count.allows_pruning:
        return None
    return retention.in_force(connection).cutoff(moment.now, moment.real_now)


def _prune(transaction: Transaction) -> bool:
    """Say whether there may be more to do."""
    connection, now = transaction.connection, transaction.context.now
    cutoff = _cutoff(connection, transaction.moment)
    if cutoff is None:
        return False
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
