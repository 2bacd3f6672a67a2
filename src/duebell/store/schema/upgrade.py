"""Bring a database to this release's schema."""

import logging
from pathlib import Path

from sqlalchemy import Connection, inspect, text
from sqlalchemy.exc import OperationalError

from duebell.store.connections.backend import Backend
from duebell.store.errors import StoreError
from duebell.store.schema.privileges import revoke_from_other_roles
from duebell.store.schema.tables import metadata

REVISION = "0012"
VERSION_TABLE = "duebell_schema"
MIGRATIONS = Path(__file__).with_name("migrations")

_LOCK_NOT_AVAILABLE = "55P03"

log = logging.getLogger("duebell.server")


def migrate(backend: Backend) -> None:
    with backend.migrating() as connection:
        upgrade(connection)


def upgrade(connection: Connection) -> None:
    """Within a transaction from `Backend.migrating`."""
    found = stored_revision(connection)
    if found != REVISION:
        _bring_to_revision(connection, found)
    if connection.dialect.name == "postgresql":
        revoke_from_other_roles(connection, [VERSION_TABLE, *metadata.tables])


def _bring_to_revision(connection: Connection, found: str | None) -> None:
    if found is not None and found > REVISION:
        raise StoreError(
            f"It was written by a newer Duebell (schema {found}; this release knows {REVISION}). "
            "Upgrade Duebell, or restore a backup from before the upgrade."
        )
    if found is None and (taken := sorted(metadata.tables.keys() & inspect(connection).get_table_names())):
        raise StoreError(
            f"Another program has a table named {taken[0]} there. Give Duebell its own database."
        )
    if found is None:  # far quicker than the migrations, and a test shows that they build the same
        metadata.create_all(connection, checkfirst=False)
        connection.exec_driver_sql(f"CREATE TABLE {VERSION_TABLE} (version_num VARCHAR(32) PRIMARY KEY)")
        connection.exec_driver_sql(f"INSERT INTO {VERSION_TABLE} VALUES ('{REVISION}')")
        return
    log.info("Migrating the database from schema %s to %s", found, REVISION)
    if connection.dialect.name == "postgresql":
        _lock_tables(connection)
    run_migrations(connection)


def run_migrations(connection: Connection) -> None:
    # Alembic is slow to import, and most starts have nothing to migrate.
    from alembic import command, config

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(settings, REVISION)


def _lock_tables(connection: Connection) -> None:
    """Wait out the transactions that running nodes have begun, and keep their next ones waiting.

    The write lock would not do, since those nodes disconnect a holder that is silent for a few seconds.
    """
    tables = sorted({VERSION_TABLE, *metadata.tables} & set(inspect(connection).get_table_names()))
    # Sooner than PostgreSQL looks for a deadlock, which it might resolve by ending the migration.
    connection.exec_driver_sql("SET LOCAL lock_timeout = '500ms'")
    while True:
        try:
            with connection.begin_nested():
                connection.exec_driver_sql(f"LOCK TABLE {', '.join(tables)}")
            break
        except OperationalError as error:
            if getattr(error.orig, "sqlstate", None) != _LOCK_NOT_AVAILABLE:
                raise
    connection.exec_driver_sql("SET LOCAL lock_timeout = 0")


def stored_revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table(VERSION_TABLE):
        return None
    revision: str | None = connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}"))
    return revision
