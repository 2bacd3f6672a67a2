"""What all listings share: reading the ends of index ranges, and giving up on a long search."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, Generic, NamedTuple, TypeVar

from sqlalchemy import Column, ColumnElement, Connection, select

from duebell.rules.events import Event
from duebell.rules.occurrences.occurrence import Occurrence
from duebell.rules.schedules.schedule import Schedule
from duebell.store.rows.sets import Row, fetch_groups, given, per_group

# A filter that no index serves is tested on this many rows. The page then ends, with a cursor to go on from.
MOST_SCANNED = 10_000

Conditions = list[ColumnElement[bool]]
Listed = TypeVar("Listed", Schedule, Occurrence, Event)
Position = TypeVar("Position")


class Found(NamedTuple, Generic[Listed, Position]):
    records: list[Listed]
    stopped_at: Position | None = None  # set if the search ended before it had filled the page


def unindexed(column: Column[str]) -> ColumnElement[str]:
    """The same value, in a form that cannot tempt the planner away from the index that gives the order."""
    return column.concat("")


def newest_of_ranges(
    connection: Connection,
    ranges: Mapping[Column[Any], Sequence[str]],
    order: list[Column[Any]],
    conditions: Conditions,
    limit: int,
    also: Sequence[Column[Any]] = (),
) -> list[Row]:
    """Merge the ends of one index range per combination of values, so that one index serves every filter."""
    groups = given(*ranges)
    query = select(*order, *also).where(*(column == groups.c[column.name] for column in ranges), *conditions)
    statement = per_group(groups, query.order_by(*(column.desc() for column in order)).limit(limit))
    found = fetch_groups(connection, statement, list(product(*map(set, ranges.values()))))
    return sorted((row for _, rows in found for row in rows), key=tuple, reverse=True)[:limit]


def in_order(rows: Sequence[Row], records: list[Listed]) -> list[Listed]:
    by_id = {record.id: record for record in records}
    return [by_id[row[-1]] for row in rows]


def begins_with(key: ColumnElement[str], prefix: str | None) -> Conditions:
    return [key >= prefix, key <= prefix + "\x7f"] if prefix else []
