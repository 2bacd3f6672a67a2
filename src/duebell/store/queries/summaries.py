"""Short reads for the dashboard, each from the end of an index range."""

from collections import defaultdict
from collections.abc import Collection
from itertools import product
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select, text

from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.occurrences.occurrence import FAILED, RUNNING, WAITING, Reason, State
from duebell.store.listings.occurrences import OccurrenceFilter
from duebell.store.rows.records import ENDPOINTS
from duebell.store.rows.sets import Packed, fetch, fetch_groups, given, per_group
from duebell.store.schema.tables import IS_LISTED_BY_PROJECT, endpoints, occurrences
from duebell.timing.instants import Instant

MOST_COMPARED = 5000  # planned runs, of which spread may put any first

_HAS_COME: tuple[State, ...] = ("due", *RUNNING, "succeeded", *FAILED, "skipped_stale", "skipped_overlap")

_c = occurrences.c
_ranges = given(_c.schedule_id, _c.state)
_NEWEST = per_group(
    _ranges,
    select(_c.planned_for, _c.id, _c.state, _c.reason)
    .where(_c.schedule_id == _ranges.c.schedule_id, _c.state == _ranges.c.state)
    .order_by(_c.planned_for.desc(), _c.id.desc())
    .limit(bindparam("most")),
)
_PLANNED = per_group(
    _ranges,
    select(_c.due_at, _c.id)
    .where(_c.schedule_id == _ranges.c.schedule_id, _c.state == _ranges.c.state)
    .limit(1),
)
_queues = given(_c.endpoint_id, _c.state)
_FIRST_IN_QUEUE = per_group(
    _queues,
    select(_c.wake_at, _c.id)
    .where(_c.endpoint_id == _queues.c.endpoint_id, _c.state == _queues.c.state, _c.wake_at.is_not(None))
    .order_by(_c.wake_at)
    .limit(1),
)


class RecentRun(NamedTuple):
    planned_for: Instant
    id: str
    state: State
    reason: Reason | None


def recent_runs(
    connection: Connection, schedule_ids: Collection[str], most: int
) -> dict[str, list[RecentRun]]:
    """By schedule and oldest first, the latest occurrences whose time came."""
    found: defaultdict[str, list[RecentRun]] = defaultdict(list)
    for (id, _), rows in fetch_groups(connection, _NEWEST, list(product(schedule_ids, _HAS_COME)), most=most):
        found[id] += (run for run in map(RecentRun._make, rows) if run.reason != "replaced")
    return {id: sorted(found[id])[-most:] for id in schedule_ids}


def soonest_due(connection: Connection, project_id: str, key_prefix: str | None, limit: int) -> list[str]:
    """The ids of planned occurrences, in the order of their due times."""
    is_own = OccurrenceFilter(project_id, key_prefix=key_prefix).unindexed_conditions()
    planned = select(_c.due_at, _c.id, _c.planned_for, *(each.label("is_own") for each in is_own))
    planned = planned.where(_c.project_id == project_id, _c.state == "planned", text(IS_LISTED_BY_PROJECT))
    planned = planned.order_by(_c.planned_for, _c.id)
    for scanned in (limit, MOST_COMPARED):
        rows = fetch(connection, Packed(planned.limit(scanned)))
        first = sorted((row[0], row[1]) for row in rows if all(row[3:]))[:limit]
        # None is due before its planned time, so those unread cannot come sooner.
        if len(rows) < scanned or (len(first) == limit and first[-1][0] <= max(row[2] for row in rows)):
            break
    return [id for _, id in first]


def soonest_of(connection: Connection, schedule_ids: Collection[str], limit: int) -> list[str]:
    groups = fetch_groups(connection, _PLANNED, [(id, "planned") for id in schedule_ids])
    return [id for _, id in sorted((row[0], row[1]) for _, rows in groups for row in rows)[:limit]]


def longest_waiting(connection: Connection, endpoint_ids: Collection[str]) -> list[str]:
    """The id of one occurrence for each endpoint that has any."""
    found: defaultdict[str, list[tuple[Instant, str]]] = defaultdict(list)
    queues = list(product(endpoint_ids, ("planned", *WAITING)))
    for (id, _), rows in fetch_groups(connection, _FIRST_IN_QUEUE, queues):
        found[id] += ((row[0], row[1]) for row in rows)
    return [min(each)[1] for each in found.values() if each]


def halted_endpoints(connection: Connection, project_id: str, limit: int) -> list[Endpoint]:
    """Those that are down or paused; the former first, if there are too many."""
    c = endpoints.c
    query = ENDPOINTS.select(c.project_id == project_id, c.paused | c.down_since.is_not(None))
    return ENDPOINTS.fetch(connection, Packed(query.order_by(c.down_since.is_(None), c.id).limit(limit)))
