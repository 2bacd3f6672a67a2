"""Find the attempts that are waiting for a report."""

from sqlalchemy import ColumnElement, Connection, bindparam, case, func, select, update

from duebell.store.rows.sets import Packed, fetch
from duebell.store.schema.tables import installation, leases, open_attempts
from duebell.timing.instants import MINUTE, Instant

BATCH = 500
_c = open_attempts.c
_OVERDUE = Packed(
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
    if _update_some(
        connection, _c.started_at > now, started_at=now, ends_at=now + _c.ends_at - _c.started_at
    ):
        return True
    # One that began before a leap ahead was given time from where the clock had leapt to.
    latest = func.coalesce(now + _c.heartbeat_ms, case((_c.ends_at > now, _c.ends_at), else_=now + MINUTE))
    return _update_some(connection, _c.deadline_at > latest, deadline_at=latest)


def attempts_in_flight(connection: Connection, project_id: str) -> dict[str, str]:
    """The schedule of each occurrence that has an open attempt. Its endpoints' limits bound them."""
    queries = (
        select(table.c.occurrence_id, table.c.schedule_id).where(table.c.project_id == project_id)
        for table in (leases, open_attempts)
    )
    return {row[0]: row[1] for query in queries for row in fetch(connection, Packed(query))}


def _update_some(connection: Connection, condition: ColumnElement[bool], **values: object) -> bool:
    """Says if there may be more."""
    ids = select(_c.occurrence_id).where(condition).limit(BATCH).correlate(None)
    statement = update(open_attempts).where(_c.occurrence_id.in_(ids)).values(**values)
    return connection.execute(statement).rowcount == BATCH
