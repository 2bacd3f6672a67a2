"""Pages of endpoints, and look-ups by name and URL."""

from sqlalchemy import Connection, select

from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.endpoints.urls import normal_url
from duebell.store.rows.records import ENDPOINTS
from duebell.store.rows.sets import Packed, among, fetch, pack
from duebell.store.schema.tables import endpoints


def endpoint_page(
    connection: Connection,
    project_id: str,
    after: str | None = None,
    limit: int = 2,
    *,
    url: str | None = None,
    name: str | None = None,
) -> list[Endpoint]:
    c = endpoints.c
    query = ENDPOINTS.select(
        c.project_id == project_id, c.alert_name.is_(None), *([c.id < after] if after else [])
    )
    if url is None and name is None:
        query = query.order_by(c.id.desc()).limit(limit)
    query = query.where(
        *(
            column == value
            for column, value in ((c.normal_url, url and normal_url(url)), (c.name, name))
            if value is not None
        )
    )
    return sorted(ENDPOINTS.fetch(connection, Packed(query)), key=lambda each: each.id, reverse=True)[:limit]


def endpoint_by_ref(connection: Connection, project_id: str, ref: str) -> Endpoint | None:
    """By its id or its name. No name starts as an id does."""
    if not ref.startswith("ep_"):
        return next(iter(endpoint_page(connection, project_id, name=ref)), None)
    found = ENDPOINTS.by_id(connection, ref)
    return found if found and found.project_id == project_id and found.alert_name is None else None


def endpoint_ids_by_name(connection: Connection, project_id: str, names: set[str]) -> dict[str, str]:
    c = endpoints.c
    query = Packed(select(c.name, c.id).where(among(c.name), c.project_id == project_id))
    return {row[0]: row[1] for row in fetch(connection, query, values=pack(names))}


def oldest_endpoints_at(connection: Connection, project_id: str, url: str) -> list[Endpoint]:
    """At most two, which tells whether an endpoint shares its URL."""
    c = endpoints.c
    query = ENDPOINTS.select(c.normal_url == normal_url(url), c.project_id == project_id)
    return sorted(
        ENDPOINTS.fetch(connection, Packed(query.order_by(c.id).limit(2))), key=lambda each: each.id
    )
