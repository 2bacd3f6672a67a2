"""Ways to look at a node and its database from outside."""

from contextlib import closing

import psycopg
from sqlalchemy import select

from duebell.store.connections.backend import Backend
from duebell.store.schema.tables import metadata


def status(server, path: str) -> int:
    return server.http.get(path).status_code


def outcomes(server, occurrence_id: str) -> list[tuple[str, str | None]]:
    return [(attempt["outcome"], attempt["error"]) for attempt in server.attempts(occurrence_id)]


def rows_by_table(backend: Backend) -> dict[str, list[tuple]]:
    with backend.reading() as connection:
        return {
            name: [tuple(row) for row in connection.execute(select(table).order_by(*table.primary_key))]
            for name, table in metadata.tables.items()
        }


def stored_rows(database_url: str) -> dict[str, list[tuple]]:
    with closing(Backend(database_url)) as backend:
        return rows_by_table(backend)


def execute(database_url: str, statement) -> None:
    with closing(Backend(database_url)) as backend, backend.writing() as connection:
        connection.execute(statement)


def waits_for_a_lock(database: str) -> bool:
    query = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'"
    with psycopg.connect(database) as connection:
        return bool(connection.execute(query).fetchall())
