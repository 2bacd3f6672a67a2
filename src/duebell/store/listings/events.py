"""Pages of events."""

from collections.abc import Sequence
from typing import get_args

from sqlalchemy import Connection

from duebell.rules.events import Event, EventType
from duebell.store.listings.ranges import in_order, newest_of_ranges
from duebell.store.rows.records import EVENTS
from duebell.store.rows.sets import Packed
from duebell.store.schema.tables import events
from duebell.timing.instants import Instant


def event_page(
    connection: Connection,
    project_id: str,
    types: Sequence[EventType],
    schedule_id: str | None,
    after: str | None,
    limit: int,
) -> list[Event]:
    c = events.c
    owner = {c.schedule_id: [schedule_id]} if schedule_id else {c.project_id: [project_id]}
    ranges = {**owner, c.type: types or get_args(EventType)}
    rows = newest_of_ranges(connection, ranges, [c.id], [c.id < after] if after else [], limit)
    found = in_order(rows, EVENTS.by_ids(connection, [row[-1] for row in rows]))
    return [each for each in found if each.project_id == project_id]


def first_change_from(connection: Connection, subject_id: str, instant: Instant) -> Event | None:
    """The first event at or after an instant that changed the timing of this schedule or calendar."""
    c = events.c
    query = EVENTS.select(c.subject_id == subject_id, c.created_at >= instant).order_by(c.created_at, c.id)
    return next(iter(EVENTS.fetch(connection, Packed(query.limit(1)))), None)


def last_change_before(connection: Connection, subject_id: str, instant: Instant) -> Event | None:
    c = events.c
    query = EVENTS.select(c.subject_id == subject_id, c.created_at < instant)
    return next(
        iter(EVENTS.fetch(connection, Packed(query.order_by(c.created_at.desc(), c.id.desc()).limit(1)))),
        None,
    )
