from contextlib import closing

from sqlalchemy import inspect

from duebell.store.connections.backend import Backend
from duebell.store.schema.tables import metadata
from duebell.store.schema.upgrade import VERSION_TABLE, migrate


def test_the_migrations_build_the_declared_tables(database, tmp_path):
    (tmp_path / "data").mkdir()
    with closing(Backend(database)) as backend:
        migrate(backend)
        with backend.migrating() as connection:
            migrated = describe(connection)
            metadata.drop_all(connection)
            metadata.create_all(connection)

            assert migrated == describe(connection)
            assert migrated.keys() == metadata.tables.keys()


def describe(connection) -> dict:
    """Unlike Alembic's comparison, this sees collations and the conditions of partial indexes."""
    schema = inspect(connection)
    return {
        table: {
            "columns": {each["name"]: repr(each) for each in schema.get_columns(table)},
            "key": schema.get_pk_constraint(table)["constrained_columns"],
            "indexes": {each["name"]: _index(each) for each in schema.get_indexes(table)},
        }
        for table in set(schema.get_table_names()) - {VERSION_TABLE}
    }


def _index(index: dict) -> tuple:
    options = {name: str(value) for name, value in index.get("dialect_options", {}).items()}
    return index["column_names"], bool(index["unique"]), options
