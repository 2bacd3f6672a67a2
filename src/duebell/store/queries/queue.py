"""Find work. Each endpoint has its own queue, so no backlog stands in front of another endpoint."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection, Integer, bindparam, select

from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.occurrences.occurrence import State
from duebell.store.rows.records import ENDPOINTS
from duebell.store.rows.sets import fetch, fetch_groups, given, pack, packed, per_group
from duebell.store.schema.tables import endpoints, occurrences
from duebell.timing.instants import Instant

_LIMIT = bindparam("limit", type_=Integer)
_READY = packed(
    ENDPOINTS.select(endpoints.c.wake_at <= bindparam("now")).order_by(endpoints.c.wake_at).limit(_LIMIT)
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
_FIRST_WAKES = packed(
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


def ready_endpoints(connection: Connection, now: Instant, limit: int) -> list[Endpoint]:
    return ENDPOINTS.fetch(connection, _READY, now=now, limit=limit)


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
