"""Which zone rules the waiting occurrences were planned under."""

from sqlalchemy import Connection, Integer, bindparam, func, select, tuple_, union_all

from duebell.rules.schedules.schedule import Schedule
from duebell.store.rows.records import SCHEDULES
from duebell.store.rows.sets import Packed, fetch
from duebell.store.schema.tables import projects, schedules
from duebell.timing.zones import Tzdata

_zone, _rules = schedules.c.time_zone, schedules.c.zone_rules
_IN_A_ZONE = (_rules.is_not(None), schedules.c.finished_at.is_(None))

_pairs = select(_zone, _rules).where(*_IN_A_ZONE).order_by(_zone, _rules).limit(1)
_NEXT_PAIRS = union_all(
    _pairs.where(_zone == bindparam("zone"), _rules > bindparam("rules")).subquery().select(),
    _pairs.where(_zone > bindparam("zone")).subquery().select(),
)
_LIMIT = bindparam("limit", type_=Integer)
_UNDER = (*_IN_A_ZONE, _zone == bindparam("zone"), _rules == bindparam("rules"))
_PLANNED_UNDER = Packed(
    select(schedules.c.id, schedules.c.project_id).where(*_UNDER).order_by(_zone, _rules).limit(_LIMIT)
)
_COUNT_UNDER = select(func.count()).where(*_UNDER)
_PAGE = Packed(
    SCHEDULES.select(
        *_IN_A_ZONE,
        _zone == bindparam("zone"),
        tuple_(_rules, schedules.c.id) > tuple_(bindparam("rules"), bindparam("id")),
    )
    .order_by(_rules, schedules.c.id)
    .limit(_LIMIT)
)
# Project by project, since PostgreSQL may answer a join by reading the whole index.
_DISABLED_PER_PROJECT = select(
    select(func.count())
    .where(schedules.c.project_id == projects.c.id, schedules.c.status == "disabled_invalid")
    .correlate(projects)
    .scalar_subquery()
).select_from(projects)


def rules_in_use(connection: Connection) -> list[tuple[str, str]]:
    """Each zone and fingerprint that a live schedule has, found by skipping through the index."""
    pairs = [("", "")]
    while found := connection.execute(_NEXT_PAIRS, {"zone": pairs[-1][0], "rules": pairs[-1][1]}).all():
        pairs.append(min((zone, rules) for zone, rules in found))
    return pairs[1:]


def superseded_rules(connection: Connection, tzdata: Tzdata) -> list[tuple[str, str]]:
    return [(zone, rules) for zone, rules in rules_in_use(connection) if rules != tzdata.fingerprint(zone)]


def planned_under(connection: Connection, zone: str, rules: str, limit: int) -> dict[str, str]:
    """The project of each, by id."""
    rows = fetch(connection, _PLANNED_UNDER, zone=zone, rules=rules, limit=limit)
    return {row[0]: row[1] for row in rows}


def count_under(connection: Connection, zone: str, rules: str) -> int:
    return connection.execute(_COUNT_UNDER, {"zone": zone, "rules": rules}).scalar_one()


def count_disabled(connection: Connection) -> int:
    return sum(connection.scalars(_DISABLED_PER_PROJECT))


def position(schedule: Schedule) -> str:
    return f"{schedule.zone_rules} {schedule.id}"


def zone_page(connection: Connection, zone: str, after: str | None, limit: int) -> list[Schedule]:
    """The zone's live schedules, of every project, that come after a `position`."""
    rules, _, id = (after or "").partition(" ")
    found = SCHEDULES.fetch(connection, _PAGE, zone=zone, rules=rules, id=id, limit=limit)
    return sorted(found, key=position)
