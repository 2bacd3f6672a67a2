"""Remove what has been kept long enough, a small batch at a time."""

from typing import Any

from sqlalchemy import Column, Connection, Select, delete, exists, or_, select, tuple_

from duebell.store.rows.sets import among, fetch, pack, packed
from duebell.store.schema.tables import activity, attempts, events, occurrences, receipts, schedules, sessions
from duebell.timing.instants import Instant

BATCH = 500

_EXPIRIES = (receipts.c.expires_at, sessions.c.expires_at)  # in real time


def anything_expired(connection: Connection, cutoff: Instant, real_now: Instant) -> bool:
    ages = (occurrences.c.settled_at, schedules.c.finished_at, events.c.created_at, activity.c.period)
    checks = [
        *(exists().where(age < cutoff) for age in ages),
        *(exists().where(expiry < real_now) for expiry in _EXPIRIES),
    ]
    return bool(connection.scalar(select(or_(*checks))))


def prune_occurrences(connection: Connection, cutoff: Instant) -> int:
    ids = [row[0] for row in fetch(connection, packed(_oldest(occurrences.c.settled_at, cutoff)))]
    for column in (attempts.c.occurrence_id, occurrences.c.id):
        connection.execute(delete(column.table).where(among(column)), {"values": pack(ids)})
    return len(ids)


def prune_logs(connection: Connection, cutoff: Instant, real_now: Instant) -> bool:
    """Events, activity, idempotency receipts and sign-ins. Says whether a batch was full."""
    ages = ((events.c.created_at, cutoff), (activity.c.period, cutoff), *((at, real_now) for at in _EXPIRIES))
    statements = [
        delete(age.table).where(tuple_(*age.table.primary_key).in_(_oldest(age, before)))
        for age, before in ages
    ]
    return BATCH in [connection.execute(statement).rowcount for statement in statements]


def finished_schedules(connection: Connection, cutoff: Instant) -> list[str]:
    return [row[0] for row in fetch(connection, packed(_oldest(schedules.c.finished_at, cutoff)))]


def _oldest(age: Column[Any], before: Instant) -> Select[*tuple[Any, ...]]:
    return select(*age.table.primary_key).where(age < before).order_by(age).limit(BATCH).correlate(None)
