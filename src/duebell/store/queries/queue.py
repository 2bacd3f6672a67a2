"""Find work. Projects stand in a line, each has a line of endpoints, and each endpoint has its queue.

So no backlog stands in front of another endpoint, and no crowd of endpoints in front of another project.
"""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection, Integer, bindparam, select

from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.occurrences.occurrence import State
from duebell.store.rows.records import ENDPOINTS
from duebell.store.rows.sets import Packed, fetch, fetch_groups, given, pack, per_group
from duebell.store.schema.tables import endpoints, occurrences, projects
from duebell.timing.instants import Instant

_LIMIT = bindparam("limit", type_=Integer)
_READY_PROJECTS = Packed(
    select(projects.c.wake_at, projects.c.id)
    .where(projects.c.wake_at <= bindparam("until"))
    .order_by(projects.c.wake_at)
    .limit(_LIMIT)
)
_projects = given(endpoints.c.project_id)
_READY_ENDPOINTS = per_group(
    _projects,
    ENDPOINTS.select(
        endpoints.c.project_id == _projects.c.project_id, endpoints.c.wake_at <= bindparam("until")
    )
    .order_by(endpoints.c.wake_at)
    .limit(_LIMIT),
)
_FIRST_ENDPOINT_WAKES = Packed(
    select(
        _projects.c.project_id,
        select(endpoints.c.wake_at)
        .where(endpoints.c.project_id == _projects.c.project_id, endpoints.c.wake_at.is_not(None))
        .order_by(endpoints.c.wake_at)
        .limit(1)
        .label("first_wake"),
    )
)
_PARKED = Packed(
    ENDPOINTS.select(endpoints.c.project_id == bindparam("project"), endpoints.c.parked_at.is_not(None))
    .order_by(endpoints.c.parked_at)
    .limit(_LIMIT)
)

_queues = given(occurrences.c.endpoint_id, occurrences.c.state)
_queue = select(occurrences.c.wake_at, occurrences.c.id, occurrences.c.schedule_id).where(
    occurrences.c.endpoint_id == _queues.c.endpoint_id,
    occurrences.c.state == _queues.c.state,
    occurrences.c.wake_at <= bindparam("until"),
)
_OLDEST = per_group(_queues, _queue.order_by(occurrences.c.wake_at).limit(_LIMIT))
_NEWEST = per_group(_queues, _queue.order_by(occurrences.c.wake_at.desc()).limit(_LIMIT))

_endpoints = given(occurrences.c.endpoint_id)
_FIRST_WAKES = Packed(
    select(
        _endpoints.c.endpoint_id,
        *(
            select(occurrences.c.wake_at)
            .where(
                occurrences.c.endpoint_id == _endpoints.c.endpoint_id,
                occurrences.c.state == state,
                occurrences.c.wake_at.is_not(None),
            )
            .order_by(occurrences.c.wake_at)
            .limit(1)
            .label(state)
            for state in ("planned", "due", "retry_wait")
        ),
    )
)


class Entry(NamedTuple):
    wake_at: Instant
    occurrence_id: str
    schedule_id: str


def ready_projects(connection: Connection, until: Instant, limit: int) -> list[str]:
    """The head of the line, in order."""
    return [id for _, id in sorted(map(tuple, fetch(connection, _READY_PROJECTS, until=until, limit=limit)))]


def ready_endpoints(
    connection: Connection, project_ids: Collection[str], until: Instant, limit: int
) -> list[Endpoint]:
    """Up to `limit` of each project."""
    groups = fetch_groups(connection, _READY_ENDPOINTS, list(zip(project_ids)), until=until, limit=limit)
    return ENDPOINTS.opened(connection, (row for _, rows in groups for row in rows))


def first_endpoint_wakes(connection: Connection, project_ids: Collection[str]) -> dict[str, Instant | None]:
    """By project."""
    rows = fetch(connection, _FIRST_ENDPOINT_WAKES, rows=pack(list(zip(project_ids)))) if project_ids else []
    return {row[0]: row[1] for row in rows}


def parked_endpoints(connection: Connection, project_id: str, limit: int) -> list[Endpoint]:
    """Those that have waited longest for their project to have room."""
    return ENDPOINTS.fetch(connection, _PARKED, project=project_id, limit=limit)


def heads(
    connection: Connection,
    endpoint_ids: Collection[str],
    states: tuple[State, ...],
    until: Instant,
    limit: int,
    newest: bool = False,
) -> defaultdict[str, list[Entry]]:
    """By endpoint, oldest first: up to `limit` occurrences in each state that wake by `until`."""
    groups = [(endpoint_id, state) for endpoint_id in endpoint_ids for state in states]
    found: defaultdict[str, list[Entry]] = defaultdict(list)
    for group, rows in fetch_groups(
        connection, _NEWEST if newest else _OLDEST, groups, until=until, limit=limit
    ):
        if rows:
            entries = found[group[0]]
            entries += map(Entry._make, rows)
            entries.sort()
    return found


def first_wakes(
    connection: Connection, endpoint_ids: Collection[str]
) -> tuple[dict[str, Instant | None], dict[str, Instant | None]]:
    """By endpoint: when its first planned occurrence wakes, and when its first waiting one does."""
    planned, waiting = {}, {}
    if endpoint_ids:
        for id, first_planned, due, retry in fetch(
            connection, _FIRST_WAKES, rows=pack(list(zip(endpoint_ids)))
        ):
            planned[id] = first_planned
            waiting[id] = retry if due is None else due if retry is None else min(due, retry)
    return planned, waiting
