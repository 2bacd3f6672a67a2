"""Find calendars, their schedules, and the schedules that resume or expire by themselves."""

from sqlalchemy import ColumnElement, Connection, Integer, bindparam, func, literal_column, select, tuple_

from duebell.rules.calendars import StoredCalendar, calendar_id
from duebell.store.listings.ranges import Conditions, unindexed
from duebell.store.rows.records import CALENDARS
from duebell.store.rows.sets import Packed, fetch
from duebell.store.schema.tables import calendars, schedules
from duebell.timing.instants import Instant

SLICE = 60  # small, since other projects' calls wait for each on SQLite
POSTGRESQL_SLICE = 300  # only its own project waits there, and each transaction costs a dozen round trips

_c = schedules.c
_LIMIT = bindparam("limit", type_=Integer)
FIRST_WAKE = select(func.min(_c.wake_at)).where(_c.wake_at.is_not(None))
IS_REPLANNING: ColumnElement[bool] = literal_column("is_replanning")  # as its partial index spells it
_REPLANNING = Packed(CALENDARS.select(IS_REPLANNING).limit(10))
_WOKEN = Packed(
    select(_c.id, _c.project_id).where(_c.wake_at <= bindparam("now")).order_by(_c.wake_at).limit(SLICE)
)
_users = select(_c.id).where(
    _c.project_id == bindparam("project"), _c.calendar == bindparam("name"), _c.finished_at.is_(None)
)
_ANY_USER = Packed(_users.limit(1))
_STALE_USERS = Packed(_users.where(_c.calendar_revision < bindparam("revision")).limit(_LIMIT))
_USER_PAGE = Packed(
    _users.add_columns(_c.calendar_revision)
    .where(tuple_(_c.calendar_revision, _c.id) > tuple_(bindparam("revision"), bindparam("id")))
    .order_by(_c.calendar_revision, _c.id)
    .limit(SLICE)
)


def woken(connection: Connection, now: Instant) -> dict[str, str]:
    """The project of each, by id."""
    return {row[0]: row[1] for row in fetch(connection, _WOKEN, now=now)}


def replanning_calendars(connection: Connection) -> list[StoredCalendar]:
    return CALENDARS.fetch(connection, _REPLANNING)


def any_user(connection: Connection, calendar: StoredCalendar) -> str | None:
    return next(
        (id for (id,) in fetch(connection, _ANY_USER, project=calendar.project_id, name=calendar.name)), None
    )


def stale_users(connection: Connection, calendar: StoredCalendar) -> list[str]:
    rows = fetch(
        connection,
        _STALE_USERS,
        project=calendar.project_id,
        name=calendar.name,
        revision=calendar.revision,
        limit=POSTGRESQL_SLICE if connection.dialect.name == "postgresql" else SLICE,
    )
    return [id for (id,) in rows]


def user_page(
    connection: Connection, calendar: StoredCalendar, after: tuple[str, str]
) -> list[tuple[str, str]]:
    """Each one's calendar revision and id, in order."""
    rows = fetch(
        connection,
        _USER_PAGE,
        project=calendar.project_id,
        name=calendar.name,
        revision=after[0],
        id=after[1],
    )
    return sorted((revision, id) for id, revision in rows)


def calendar_page(
    connection: Connection, project_id: str, after: str | None, limit: int
) -> list[StoredCalendar]:
    query = CALENDARS.select(*_of_project(project_id, after or "")).order_by(calendars.c.id).limit(limit)
    return sorted(CALENDARS.fetch(connection, Packed(query)), key=lambda each: each.id)


def count_calendars(connection: Connection, project_id: str) -> int:
    return connection.execute(select(func.count()).where(*_of_project(project_id, ""))).scalar_one()


def _of_project(project_id: str, after: str) -> Conditions:
    return [calendars.c.id > calendar_id(project_id, after), calendars.c.id < calendar_id(project_id, "\x7f")]


def any_disabled_user(connection: Connection, calendar: StoredCalendar) -> str | None:
    """Its key, or else its id."""
    query = select(func.coalesce(_c.key, _c.id)).where(
        _c.project_id == calendar.project_id,
        _c.status == "disabled_invalid",
        unindexed(_c.calendar) == calendar.name,
    )
    name: str | None = connection.scalar(query.limit(1))
    return name
