"""Short reads for the dashboard, each from the end of an index range."""

from collections import defaultdict
from collections.abc import Collection
from itertools import product
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select, text

from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.occurrences.occurrence import FAILED, RUNNING, Reason, State
from duebell.store.rows.records import ENDPOINTS
from duebell.store.rows.sets import fetch_groups, given, packed, per_group
from duebell.store.schema.tables import IS_LISTED_BY_PROJECT, endpoints, occurrences
from duebell.timing.instants import Instant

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


def soonest_planned(connection: Connection, project_id: str, limit: int) -> list[str]:
    query = select(_c.id).where(
        _c.project_id == project_id, _c.state == "planned", text(IS_LISTED_BY_PROJECT)
    )
    return list(connection.scalars(query.order_by(_c.planned_for, _c.id).limit(limit)))


def halted_endpoints(connection: Connection, project_id: str, limit: int) -> list[Endpoint]:
    """Those that are down or paused; the former first, if there are too many."""
    c = endpoints.c
    query = ENDPOINTS.select(c.project_id == project_id, c.paused | c.down_since.is_not(None))
    return ENDPOINTS.fetch(connection, packed(query.order_by(c.down_since.is_(None), c.id).limit(limit)))
