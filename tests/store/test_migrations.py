import re
import sqlite3
from contextlib import closing
from typing import get_args

import pytest
from sqlalchemy import inspect

from duebell.rules.occurrences.occurrence import Origin, State
from duebell.rules.schedules.schedule import Kind, Status
from duebell.store.connections.backend import Backend
from duebell.store.schema.tables import metadata
from duebell.store.schema.upgrade import VERSION_TABLE, run_migrations
from tests.support.marks import only_sqlite
from tests.tzdata.stored import sql


def test_the_migrations_build_the_declared_tables(database, tmp_path):
    (tmp_path / "data").mkdir()
    with closing(Backend(database)) as backend, backend.migrating() as connection:
        run_migrations(connection)
        migrated = describe(connection)
        metadata.drop_all(connection)
        metadata.create_all(connection)

        assert migrated == describe(connection)
        assert migrated.keys() == metadata.tables.keys()


def describe(connection) -> dict:
    """Unlike Alembic's comparison, this sees collations, checks and the conditions of partial indexes."""
    schema = inspect(connection)
    return {
        table: {
            "columns": {each["name"]: repr(each) for each in schema.get_columns(table)},
            "key": schema.get_pk_constraint(table)["constrained_columns"],
            "options": schema.get_table_options(table),
            "checks": {each["name"]: each["sqltext"] for each in schema.get_check_constraints(table)},
            "indexes": {each["name"]: _index(each) for each in schema.get_indexes(table)},
        }
        for table in set(schema.get_table_names()) - {VERSION_TABLE}
    }


def _index(index: dict) -> tuple:
    options = {name: str(value) for name, value in index.get("dialect_options", {}).items()}
    return index["column_names"], bool(index["unique"]), options


@pytest.mark.parametrize(
    ("table", "assignment"),
    [
        ("endpoints", "max_per_second = 0"),
        ("schedules", "status = 'asleep'"),
        ("schedules", "status = 'completed'"),
        ("occurrences", "wake_at = NULL"),
        ("occurrences", "state = 'succeeded'"),
        ("occurrences", "state = 'lost', settled_at = 1, wake_at = NULL"),
    ],
)
@only_sqlite
def test_a_row_that_breaks_an_invariant_is_refused(server, database, table, assignment):
    server.put("job", cron="@daily", url="https://example.com/")

    with pytest.raises(sqlite3.IntegrityError, match="CHECK"):
        sql(database, f"UPDATE {table} SET {assignment}")


def test_the_checks_allow_just_the_values_that_the_rules_know():
    for name, values in (
        ("schedules_status", Status),
        ("schedules_kind", Kind),
        ("occurrences_origin", Origin),
        ("occurrences_state", State),
    ):
        [check] = (each for each in metadata.tables[name.partition("_")[0]].constraints if each.name == name)
        assert set(re.findall(r"'(\w+)'", str(check.sqltext))) == set(get_args(values))
