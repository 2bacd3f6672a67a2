"""How much work is overdue."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, exists, func, select

from duebell.rules.occurrences.occurrence import WAITING
from duebell.store.rows.sets import Packed, fetch, fetch_groups, given, per_group
from duebell.store.schema.tables import endpoints, occurrences
from duebell.timing.instants import Instant

MOST_COUNTED = 1_000_000  # in one state at one endpoint
MOST_ENDPOINTS = 10_000

_QUEUED = ("planned", *WAITING)
_queues = given(occurrences.c.endpoint_id, occurrences.c.state)
_overdue = (
    select(occurrences.c.wake_at)
    .where(
        occurrences.c.endpoint_id == _queues.c.endpoint_id,
        occurrences.c.state == _queues.c.state,
        occurrences.c.wake_at <= bindparam("now"),
    )
    .order_by(occurrences.c.wake_at)
    .limit(MOST_COUNTED)
    .correlate(_queues)
    .subquery()
)
_OVERDUE = per_group(_queues, select(func.count(), func.min(_overdue.c.wake_at)))


class Backlog(NamedTuple):
    """First attempts and retries whose time has come and that have not started."""

    size: int = 0
    oldest: Instant | None = None


def backlogs(connection: Connection, endpoint_ids: Collection[str], now: Instant) -> dict[str, Backlog]:
    """By endpoint, leaving out those that have none."""
    groups = [(id, state) for id in endpoint_ids for state in _QUEUED]
    found: dict[str, Backlog] = {}
    for (id, _), [(size, oldest)] in fetch_groups(connection, _OVERDUE, groups, now=now):
        if size:
            before = found.get(id, Backlog())
            found[id] = Backlog(before.size + size, min(oldest, before.oldest or oldest))
    return found


def backlogged_endpoints(
    connection: Connection, now: Instant, project_id: str | None = None
) -> dict[str, Backlog]:
    c = endpoints.c
    # Any other endpoint with overdue work would be awake.
    may_hold_work = (
        c.paused | c.is_pull | c.down_since.is_not(None) | (c.open_calls > 0) | c.max_per_second.is_not(None)
    )
    o = occurrences.c
    is_overdue = exists().where(o.endpoint_id == c.id, o.state.in_(_QUEUED), o.wake_at <= now)
    query = select(c.id).where((c.wake_at <= now) | may_hold_work, is_overdue)
    if project_id:
        query = query.where(c.project_id == project_id)
    return backlogs(connection, [id for (id,) in fetch(connection, Packed(query.limit(MOST_ENDPOINTS)))], now)


def long_job_totals(connection: Connection, project_id: str | None) -> tuple[int, int]:
    """Accepted attempts, and pull endpoints whose calls no worker asks for."""
    c = endpoints.c
    query = select(
        func.coalesce(func.sum(c.accepted_calls), 0),
        func.count().filter(c.is_pull, c.down_since.is_not(None)),
    )
    accepted, deserted = connection.execute(
        query.where(c.project_id == project_id) if project_id else query
    ).one()
    return accepted, deserted
