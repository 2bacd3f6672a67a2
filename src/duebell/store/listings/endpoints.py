"""Pages of endpoints, and look-ups by name and URL."""

from sqlalchemy import Connection, bindparam, select

from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.endpoints.urls import normal_url
from duebell.store.rows.records import ENDPOINTS
from duebell.store.rows.sets import Packed, among, fetch, pack
from duebell.store.schema.tables import endpoints

_c = endpoints.c
_IN_PROJECT = _c.project_id == bindparam("project")
_listed = ENDPOINTS.select(_IN_PROJECT, _c.alert_name.is_(None))
_NAMED = Packed(_listed.where(_c.name == bindparam("name")))
_IDS_BY_NAME = Packed(select(_c.name, _c.id).where(among(_c.name), _IN_PROJECT))
_OLDEST_AT_URL = Packed(
    ENDPOINTS.select(_c.normal_url == bindparam("url"), _IN_PROJECT).order_by(_c.id).limit(2)
)


def endpoint_page(
    connection: Connection, project_id: str, after: str | None, limit: int, url: str | None, name: str | None
) -> list[Endpoint]:
    query = _listed.where(_c.id < after) if after else _listed
    if url is not None:
        query = query.where(_c.normal_url == (url and normal_url(url)))
    query = query.order_by(_c.id.desc()).limit(limit) if name is None else query.where(_c.name == name)
    found = ENDPOINTS.fetch(connection, Packed(query), project=project_id)
    return sorted(found, key=lambda each: each.id, reverse=True)


def endpoint_by_ref(connection: Connection, project_id: str, ref: str) -> Endpoint | None:
    """By its id or its name. No name starts as an id does."""
    if not ref.startswith("ep_"):
        return next(iter(ENDPOINTS.fetch(connection, _NAMED, project=project_id, name=ref)), None)
    found = ENDPOINTS.by_id(connection, ref)
    return found if found and found.project_id == project_id and found.alert_name is None else None


def endpoint_ids_by_name(connection: Connection, project_id: str, names: set[str]) -> dict[str, str]:
    return {row[0]: row[1] for row in fetch(connection, _IDS_BY_NAME, project=project_id, values=pack(names))}


def oldest_endpoints_at(connection: Connection, project_id: str, url: str) -> list[Endpoint]:
    """At most two, which tells whether an endpoint shares its URL."""
    found = ENDPOINTS.fetch(connection, _OLDEST_AT_URL, project=project_id, url=normal_url(url))
    return sorted(found, key=lambda each: each.id)
