"""Pages of occurrences, newest first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, get_args

from sqlalchemy import Column, ColumnElement, Connection, func, literal_column, select, tuple_

from duebell.rules.occurrences.occurrence import Occurrence, State
from duebell.rules.schedules.schedule import Status
from duebell.store.listings.ranges import (
    MOST_SCANNED,
    Conditions,
    Found,
    begins_with,
    in_order,
    newest_of_ranges,
    unindexed,
)
from duebell.store.listings.schedules import has_labels
from duebell.store.queries.owed import is_owed
from duebell.store.rows.records import OCCURRENCES
from duebell.store.rows.sets import Packed, Row, among, fetch, fetch_groups, given, pack, per_group
from duebell.store.schema.tables import (
    IS_LISTED_BY_ENDPOINT,
    IS_LISTED_BY_PROJECT,
    leases,
    occurrences,
    open_attempts,
    schedules,
)
from duebell.timing.instants import Instant

Position = tuple[Instant, str]  # a planned time and an id

_c = occurrences.c
# A partial index serves only a query that repeats its condition.
_IN_PROJECT_INDEX: ColumnElement[bool] = literal_column(IS_LISTED_BY_PROJECT)
_IN_ENDPOINT_INDEX: ColumnElement[bool] = literal_column(IS_LISTED_BY_ENDPOINT)
_FEW = 50
_ORDER: list[Column[Any]] = [_c.planned_for, _c.id]


@dataclass(frozen=True)
class OccurrenceFilter:
    project_id: str
    states: Sequence[State] = ()
    schedule_id: str | None = None
    endpoint_id: str | None = None
    earliest: Instant | None = None
    latest: Instant | None = None
    owed: bool | None = None
    due_by: Instant | None = None
    settled_since: Instant | None = None
    # Of its schedule.
    labels: Sequence[str] = ()
    statuses: Sequence[Status] = ()
    key_prefix: str | None = None

    def unindexed_conditions(self) -> Conditions:
        """What has to be tested row by row."""
        conditions: Conditions = [_c.owed_at.is_(None)] if self.owed is False else []
        if self.due_by is not None:
            conditions.append(_c.due_at <= self.due_by)
        if self.settled_since is not None:
            conditions.append(func.coalesce(_c.settled_at, _c.due_at) >= self.settled_since)
        s = schedules.c
        of_schedule = [
            *has_labels(self.project_id, self.labels),
            *begins_with(unindexed(s.key), self.key_prefix),
        ]
        if self.statuses:
            of_schedule.append(unindexed(s.status).in_(self.statuses))
        if of_schedule:
            conditions.append(
                select(s.id).where(s.id == _c.schedule_id, *of_schedule).scalar_subquery().is_not(None)
            )
        return conditions


def occurrence_page(
    connection: Connection, wanted: OccurrenceFilter, after: Position | None, limit: int
) -> Found[Occurrence, Position]:
    """A search with filters that no index serves can stop early."""
    conditions = wanted.unindexed_conditions()
    # Most filters match most rows, so a short look comes first.
    for scanned in sorted({min(4 * limit, MOST_SCANNED), MOST_SCANNED}) if conditions else [limit]:
        rows, stopped_at = _search(connection, wanted, after, scanned)
        reached = sorted({(row[0], row[1]) for row in rows}, reverse=True)
        reached = [row for row in reached if stopped_at is None or row >= stopped_at][:scanned]
        if conditions:
            stopped_at = reached[-1] if len(reached) == scanned else stopped_at
            matches = _among(connection, [id for _, id in reached], conditions)
            reached = sorted(((row[0], row[1]) for row in matches), reverse=True)
        if len(reached) >= limit or stopped_at is None:
            break
    shown = reached[:limit]
    found = in_order(shown, OCCURRENCES.by_ids(connection, [id for _, id in shown]))
    # The endpoint may be another project's.
    own = [each for each in found if each.project_id == wanted.project_id]
    return Found(own, stopped_at if len(shown) < limit else None)


def newest_in_each_state(
    connection: Connection, schedule_id: str, earliest: Instant, latest: Instant
) -> list[Occurrence]:
    """A few of each, among those planned for a period."""
    groups = given(_c.state)
    query = select(_c.id).where(
        _c.schedule_id == schedule_id, _c.state == groups.c.state, _c.planned_for.between(earliest, latest)
    )
    statement = per_group(groups, query.order_by(_c.planned_for.desc(), _c.id.desc()).limit(_FEW))
    found = fetch_groups(connection, statement, [(state,) for state in get_args(State)])
    return OCCURRENCES.by_ids(connection, [id for _, rows in found for (id,) in rows])


def owner_column(wanted: OccurrenceFilter) -> Column[Any]:
    """The narrowest that it names."""
    return _c.schedule_id if wanted.schedule_id else _c.endpoint_id if wanted.endpoint_id else _c.project_id


def _in_period(
    wanted: OccurrenceFilter, after: Position | None, order: Sequence[ColumnElement[Any]]
) -> Conditions:
    conditions: Conditions = []
    if wanted.earliest is not None:
        conditions.append(order[0] >= wanted.earliest)
    if after and (wanted.latest is None or after[0] <= wanted.latest):
        conditions.append(tuple_(*order) < after)
    elif wanted.latest is not None:
        conditions.append(order[0] <= wanted.latest)
    return conditions


def _search(
    connection: Connection, wanted: OccurrenceFilter, after: Position | None, limit: int
) -> tuple[list[Row], Position | None]:
    states, endpoint_id = wanted.states or get_args(State), wanted.endpoint_id
    if wanted.due_by is not None and "planned" in states and len(states) > 1:
        return _search_apart(connection, wanted, after, limit)
    if wanted.due_by is not None and "planned" in states:  # none is due before its planned time
        wanted = replace(wanted, latest=min(wanted.due_by, wanted.latest or wanted.due_by))
    period = _in_period(wanted, after, _ORDER)
    if wanted.owed:
        owner = owner_column(wanted)
        ranges = {owner: [wanted.schedule_id or endpoint_id or wanted.project_id], _c.state: states}
        at_endpoint = [unindexed(_c.endpoint_id) == endpoint_id] if wanted.schedule_id and endpoint_id else []
        conditions = [*period, is_owed(owner), *at_endpoint]
        return newest_of_ranges(connection, ranges, _ORDER, conditions, limit), None
    if wanted.schedule_id:
        ranges = {_c.schedule_id: [wanted.schedule_id], _c.state: states}
        if endpoint_id:
            return _scan_for_endpoint(connection, ranges, period, endpoint_id)
        return newest_of_ranges(connection, ranges, _ORDER, period, limit), None

    rows: list[Row] = []
    by_row = _in_period(wanted, after, [_c.planned_for + 0, unindexed(_c.id)])
    if "dispatching" in states:
        rows = _with_leases(connection, wanted, by_row) + _awaiting_reports(connection, wanted, after, limit)
    in_project = [*period, _IN_PROJECT_INDEX]
    if not endpoint_id:
        ranges = {_c.project_id: [wanted.project_id], _c.state: states}
        return rows + newest_of_ranges(connection, ranges, _ORDER, in_project, limit), None

    ranges = {_c.endpoint_id: [endpoint_id], _c.state: states}
    rows += newest_of_ranges(connection, ranges, _ORDER, [*period, _IN_ENDPOINT_INDEX], limit)
    if "planned" not in states:
        return rows, None
    queued = select(_c.id).where(
        _c.endpoint_id == endpoint_id, _c.state == "planned", _c.wake_at.is_not(None)
    )
    ids = [id for (id,) in fetch(connection, Packed(queued.limit(MOST_SCANNED + 1)))]
    if len(ids) <= MOST_SCANNED:
        return rows + _among(connection, ids, by_row), None
    ranges = {_c.project_id: [wanted.project_id], _c.state: ["planned"]}
    planned, stopped_at = _scan_for_endpoint(connection, ranges, in_project, endpoint_id)
    return rows + planned, stopped_at


def _search_apart(
    connection: Connection, wanted: OccurrenceFilter, after: Position | None, limit: int
) -> tuple[list[Row], Position | None]:
    """The planned occurrences by themselves, since most of them can be passed over unread."""
    apart: list[list[State]] = [["planned"], [each for each in wanted.states if each != "planned"]]
    found = [_search(connection, replace(wanted, states=states), after, limit) for states in apart]
    return [row for rows, _ in found for row in rows], max((at for _, at in found if at), default=None)


def _awaiting_reports(
    connection: Connection, wanted: OccurrenceFilter, after: Position | None, limit: int
) -> list[Row]:
    c = open_attempts.c
    order: list[Column[Any]] = [c.planned_for, c.occurrence_id]
    owner = (
        {c.endpoint_id: [wanted.endpoint_id]} if wanted.endpoint_id else {c.project_id: [wanted.project_id]}
    )
    return newest_of_ranges(connection, owner, order, _in_period(wanted, after, order), limit)


def _with_leases(connection: Connection, wanted: OccurrenceFilter, period: Conditions) -> list[Row]:
    leased = select(leases.c.occurrence_id).where(leases.c.project_id == wanted.project_id)
    if wanted.endpoint_id:
        leased = leased.where(leases.c.endpoint_id == wanted.endpoint_id)
    return _among(connection, [id for (id,) in fetch(connection, Packed(leased))], period)


def _among(connection: Connection, ids: list[str], conditions: Conditions) -> list[Row]:
    """No index holds `due_at`, so none can tempt the planner away from the primary key."""
    query = Packed(select(*_ORDER, _c.due_at).where(among(_c.id), *conditions))
    return fetch(connection, query, values=pack(ids)) if ids else []


def _scan_for_endpoint(
    connection: Connection,
    ranges: Mapping[Column[Any], Sequence[str]],
    conditions: Conditions,
    endpoint_id: str,
) -> tuple[list[Row], Position | None]:
    rows = newest_of_ranges(connection, ranges, _ORDER, conditions, MOST_SCANNED, also=[_c.endpoint_id])
    stopped_at = (rows[-1][0], rows[-1][1]) if len(rows) == MOST_SCANNED else None
    return [row for row in rows if row[-1] == endpoint_id], stopped_at
