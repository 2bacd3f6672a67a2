"""Copy every table from SQLite into an empty PostgreSQL database."""

from collections.abc import Callable

import psycopg
from psycopg import sql
from sqlalchemy import Connection, Table, exists, func, select

from duebell.store.errors import StoreError, first_line
from duebell.store.schema.tables import metadata
from duebell.store.schema.upgrade import upgrade

BATCH = 5000


def count_rows(source: Connection) -> int:
    return sum(
        source.execute(select(func.count()).select_from(table)).scalar_one()
        for table in metadata.sorted_tables
    )


def copy_tables(source: Connection, target: Connection, note_rows: Callable[[int], None]) -> None:
    """`target` is a transaction from `Backend.migrating`, so a failure leaves not even the tables behind."""
    upgrade(target)
    if any(target.scalar(select(exists().select_from(table))) for table in metadata.sorted_tables):
        raise StoreError("It already holds a Duebell installation. Copy into a new, empty database.")
    driver = target.connection.driver_connection
    assert isinstance(driver, psycopg.Connection)
    try:
        with driver.cursor() as cursor:
            for table in metadata.sorted_tables:
                _copy_table(table, source, cursor, note_rows)
    except psycopg.Error as error:
        raise StoreError(first_line(error)) from None


def _copy_table(
    table: Table, source: Connection, cursor: psycopg.Cursor, note_rows: Callable[[int], None]
) -> None:
    name = sql.Identifier(table.name)
    columns = sql.SQL(", ").join(sql.Identifier(column.name) for column in table.columns)
    with cursor.copy(sql.SQL("COPY {} ({}) FROM STDIN").format(name, columns)) as copy:
        for rows in source.execute(select(table)).partitions(BATCH):
            for row in rows:
                copy.write_row(row)
            note_rows(len(rows))
    cursor.execute(sql.SQL("ANALYZE {}").format(name))
