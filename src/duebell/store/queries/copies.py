"""Which copy of an installation's database may make calls: not a restored one, nor one that was moved."""

from sqlalchemy import Connection, Text, false, func, literal_column, select, update

from duebell.store.schema.tables import installation

# pg_restore and CREATE DATABASE ... TEMPLATE give new object ids. A failover and pg_upgrade keep them.
_IDENTITY = literal_column(
    "(SELECT concat(oid, '/', to_regclass('duebell_identity')::oid) "
    "FROM pg_database WHERE datname = current_database())",
    Text,
)

IS_RESTORED = {
    "sqlite": installation.c.is_restored.expression,
    "postgresql": installation.c.is_restored
    | func.coalesce(installation.c.database_identity != _IDENTITY, false()),
}


def mark_restored(connection: Connection) -> None:
    """This also takes back a move."""
    connection.execute(update(installation).values(is_restored=True, moved_to=None))


def release(connection: Connection) -> None:
    connection.execute(update(installation).values(is_restored=False, database_identity=None))
    ensure_identity(connection)


def ensure_identity(connection: Connection) -> None:
    """Record which PostgreSQL database this is, so that a copy of it can tell that it is one."""
    if connection.dialect.name == "postgresql" and not connection.scalar(
        select(installation.c.database_identity)
    ):
        # New clusters all count ids from one number. An object made now has a later id than a restore gives.
        connection.exec_driver_sql(
            "DROP SEQUENCE IF EXISTS duebell_identity; CREATE SEQUENCE duebell_identity"
        )
        connection.execute(update(installation).values(database_identity=_IDENTITY))


def moved_to(connection: Connection) -> str | None:
    destination: str | None = connection.scalar(select(installation.c.moved_to))
    return destination


def mark_moved(connection: Connection, destination: str) -> None:
    connection.execute(update(installation).values(moved_to=destination))
