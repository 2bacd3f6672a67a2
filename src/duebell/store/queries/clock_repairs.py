"""Find what a clock that went back has left in the future, a slice at a time."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from sqlalchemy import Connection, Table, bindparam, case, select, update

from duebell.rules.alerts import AlertGroup
from duebell.rules.occurrences.occurrence import FAILED, RUNNING, Occurrence
from duebell.store.queries.sessions import LINK_LIFE, SESSION_LIFE
from duebell.store.rows.records import ALERT_GROUPS, OCCURRENCES
from duebell.store.rows.sets import Packed, fetch, fetch_groups, given, per_group
from duebell.store.schema.tables import alert_groups, occurrences, receipts, sessions
from duebell.timing.instants import DAY, Instant

SLICE = 250

_STARTED = (*RUNNING, *FAILED, "succeeded", "cancelled")
_groups = given(occurrences.c.schedule_id, occurrences.c.state, occurrences.c.planned_for)
_later = (
    select(occurrences.c.planned_for, occurrences.c.id)
    .where(
        occurrences.c.schedule_id == _groups.c.schedule_id,
        occurrences.c.state == _groups.c.state,
        occurrences.c.planned_for > _groups.c.planned_for,
        occurrences.c.origin == "schedule",
    )
    .order_by(occurrences.c.planned_for)
)
_FIRST_STARTED = per_group(_groups, _later.where(occurrences.c.attempt_count > 0).limit(2))
_FIRST_SKIPPED = per_group(
    _groups,
    _later.where(
        occurrences.c.reason == "late",
        occurrences.c.settled_at > bindparam("now"),
        occurrences.c.replayed_as.is_(None),
    ).limit(1),
)


def next_ids(connection: Connection, table: Table, after: str) -> list[str]:
    query = select(table.c.id).where(table.c.id > after).order_by(table.c.id).limit(SLICE)
    return sorted(row[0] for row in fetch(connection, Packed(query)))


def alert_groups_ahead(connection: Connection, now: Instant) -> list[AlertGroup]:
    c = alert_groups.c
    query = ALERT_GROUPS.select((c.sent_at > now) | (c.first_at > now) | (c.last_at > now)).limit(SLICE)
    return ALERT_GROUPS.fetch(connection, Packed(query))


def first_started(connection: Connection, ids: Collection[str], now: Instant) -> dict[str, list[Instant]]:
    """By schedule: the first two planned times after now that have started."""
    groups = [(id, state, now) for id in ids for state in _STARTED]
    found: defaultdict[str, list[Instant]] = defaultdict(list)
    for (id, *_), rows in fetch_groups(connection, _FIRST_STARTED, groups):
        found[id] = sorted([*found[id], *(planned_for for planned_for, _ in rows)])[:2]
    return found


def first_skipped(
    connection: Connection, after: Mapping[str, Instant], now: Instant
) -> dict[str, Occurrence]:
    """By schedule: the first time after the given one that was found late at an instant still to come."""
    groups = [(id, "skipped_stale", instant) for id, instant in after.items()]
    ids = [id for _, rows in fetch_groups(connection, _FIRST_SKIPPED, groups, now=now) for _, id in rows]
    return {each.schedule_id: each for each in OCCURRENCES.by_ids(connection, ids)}


def shorten_expiries(connection: Connection, real_now: Instant) -> bool:
    """Give receipts and sign-ins no more than a whole life from now. Says whether there may be more."""
    counts = []
    for table, latest in (
        (receipts, real_now + DAY),
        (sessions, case((sessions.c.is_link, real_now + LINK_LIFE), else_=real_now + SESSION_LIFE)),
    ):
        ids = select(table.c.id).where(table.c.expires_at > latest).limit(SLICE).correlate(None)
        statement = update(table).where(table.c.id.in_(ids)).values(expires_at=latest)
        counts.append(connection.execute(statement).rowcount)
    return SLICE in counts
