"""What is waiting to run, with identical timings counted together."""

from collections.abc import Generator, Iterator
from typing import Any, get_args

import msgspec
from sqlalchemy import BigInteger, Connection, Select, case, func, null, select

from duebell.rules.forecast.runs import Cohort
from duebell.rules.occurrences.occurrence import WAITING
from duebell.rules.schedules.schedule import Kind, Schedule
from duebell.store.listings.ranges import begins_with, unindexed
from duebell.store.rows.records import SCHEDULES
from duebell.store.rows.sets import Packed, PackedRows
from duebell.store.schema.tables import endpoints, occurrences, schedules
from duebell.timing.instants import MINUTE, SECOND, Instant

CHUNK = 500


def cohorts(
    connection: Connection, project_id: str, endpoint_id: str | None, key_prefix: str | None, end: Instant
) -> Generator[Cohort, None, None]:
    """Of everything that wakes before `end`, ordered by endpoint and read a chunk at a time."""
    waiting = _waiting(project_id, endpoint_id, key_prefix, end).subquery()
    counted = select(*waiting.c, func.count().label("size")).group_by(*waiting.c).subquery()
    place = func.row_number(type_=BigInteger).over(order_by=counted.c.endpoint_id)
    numbered = select(*counted.c, (place // CHUNK).label("chunk")).subquery()
    *fields, chunk = numbered.c
    query = select(PackedRows(*fields)).group_by(chunk).order_by(chunk).execution_options(yield_per=4)
    with connection.execute(query) as chunks:
        for (text,) in chunks:
            yield from sorted(map(Cohort._make, msgspec.json.decode(text)), key=lambda each: each.endpoint_id)


def paused_until_before(
    connection: Connection, project_id: str, endpoint_id: str | None, key_prefix: str | None, end: Instant
) -> Iterator[Schedule]:
    """Read a chunk at a time, and without their data."""
    s = schedules.c
    fields = (null().label(name) if name == "data" else s[name] for name in Schedule.__struct_fields__)
    query = select(*fields).where(
        s.project_id == project_id,
        s.status == "paused",
        s.paused_until < end,
        *([unindexed(s.endpoint_id) == endpoint_id] if endpoint_id else []),
        *begins_with(unindexed(s.key), key_prefix),
    )
    for kind in get_args(Kind):  # as the index is ordered
        page, after = query.where(s.kind == kind).order_by(s.id).limit(CHUNK), ""
        while found := SCHEDULES.fetch(connection, Packed(page.where(s.id > after))):
            yield from found
            after = max(each.id for each in found)


def _waiting(
    project_id: str, endpoint_id: str | None, key_prefix: str | None, end: Instant
) -> Select[*tuple[Any, ...]]:
    """Each value that would part a cohort to no purpose is rounded or left out."""
    o, s = occurrences.c, schedules.c
    due_at = o.wake_at - o.wake_at % case((s.every_seconds % 60 != 0, SECOND), else_=MINUTE)
    owned = select(endpoints.c.id).where(endpoints.c.project_id == project_id)
    if endpoint_id:
        owned = owned.where(endpoints.c.id == endpoint_id)
    return select(
        o.endpoint_id,
        (o.state == "planned").label("is_planned"),
        ((o.state != "retry_wait") & (o.origin == "schedule")).label("may_be_late"),
        case((s.has_end & (s.kind == "every"), o.wake_at), else_=due_at).label("due_at"),
        case((s.has_end | (s.kind == "cron") | s.skips.is_not(None), o.planned_for), else_=due_at).label(
            "planned_for"
        ),
        s.every_seconds,
        s.cron,
        case((s.kind == "cron", s.time_zone)).label("time_zone"),
        s.settings,
        case((s.has_end, s.times_due), else_=0).label("times_due"),
        s.skips,
    ).where(
        o.endpoint_id.in_(owned),
        o.state.in_(("planned", *WAITING)),
        o.wake_at < end,
        s.id == o.schedule_id,
        *begins_with(unindexed(s.key), key_prefix),
    )
