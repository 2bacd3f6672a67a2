"""Retention: forget settled history and finished schedules once they are old enough."""

from functools import partial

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
    if await database.write(_prune_history):
        return 0.01  # schedules wait until their history has gone, which keeps erasing them small
    finished = await database.read(_finished_schedules)
    if finished:
        await database.write(partial(_prune_schedules, list(finished)), *finished.values())
    return 0.01 if finished else 1.0


def _is_needed(connection: Connection) -> bool:
    moment = read_moment(connection)
    cutoff = _cutoff(connection, moment)
    return cutoff is not None and retention.anything_expired(connection, cutoff, moment.real_now)


def _cutoff(connection: Connection, moment: Moment) -> Instant | None:
    """None while the clock is in doubt."""
    if not moment.node_count.allows_pruning:
        return None
    return retention.in_force(connection).cutoff(moment.now, moment.real_now)


def _prune_history(transaction: Transaction) -> bool:
    """Say whether there may be more to do. It only removes what is over, so it needs no project's lock."""
    connection = transaction.connection
    cutoff = _cutoff(connection, transaction.moment)
    if cutoff is None:
        return False
    is_full = retention.prune_logs(connection, cutoff, transaction.context.real_now)
    return retention.prune_occurrences(connection, cutoff) == retention.BATCH or is_full


def _finished_schedules(connection: Connection) -> dict[str, str]:
    cutoff = _cutoff(connection, read_moment(connection))
    return {} if cutoff is None else retention.finished_schedules(connection, cutoff)


def _prune_schedules(ids: list[str], transaction: Transaction) -> None:
    now, cutoff = transaction.context.now, _cutoff(transaction.connection, transaction.moment)
    transaction.load_agendas(ids)
    for agenda in list(transaction.agendas.values()):
        finished_at = agenda.schedule.finished_at
        if cutoff is None or finished_at is None or finished_at >= cutoff:
            continue  # it has changed since it was found
        if may_be_forgotten(agenda, now):
            transaction.erase(agenda)
        else:  # look again later; under a very short retention, not so soon that the loop never rests
            agenda.schedule.finished_at = max(now, cutoff + HOUR)
