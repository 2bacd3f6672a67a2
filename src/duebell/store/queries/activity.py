"""Running totals per project and period."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache
from itertools import product

from sqlalchemy import Connection, Insert, select, true
from sqlalchemy.dialects import postgresql, sqlite

from duebell.rules.activity import DAY_CALLS, DAY_FAILED_CALLS, PERIOD
from duebell.store.rows.sets import Packed, fetch, given, pack
from duebell.store.schema.tables import activity
from duebell.timing.instants import DAY, Instant

Tally = Counter[tuple[str, str]]  # by project and measure


def add(connection: Connection, tally: Tally, now: Instant) -> None:
    if tally:
        rows = [(project, now - now % PERIOD, measure, count) for (project, measure), count in tally.items()]
        days: Tally = Counter()
        for (project, measure), count in tally.items():
            if measure.startswith("attempt:"):
                days[project, DAY_CALLS] += count
                days[project, DAY_FAILED_CALLS] += 0 if measure == "attempt:succeeded" else count
        rows += [
            (project, now - now % DAY, measure, count) for (project, measure), count in days.items() if count
        ]
        connection.execute(_upsert(connection.dialect.name), {"rows": pack(rows)})


def periods(connection: Connection, project_id: str, starts: range) -> dict[Instant, Counter[str]]:
    """The totals of the periods that begin at these instants."""
    c = activity.c
    query = select(c.period, c.measure, c["count"]).where(
        c.project_id == project_id, c.period.between(starts[0], starts[-1])
    )
    found: dict[Instant, Counter[str]] = {start: Counter() for start in starts}
    for period, measure, count in fetch(connection, Packed(query)):
        found[period][measure] = count
    return found


def calls_by_day(
    connection: Connection, project_ids: Collection[str], days: Sequence[Instant]
) -> Counter[tuple[str, Instant, str]]:
    """By project, the start of a day, and measure."""
    keys = given(*activity.primary_key)
    query = select(activity).where(*(column == keys.c[column.name] for column in activity.primary_key))
    wanted = list(product(project_ids, days, (DAY_CALLS, DAY_FAILED_CALLS)))
    return Counter(
        {(row[0], row[1], row[2]): row[3] for row in fetch(connection, Packed(query), rows=pack(wanted))}
    )


@cache
def _upsert(dialect: str) -> Insert:
    empty = sqlite.insert(activity) if dialect == "sqlite" else postgresql.insert(activity)
    # SQLite needs the WHERE to tell this ON from a join's.
    statement = empty.from_select(list(activity.c), select(given(*activity.c)).where(true()))
    total = activity.c["count"] + statement.excluded["count"]
    return statement.on_conflict_do_update(index_elements=activity.primary_key, set_={"count": total})
