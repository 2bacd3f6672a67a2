"""Pages of schedules, occurrences, events and endpoints, each read from an index and never from an offset."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, TypeVar, get_args

from sqlalchemy import Column, ColumnElement, Connection, Select, Table, select, tuple_

from duebell.rules.context import Event, EventType
from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.endpoints.urls import normal_url
from duebell.rules.occurrences.occurrence import Occurrence, State
from duebell.rules.schedules.schedule import Kind, Schedule, Status
from duebell.store.rows.records import ENDPOINTS, EVENTS, OCCURRENCES, SCHEDULES
from duebell.store.rows.sets import Row, among, fetch, fetch_groups, given, pack, packed, per_group
from duebell.store.schema.tables import endpoints, events, occurrences, schedule_labels, schedules
from duebell.timing.instants import Instant

FEW = 1000  # schedules that are quicker to test one by one than to look for among a prefix or label

Conditions = list[ColumnElement[bool]]
Listed = TypeVar("Listed", Schedule, Occurrence, Event, Endpoint)


@dataclass(frozen=True)
class ScheduleFilter:
    """Ordered by key if it has a prefix, and otherwise newest first."""

    project_id: str
    statuses: Sequence[Status] = ()
    kinds: Sequence[Kind] = ()
    endpoint_id: str | None = None
    labels: Sequence[str] = ()
    key_prefix: str | None = None

    def position(self, schedule: Schedule) -> str:
        return schedule.key if self.key_prefix and schedule.key else schedule.id


@dataclass(frozen=True)
class OccurrenceFilter:
    project_id: str
    states: Sequence[State] = ()
    schedule_id: str | None = None
    endpoint_id: str | None = None
    earliest: Instant | None = None
    latest: Instant | None = None


def schedule_page(
    connection: Connection, wanted: ScheduleFilter, after: str | None, limit: int
) -> list[Schedule]:
    if wanted.key_prefix or wanted.labels:
        rows = _schedules_by_name(connection, wanted, after, limit)
    else:
        rows = _schedules_by_state(connection, wanted, after, limit)
    found = _in_order(rows, SCHEDULES.by_ids(connection, [row[-1] for row in rows]))
    return [each for each in found if each.project_id == wanted.project_id]


def occurrence_page(
    connection: Connection, wanted: OccurrenceFilter, after: tuple[Instant, str] | None, limit: int
) -> list[Occurrence]:
    c = occurrences.c
    conditions: Conditions = []
    if wanted.schedule_id:
        owner = {c.schedule_id: [wanted.schedule_id]}
        if wanted.endpoint_id:
            conditions.append(_unindexed(c.endpoint_id) == wanted.endpoint_id)
    else:
        owner = _owner(occurrences, wanted)
    if wanted.earliest is not None:
        conditions.append(c.planned_for >= wanted.earliest)
    if after and (wanted.latest is None or after[0] <= wanted.latest):
        conditions.append(tuple_(c.planned_for, c.id) < after)
    elif wanted.latest is not None:
        conditions.append(c.planned_for <= wanted.latest)
    ranges = {**owner, c.state: wanted.states or get_args(State)}
    rows = _newest_of_ranges(connection, ranges, [c.planned_for, c.id], conditions, limit)
    found = _in_order(rows, OCCURRENCES.by_ids(connection, [row[-1] for row in rows]))
    return [each for each in found if each.project_id == wanted.project_id]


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
    rows = _newest_of_ranges(connection, ranges, [c.id], [c.id < after] if after else [], limit)
    found = _in_order(rows, EVENTS.by_ids(connection, [row[-1] for row in rows]))
    return [each for each in found if each.project_id == project_id]


def endpoint_page(
    connection: Connection,
    project_id: str,
    after: str | None = None,
    limit: int = 2,
    *,
    url: str | None = None,
    name: str | None = None,
) -> list[Endpoint]:
    c = endpoints.c
    query = ENDPOINTS.select(c.project_id == project_id, *([c.id < after] if after else []))
    if url is None and name is None:
        query = query.order_by(c.id.desc()).limit(limit)
    query = query.where(
        *(
            column == value
            for column, value in ((c.normal_url, url and normal_url(url)), (c.name, name))
            if value is not None
        )
    )
    return sorted(ENDPOINTS.fetch(connection, packed(query)), key=lambda each: each.id, reverse=True)[:limit]


def endpoint_by_ref(connection: Connection, project_id: str, ref: str) -> Endpoint | None:
    """By its id or its name. No name starts as an id does."""
    if not ref.startswith("ep_"):
        return next(iter(endpoint_page(connection, project_id, name=ref)), None)
    found = ENDPOINTS.by_id(connection, ref)
    return found if found and found.project_id == project_id else None


def endpoint_ids_by_name(connection: Connection, project_id: str, names: set[str]) -> dict[str, str]:
    c = endpoints.c
    query = packed(select(c.name, c.id).where(among(c.name), c.project_id == project_id))
    return {row[0]: row[1] for row in fetch(connection, query, values=pack(names))}


def oldest_endpoints_at(connection: Connection, project_id: str, url: str) -> list[Endpoint]:
    """At most two, which tells whether an endpoint shares its URL."""
    c = endpoints.c
    query = ENDPOINTS.select(c.normal_url == normal_url(url), c.project_id == project_id)
    return sorted(
        ENDPOINTS.fetch(connection, packed(query.order_by(c.id).limit(2))), key=lambda each: each.id
    )


def _owner(table: Table, wanted: ScheduleFilter | OccurrenceFilter) -> dict[Column[Any], list[str]]:
    """The first column of the index to read. The endpoint may be another project's, so check the rows."""
    if wanted.endpoint_id:
        return {table.c.endpoint_id: [wanted.endpoint_id]}
    return {table.c.project_id: [wanted.project_id]}


def _schedules_by_state(
    connection: Connection, wanted: ScheduleFilter, after: str | None, limit: int
) -> list[Row]:
    c = schedules.c
    ranges = {
        **_owner(schedules, wanted),
        c.status: wanted.statuses or get_args(Status),
        c.kind: wanted.kinds or get_args(Kind),
    }
    return _newest_of_ranges(connection, ranges, [c.id], [c.id < after] if after else [], limit)


def _schedules_by_name(
    connection: Connection, wanted: ScheduleFilter, after: str | None, limit: int
) -> list[Row]:
    """A rare status, kind or endpoint is looked up first: a walk would read a whole prefix to find it."""
    rows = None
    if wanted.statuses or wanted.kinds or wanted.endpoint_id:
        few = _schedules_by_state(connection, wanted, None, FEW + 1)
        if len(few) <= FEW:
            rows = fetch(connection, packed(_pick_names(wanted, after)), values=pack([id for (id,) in few]))
    if rows is None:
        rows = fetch(connection, packed(_walk_names(wanted, after).limit(limit)))
    return sorted(rows, key=tuple, reverse=not wanted.key_prefix)[:limit]


def _pick_names(wanted: ScheduleFilter, after: str | None) -> Select[str, str]:
    """Test the prefix and the labels on the schedules whose ids are given as `values`."""
    c = schedules.c
    query = select((c.key if wanted.key_prefix else c.id).label("position"), c.id)
    query = query.where(among(c.id), *_has_labels(wanted.project_id, wanted.labels))
    if wanted.key_prefix:
        return query.where(*_has_prefix(_unindexed(c.key), wanted.key_prefix, after))
    return query.where(_unindexed(c.id) < after) if after else query


def _walk_names(wanted: ScheduleFilter, after: str | None) -> Select[str, str]:
    """Walk the index of keys or of the first label, and test the other filters on each schedule met."""
    c, labels = schedules.c, list(wanted.labels)
    if wanted.key_prefix:
        query = select(c.key, c.id).where(c.project_id == wanted.project_id)
        query = query.where(*_has_prefix(c.key, wanted.key_prefix, after)).order_by(c.key)
    else:
        first = schedule_labels.alias("first")
        query = select(first.c.schedule_id, c.id).where(
            first.c.project_id == wanted.project_id,
            first.c.label == labels.pop(0),
            c.id == first.c.schedule_id,
        )
        query = query.where(*([first.c.schedule_id < after] if after else [])).order_by(
            first.c.schedule_id.desc()
        )
    query = query.where(*_has_labels(wanted.project_id, labels))
    endpoint_ids = [wanted.endpoint_id] if wanted.endpoint_id else []
    for column, values in (
        (c.status, wanted.statuses),
        (c.kind, wanted.kinds),
        (c.endpoint_id, endpoint_ids),
    ):
        if values:
            query = query.where(_unindexed(column).in_(values))
    return query


def _has_prefix(key: ColumnElement[str], prefix: str, after: str | None) -> Conditions:
    return [key > after if after and after >= prefix else key >= prefix, key < prefix + "\x7f"]


def _has_labels(project_id: str, labels: Sequence[str]) -> Conditions:
    """As values rather than EXISTS, which PostgreSQL may turn into a join that starts from the label."""
    has = schedule_labels.c
    return [
        select(has.label)
        .where(has.project_id == project_id, has.label == label, has.schedule_id == schedules.c.id)
        .scalar_subquery()
        .is_not(None)
        for label in labels
    ]


def _unindexed(column: Column[str]) -> ColumnElement[str]:
    """The same value, in a form that cannot tempt the planner away from the index that gives the order."""
    return column.concat("")


def _newest_of_ranges(
    connection: Connection,
    ranges: Mapping[Column[Any], Sequence[str]],
    order: list[Column[Any]],
    conditions: Conditions,
    limit: int,
) -> list[Row]:
    """Merge the ends of one index range per combination of values, so that one index serves every filter."""
    groups = given(*ranges)
    query = select(*order).where(*(column == groups.c[column.name] for column in ranges), *conditions)
    statement = per_group(groups, query.order_by(*(column.desc() for column in order)).limit(limit))
    found = fetch_groups(connection, statement, list(product(*map(set, ranges.values()))))
    return sorted((row for _, rows in found for row in rows), key=tuple, reverse=True)[:limit]


def _in_order(rows: list[Row], records: list[Listed]) -> list[Listed]:
    by_id = {record.id: record for record in records}
    return [by_id[row[-1]] for row in rows]
