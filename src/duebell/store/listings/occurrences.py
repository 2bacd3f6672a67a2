"""Pages of occurrences, newest first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, get_args

from sqlalchemy import Column, ColumnElement, Connection, literal_column, select, tuple_

from duebell.rules.occurrences.occurrence import Occurrence, State
from duebell.store.listings.ranges import (
    MOST_SCANNED,
    Conditions,
    Found,
    in_order,
    newest_of_ranges,
)
from duebell.store.rows.records import OCCURRENCES
from duebell.store.rows.sets import Row, among, fetch, pack, packed
from duebell.store.schema.tables import (
    IS_LISTED_BY_ENDPOINT,
    IS_LISTED_BY_PROJECT,
    leases,
    occurrences,
    open_attempts,
)
from duebell.timing.instants import Instant

Position = tuple[Instant, str]  # a planned time and an id

_c = occurrences.c
# A partial index serves only a query that repeats its condition.
_IN_PROJECT_INDEX: ColumnElement[bool] = literal_column(IS_LISTED_BY_PROJECT)
_IN_ENDPOINT_INDEX: ColumnElement[bool] = literal_column(IS_LISTED_BY_ENDPOINT)
_ORDER: list[Column[Any]] = [_c.planned_for, _c.id]


@dataclass(frozen=True)
class OccurrenceFilter:
    project_id: str
    states: Sequence[State] = ()
    schedule_id: str | None = None
    endpoint_id: str | None = None
    earliest: Instant | None = None
    latest: Instant | None = None


def occurrence_page(
    connection: Connection, wanted: OccurrenceFilter, after: Position | None, limit: int
) -> Found[Occurrence, Position]:
    """Only a search by endpoint, within a schedule or among planned occurrences, can stop early."""
    rows, stopped_at = _search(connection, wanted, after, limit)
    reached = sorted({tuple(row[:2]) for row in rows}, reverse=True)
    shown = [row for row in reached if stopped_at is None or row >= stopped_at][:limit]
    found = in_order(shown, OCCURRENCES.by_ids(connection, [id for _, id in shown]))
    # The endpoint may be another project's.
    own = [each for each in found if each.project_id == wanted.project_id]
    return Found(own, stopped_at if len(shown) < limit else None)


def _in_period(wanted: OccurrenceFilter, after: Position | None, order: list[Column[Any]]) -> Conditions:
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
    period = _in_period(wanted, after, _ORDER)
    if wanted.schedule_id:
        ranges = {_c.schedule_id: [wanted.schedule_id], _c.state: states}
        if endpoint_id:
            return _scan_for_endpoint(connection, ranges, period, endpoint_id)
        return newest_of_ranges(connection, ranges, _ORDER, period, limit), None

    rows: list[Row] = []
    if "dispatching" in states:
        rows = _with_leases(connection, wanted, period) + _awaiting_reports(connection, wanted, after, limit)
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
    ids = [id for (id,) in fetch(connection, packed(queued.limit(MOST_SCANNED + 1)))]
    if len(ids) <= MOST_SCANNED:
        return rows + _among(connection, ids, period), None
    ranges = {_c.project_id: [wanted.project_id], _c.state: ["planned"]}
    planned, stopped_at = _scan_for_endpoint(connection, ranges, in_project, endpoint_id)
    return rows + planned, stopped_at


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
    return _among(connection, [id for (id,) in fetch(connection, packed(leased))], period)


def _among(connection: Connection, ids: list[str], period: Conditions) -> list[Row]:
    query = packed(select(*_ORDER).where(among(_c.id), *period))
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
