"""How many occurrences a list would hold, up to a ceiling."""

from collections import Counter
from collections.abc import Collection
from itertools import product
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, and_, case, func, literal, literal_column, select

from duebell.rules.occurrences.occurrence import UNSTARTED, State
from duebell.store.listings.occurrences import OccurrenceFilter, owner_column
from duebell.store.listings.ranges import MOST_SCANNED, unindexed
from duebell.store.queries.owed import is_owed
from duebell.store.rows.sets import fetch_groups, given, per_group
from duebell.store.schema.tables import IS_LISTED_BY_ENDPOINT, IS_LISTED_BY_PROJECT, occurrences
from duebell.timing.instants import Instant

MOST_COUNTED = 100_000
_c = occurrences.c
_IN_PROJECT_INDEX: ColumnElement[bool] = literal_column(IS_LISTED_BY_PROJECT)
_IN_ENDPOINT_INDEX: ColumnElement[bool] = literal_column(IS_LISTED_BY_ENDPOINT)


class Count(NamedTuple):
    found: int
    is_capped: bool  # there may be more


def count_occurrences(connection: Connection, wanted: OccurrenceFilter) -> Count:
    """For any states but `dispatching`, which is in no index."""
    counts = [_count_in_state(connection, wanted, state) for state in wanted.states]
    return Count(sum(each.found for each in counts), any(each.is_capped for each in counts))


def overdue_by_project(
    connection: Connection, project_ids: Collection[str], due_by: Instant, most: int
) -> Counter[str]:
    """First attempts that have not started, up to `most` in each state."""
    groups = given(_c.project_id, _c.state)
    rows = select(_c.due_at).where(
        _c.project_id == groups.c.project_id,
        _c.state == groups.c.state,
        _c.planned_for <= due_by,
        _IN_PROJECT_INDEX,
    )
    found = rows.limit(most).correlate(groups).subquery()
    statement = per_group(groups, select(func.count()).where(found.c.due_at <= due_by))
    counts: Counter[str] = Counter()
    for (id, _), [(count,)] in fetch_groups(connection, statement, list(product(project_ids, UNSTARTED))):
        counts[id] += count
    return counts


def _count_in_state(connection: Connection, wanted: OccurrenceFilter, state: State) -> Count:
    owner, conditions = owner_column(wanted), wanted.unindexed_conditions()
    in_range = [owner == (wanted.schedule_id or wanted.endpoint_id or wanted.project_id), _c.state == state]
    if wanted.owed:
        in_range.append(is_owed(owner))
    elif owner is _c.project_id:
        in_range.append(_IN_PROJECT_INDEX)
    elif owner is _c.endpoint_id:
        in_range.append(_c.wake_at <= wanted.due_by if state == "planned" else _IN_ENDPOINT_INDEX)
    if wanted.due_by is not None and state == "planned":  # none is due before its planned time
        in_range.append(_c.planned_for <= wanted.due_by)
    if wanted.schedule_id and wanted.endpoint_id:
        conditions.append(unindexed(_c.endpoint_id) == wanted.endpoint_id)
    most = MOST_SCANNED if wanted.labels or wanted.statuses or wanted.key_prefix else MOST_COUNTED
    matches = case((and_(*conditions), 1), else_=0) if conditions else literal(1)
    rows = select(matches.label("matches")).where(*in_range).limit(most).subquery()
    scanned, found = connection.execute(
        select(func.count(), func.coalesce(func.sum(rows.c.matches), 0))
    ).one()
    return Count(found, scanned == most)
