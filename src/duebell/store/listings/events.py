"""Pages of events."""

from collections.abc import Sequence
from typing import get_args

from sqlalchemy import Connection

from duebell.rules.context import Event, EventType
from duebell.store.listings.ranges import in_order, newest_of_ranges
from duebell.store.rows.records import EVENTS
from duebell.store.schema.tables import events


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
