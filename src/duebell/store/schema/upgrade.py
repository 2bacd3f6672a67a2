"""Bring a database to this release's schema."""

from pathlib import Path

from sqlalchemy import Connection, inspect, text

from duebell.store.connections.backend import Backend
from duebell.store.errors import StoreError
from duebell.store.schema.tables import metadata

REVISION = "0001"
VERSION_TABLE = "duebell_schema"
MIGRATIONS = Path(__file__).with_name("migrations")


def migrate(backend: Backend) -> None:
    with backend.migrating() as connection:
        upgrade(connection)


def upgrade(connection: Connection) -> None:
    """Within a transaction from `Backend.migrating`."""
    found = stored_revision(connection)
    if found == REVISION:
        return
    if found is not None and found > REVISION:
        raise StoreError(
            f"It was written by a newer Duebell (schema {found}; this release knows {REVISION}). "
            "Upgrade Duebell, or restore a backup from before the upgrade."
        )
    if found is None and (taken := sorted(metadata.tables.keys() & inspect(connection).get_table_names())):
        raise StoreError(
            f"Another program has a table named {taken[0]} there. Give Duebell its own database."
        )
    # Alembic is slow to import, and most starts have nothing to migrate.
    from alembic import command, config

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(settings, REVISION)


def stored_revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table(VERSION_TABLE):
        return None
    revision: str | None = connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}"))
    return revision
