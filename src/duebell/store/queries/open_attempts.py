"""Find the attempts that are waiting for a report."""

from sqlalchemy import Connection, bindparam, func, select, update

from duebell.store.rows.sets import fetch, packed
from duebell.store.schema.tables import installation, leases, open_attempts
from duebell.timing.instants import Instant

BATCH = 500
_c = open_attempts.c
_OVERDUE = packed(
    select(_c.occurrence_id, _c.project_id)
    .where(_c.deadline_at <= bindparam("now"))
    .order_by(_c.deadline_at)
    .limit(BATCH)
)


def overdue(connection: Connection, now: Instant) -> dict[str, str]:
    """The project of each, by its occurrence's id."""
    return {row[0]: row[1] for row in fetch(connection, _OVERDUE, now=now)}


def outage_ended_at(connection: Connection) -> Instant:
    instant: Instant | None = connection.scalar(select(installation.c.outage_ended_at))
    return instant or 0


def note_end_of_outage(connection: Connection, now: Instant) -> None:
    connection.execute(update(installation).values(outage_ended_at=now))


def pull_back_deadlines(connection: Connection, now: Instant) -> bool:
    """After the clock went back, give none more than its whole time from now. Says if there may be more."""
    ends_at = now + _c.ends_at - _c.started_at
    ids = (
        select(_c.occurrence_id).where(_c.started_at > now, _c.deadline_at > now).limit(BATCH).correlate(None)
    )
    deadline_at = func.coalesce(now + _c.heartbeat_ms, ends_at)
    statement = update(open_attempts).where(_c.occurrence_id.in_(ids))
    return (
        connection.execute(
            statement.values(started_at=now, ends_at=ends_at, deadline_at=deadline_at)
        ).rowcount
        == BATCH
    )


def attempts_in_flight(connection: Connection, project_id: str) -> dict[str, str]:
    """The schedule of each occurrence that has an open attempt. Its endpoints' limits bound them."""
    queries = (
        select(table.c.occurrence_id, table.c.schedule_id).where(table.c.project_id == project_id)
        for table in (leases, open_attempts)
    )
    return {row[0]: row[1] for query in queries for row in fetch(connection, packed(query))}
