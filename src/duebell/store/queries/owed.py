"""Work out what is owed for planned times that may have several occurrences."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from operator import ne

from msgspec.structs import astuple
from sqlalchemy import Column, ColumnElement, Connection, literal_column, or_, select

from duebell.rules.occurrences.occurrence import Occurrence
from duebell.rules.occurrences.owed import MAKING_UP, OWING, settle_account
from duebell.store.rows.records import OCCURRENCES
from duebell.store.rows.sets import Packed, Row, fetch_groups, given, per_group
from duebell.store.schema.tables import IS_OWED_BY, occurrences
from duebell.timing.instants import Instant


def is_owed(owner: Column[str]) -> ColumnElement[bool]:
    """As the index that begins with `owner` spells it."""
    return literal_column(IS_OWED_BY[owner.name])


_c = occurrences.c
_groups = given(_c.schedule_id, _c.state, _c.planned_for)
_in_group = select(_c.id).where(
    _c.schedule_id == _groups.c.schedule_id,
    _c.state == _groups.c.state,
    _c.planned_for == _groups.c.planned_for,
)
_counts = or_(_c.state != "skipped_stale", _c.reason == "late")
_NEWEST = per_group(_groups, _in_group.where(_counts).order_by(_c.id.desc()).limit(1))
_MARKED = per_group(_groups, _in_group.where(is_owed(_c.schedule_id)).limit(1))


def settle_accounts(
    connection: Connection, accounts: Collection[tuple[str, Instant]], real_now: Instant
) -> None:
    """`accounts` are schedules' ids with planned times, whose occurrences have been written."""
    if not accounts:
        return
    owing = [(id, state, time) for id, time in accounts for state in OWING]
    ids = _ids(connection, _NEWEST, owing)
    by_time: defaultdict[tuple[str, Instant], list[Occurrence]] = defaultdict(list)
    if ids:  # or nothing can be owed
        ids |= _ids(connection, _MARKED, owing)
        ids |= _ids(connection, _NEWEST, [(id, state, time) for id, time in accounts for state in MAKING_UP])
    found = OCCURRENCES.by_ids(connection, ids)
    before = list(map(astuple, found))
    for occurrence in found:
        by_time[occurrence.schedule_id, occurrence.planned_for].append(occurrence)
    for same_time in by_time.values():
        settle_account(same_time, real_now)
    OCCURRENCES.update(
        connection, [pair for pair in zip(before, map(astuple, found), strict=True) if ne(*pair)]
    )


def times_made_up(connection: Connection, schedule_id: str, times: Collection[Instant]) -> set[Instant]:
    """Those that have an occurrence which succeeded or is unsettled."""
    groups = [(schedule_id, state, time) for time in times for state in MAKING_UP]
    return {group[2] for group, rows in fetch_groups(connection, _NEWEST, groups) if rows}


def _ids(connection: Connection, query: Packed, groups: Sequence[Row]) -> set[str]:
    return {id for _, rows in fetch_groups(connection, query, groups) for (id,) in rows}
