"""Remove what has been kept long enough, a small batch at a time."""

from typing import Any, NamedTuple

from sqlalchemy import (
    Column,
    Connection,
    Select,
    bindparam,
    delete,
    exists,
    func,
    or_,
    select,
    tuple_,
    update,
)

from duebell.store.queries.erasure import erase_occurrences
from duebell.store.rows.sets import Packed, fetch
from duebell.store.schema.tables import (
    activity,
    events,
    installation,
    key_versions,
    occurrences,
    receipts,
    schedules,
    sessions,
)
from duebell.timing.instants import Instant

BATCH = 500
MOST_COUNTED = 100_000

_LOG_AGES = (events.c.created_at, activity.c.period, key_versions.c.noted_at)
_EXPIRIES = (receipts.c.expires_at, sessions.c.expires_at)  # in real time
_AGES = (occurrences.c.settled_at, schedules.c.finished_at, *_LOG_AGES)
_ANYTHING_EXPIRED = select(
    or_(
        *(exists().where(age < bindparam("cutoff")) for age in _AGES),
        *(exists().where(expiry < bindparam("real_now")) for expiry in _EXPIRIES),
    )
)


class Retention(NamedTuple):
    keep_ms: int
    applies_from: Instant | None = None  # real time; set while the value is only assumed

    def cutoff(self, now: Instant, real_now: Instant) -> Instant:
        """History from before this instant may go."""
        return 0 if real_now < (self.applies_from or 0) else max(0, now - self.keep_ms)


def stored(connection: Connection) -> Retention | None:
    """None until the first node has joined."""
    keep_ms, applies_from = connection.execute(
        select(installation.c.retention_ms, installation.c.retention_from)
    ).one()
    return None if keep_ms is None else Retention(keep_ms, applies_from)


def in_force(connection: Connection) -> Retention:
    retention = stored(connection)
    assert retention is not None
    return retention


def store(connection: Connection, retention: Retention) -> None:
    connection.execute(
        update(installation).values(retention_ms=retention.keep_ms, retention_from=retention.applies_from)
    )


def oldest_history(connection: Connection) -> Instant | None:
    settled_at = occurrences.c.settled_at
    oldest: Instant | None = connection.scalar(select(func.min(settled_at)).where(settled_at.is_not(None)))
    return oldest


def count_older(connection: Connection, cutoff: Instant) -> list[int]:
    """Occurrences, events and finished schedules, each up to MOST_COUNTED."""
    ages = (occurrences.c.settled_at, events.c.created_at, schedules.c.finished_at)
    older = (select(age).where(age < cutoff).limit(MOST_COUNTED).subquery() for age in ages)
    return [connection.execute(select(func.count()).select_from(rows)).scalar_one() for rows in older]


def anything_expired(connection: Connection, cutoff: Instant, real_now: Instant) -> bool:
    return bool(connection.scalar(_ANYTHING_EXPIRED, {"cutoff": cutoff, "real_now": real_now}))


def prune_occurrences(connection: Connection, cutoff: Instant) -> int:
    ids = [row[0] for row in fetch(connection, Packed(_oldest(occurrences.c.settled_at, cutoff)))]
    erase_occurrences(connection, ids)
    return len(ids)


def prune_logs(connection: Connection, cutoff: Instant, real_now: Instant) -> bool:
    """Events, activity, versions, idempotency receipts and sign-ins. Says whether a batch was full."""
    ages = (*((age, cutoff) for age in _LOG_AGES), *((at, real_now) for at in _EXPIRIES))
    statements = [
        delete(age.table).where(tuple_(*age.table.primary_key).in_(_oldest(age, before)))
        for age, before in ages
    ]
    return BATCH in [connection.execute(statement).rowcount for statement in statements]


def finished_schedules(connection: Connection, cutoff: Instant) -> dict[str, str]:
    """The project of each, by id."""
    c = schedules.c
    query = select(c.id, c.project_id).where(c.finished_at < cutoff).order_by(c.finished_at).limit(BATCH)
    return {row[0]: row[1] for row in fetch(connection, Packed(query))}


def _oldest(age: Column[Any], before: Instant) -> Select[*tuple[Any, ...]]:
    """Rows that a project's write has in hand are passed over, since waiting for them could deadlock."""
    oldest = select(*age.table.primary_key).where(age < before).order_by(age).limit(BATCH)
    return oldest.with_for_update(skip_locked=True).correlate(None)
