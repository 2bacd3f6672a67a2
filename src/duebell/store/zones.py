"""Which zone rules the waiting occurrences were planned under."""

from sqlalchemy import Connection, Integer, bindparam, select, union_all

from duebell.store.sets import fetch, packed
from duebell.store.tables import schedules
from duebell.timing.zones import Tzdata

_zone, _rules = schedules.c.time_zone, schedules.c.zone_rules
IN_A_ZONE = (_rules.is_not(None), schedules.c.finished_at.is_(None))

_pairs = select(_zone, _rules).where(*IN_A_ZONE).order_by(_zone, _rules).limit(1)
_NEXT_PAIRS = union_all(
    _pairs.where(_zone == bindparam("zone"), _rules > bindparam("rules")).subquery().select(),
    _pairs.where(_zone > bindparam("zone")).subquery().select(),
)
_PLANNED_UNDER = packed(
    select(schedules.c.id)
    .where(*IN_A_ZONE, _zone == bindparam("zone"), _rules == bindparam("rules"))
    .order_by(_zone, _rules)
    .limit(bindparam("limit", type_=Integer))
)


def rules_in_use(connection: Connection) -> list[tuple[str, str]]:
    """Each zone and fingerprint that a live schedule has, found by skipping through the index."""
    pairs = [("", "")]
    while found := connection.execute(_NEXT_PAIRS, {"zone": pairs[-1][0], "rules": pairs[-1][1]}).all():
        pairs.append(min((zone, rules) for zone, rules in found))
    return pairs[1:]


def superseded_rules(connection: Connection, tzdata: Tzdata) -> list[tuple[str, str]]:
    return [(zone, rules) for zone, rules in rules_in_use(connection) if rules != tzdata.fingerprint(zone)]


def planned_under(connection: Connection, zone: str, rules: str, limit: int) -> list[str]:
    return [row[0] for row in fetch(connection, _PLANNED_UNDER, zone=zone, rules=rules, limit=limit)]
