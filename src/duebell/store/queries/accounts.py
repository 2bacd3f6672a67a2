"""Look up projects and keys."""

from sqlalchemy import ColumnElement, Connection, bindparam, delete, exists, or_, select, true, update

from duebell.rules.projects import ApiKey, Project
from duebell.store.rows.records import API_KEYS, PROJECTS
from duebell.store.rows.sets import Packed
from duebell.store.schema.tables import (
    alert_groups,
    api_keys,
    calendars,
    endpoints,
    projects,
    schedules,
)
from duebell.timing.instants import Instant

_PROJECT = Packed(
    PROJECTS.select(or_(projects.c.id == bindparam("ref"), projects.c.name == bindparam("ref")))
)
_KEY = Packed(API_KEYS.select(api_keys.c.hash == bindparam("hash")))
_ADMIN_KEYS = Packed(API_KEYS.select(api_keys.c.is_admin == true()))


def find_project(connection: Connection, ref: str) -> Project | None:
    return next(iter(PROJECTS.fetch(connection, _PROJECT, ref=ref)), None)


def project_page(connection: Connection, after: str | None, limit: int) -> list[Project]:
    query = PROJECTS.select(projects.c.id > (after or "")).order_by(projects.c.id).limit(limit)
    return sorted(PROJECTS.fetch(connection, Packed(query)), key=lambda each: each.id)


def is_project_in_use(connection: Connection, project_id: str) -> bool:
    checks = (exists().where(table.c.project_id == project_id) for table in (schedules, endpoints))
    return bool(connection.scalar(select(or_(*checks))))


def erase_project(connection: Connection, project: Project) -> None:
    """Its events and totals may be many, so they are left to retention. Nothing can read them."""
    for table in (api_keys, alert_groups, calendars):
        connection.execute(delete(table).where(table.c.project_id == project.id))
    PROJECTS.delete(connection, [project])


def key_by_hash(connection: Connection, hash: str) -> ApiKey | None:
    return next(iter(API_KEYS.fetch(connection, _KEY, hash=hash)), None)


def admin_keys(connection: Connection) -> list[ApiKey]:
    return API_KEYS.fetch(connection, _ADMIN_KEYS)


def key_page(connection: Connection, project_id: str | None, after: str | None, limit: int) -> list[ApiKey]:
    conditions: list[ColumnElement[bool]] = [api_keys.c.id > (after or "")]
    if project_id:
        conditions.append(api_keys.c.project_id == project_id)
    query = API_KEYS.select(*conditions).order_by(api_keys.c.id).limit(limit)
    return sorted(API_KEYS.fetch(connection, Packed(query)), key=lambda each: each.id)


def note_use(connection: Connection, key_id: str, hour: Instant) -> None:
    connection.execute(update(api_keys).where(api_keys.c.id == key_id).values(last_used_at=hour))
