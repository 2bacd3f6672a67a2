"""Pages of schedules."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, get_args

from sqlalchemy import ColumnElement, Connection, Select, select

from duebell.rules.schedules.schedule import Kind, Schedule, Status
from duebell.store.listings.ranges import (
    MOST_SCANNED,
    Conditions,
    Found,
    in_order,
    newest_of_ranges,
    unindexed,
)
from duebell.store.rows.records import SCHEDULES
from duebell.store.rows.sets import Packed, Row, among, fetch, pack
from duebell.store.schema.tables import schedule_labels, schedules

FEW = 1000  # schedules that are quicker to test one by one than to look for among a prefix or label


_first_label = schedule_labels.alias("first")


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


def schedule_page(
    connection: Connection, wanted: ScheduleFilter, after: str | None, limit: int
) -> Found[Schedule, str]:
    """Only a search by prefix or label can stop early."""
    if wanted.key_prefix or wanted.labels:
        rows, stopped_at = _schedules_by_name(connection, wanted, after, limit)
    else:
        rows, stopped_at = _schedules_by_state(connection, wanted, after, limit), None
    found = in_order(rows, SCHEDULES.by_ids(connection, [row[-1] for row in rows]))
    return Found([each for each in found if each.project_id == wanted.project_id], stopped_at)


def _schedules_by_state(
    connection: Connection, wanted: ScheduleFilter, after: str | None, limit: int
) -> list[Row]:
    c = schedules.c
    # The endpoint may be another project's, so `schedule_page` checks the rows.
    owner = (
        {c.endpoint_id: [wanted.endpoint_id]} if wanted.endpoint_id else {c.project_id: [wanted.project_id]}
    )
    ranges = {
        **owner,
        c.status: wanted.statuses or get_args(Status),
        c.kind: wanted.kinds or get_args(Kind),
    }
    return newest_of_ranges(connection, ranges, [c.id], [c.id < after] if after else [], limit)


def _schedules_by_name(
    connection: Connection, wanted: ScheduleFilter, after: str | None, limit: int
) -> tuple[list[Row], str | None]:
    """A rare status, kind or endpoint is looked up first: a walk would read a whole prefix to find it."""
    has_state = bool(wanted.statuses or wanted.kinds or wanted.endpoint_id)
    last = None
    if has_state and len(few := _schedules_by_state(connection, wanted, None, FEW + 1)) <= FEW:
        rows = fetch(connection, Packed(_pick_names(wanted, after)), values=pack([id for (id,) in few]))
    else:
        if has_state or len(wanted.labels) + bool(wanted.key_prefix) > 1:
            last = connection.scalar(_walk(wanted, after, None).offset(MOST_SCANNED - 1).limit(1))
        rows = fetch(connection, Packed(_matches_on_walk(wanted, after, last).limit(limit)))
    return sorted(rows, key=tuple, reverse=not wanted.key_prefix)[:limit], last if len(rows) < limit else None


def _pick_names(wanted: ScheduleFilter, after: str | None) -> Select[str, str]:
    """Test the prefix and the labels on the schedules whose ids are given as `values`."""
    c = schedules.c
    query = select((c.key if wanted.key_prefix else c.id).label("position"), c.id)
    query = query.where(among(c.id), *has_labels(wanted.project_id, wanted.labels))
    if wanted.key_prefix:
        return query.where(*_has_prefix(unindexed(c.key), wanted.key_prefix, after))
    return query.where(unindexed(c.id) < after) if after else query


def _walk(wanted: ScheduleFilter, after: str | None, last: str | None) -> Select[Any]:
    """Positions in the index of keys or of the first label, from `after` up to and with `last`."""
    if wanted.key_prefix:
        key = schedules.c.key
        in_prefix = _has_prefix(key, wanted.key_prefix, after, last)
        return select(key).where(schedules.c.project_id == wanted.project_id, *in_prefix).order_by(key)
    id = _first_label.c.schedule_id
    return (
        select(id)
        .where(_first_label.c.project_id == wanted.project_id, _first_label.c.label == wanted.labels[0])
        .where(*([id < after] if after else []), *([id >= last] if last else []))
        .order_by(id.desc())
    )


def _matches_on_walk(wanted: ScheduleFilter, after: str | None, last: str | None) -> Select[*tuple[Any, ...]]:
    """Test the other filters on each schedule that the walk meets."""
    c, labels = schedules.c, wanted.labels
    query = _walk(wanted, after, last).add_columns(c.id)
    if not wanted.key_prefix:
        query, labels = query.where(c.id == _first_label.c.schedule_id), labels[1:]
    query = query.where(*has_labels(wanted.project_id, labels))
    endpoint_ids = [wanted.endpoint_id] if wanted.endpoint_id else []
    for column, values in (
        (c.status, wanted.statuses),
        (c.kind, wanted.kinds),
        (c.endpoint_id, endpoint_ids),
    ):
        if values:
            query = query.where(unindexed(column).in_(values))
    return query


def _has_prefix(
    key: ColumnElement[str], prefix: str, after: str | None, last: str | None = None
) -> Conditions:
    return [key > after if after and after >= prefix else key >= prefix, key <= (last or prefix + "\x7f")]


def has_labels(project_id: str, labels: Sequence[str]) -> Conditions:
    """As values rather than EXISTS, which PostgreSQL may turn into a join that starts from the label."""
    has = schedule_labels.c
    return [
        select(has.label)
        .where(has.project_id == project_id, has.label == label, has.schedule_id == schedules.c.id)
        .scalar_subquery()
        .is_not(None)
        for label in labels
    ]
