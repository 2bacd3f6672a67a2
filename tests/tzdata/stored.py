"""A test's own way into the database, to damage rows and to see which were written."""

import sqlite3
from contextlib import closing

import psycopg

TABLES = ("schedules", "occurrences")
DAMAGE = {
    "words": "cron = 'every day'",
    "never": "cron = '0 0 30 2 *'",
    "empty": "cron = ''",
    "missing": "cron = NULL",
    "zone": "time_zone = 'Mars/Olympus'",
    "settings": "settings = '{'",
    "overflow": "kind = 'at', cron = NULL, local_time = 9000000000000000000, zone_rules = '0'",
}


def connect(database):
    if is_sqlite(database):
        return closing(sqlite3.connect(database.removeprefix("sqlite:///"), isolation_level=None))
    return psycopg.connect(database, autocommit=True)


def is_sqlite(database):
    return database.startswith("sqlite")


def sql(database, statement):
    with connect(database) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


def damage(database, key, assignment):
    sql(database, f"UPDATE schedules SET {assignment} WHERE key = '{key}'")


def contents(database):
    tables = ("installation", "events", "api_keys", *TABLES)
    return {table: sql(database, f"SELECT * FROM {table} ORDER BY id") for table in tables}


def watch_writes(database):
    """Gives a function for the ids of rows written from now on, even with the values they had."""
    if is_sqlite(database):
        sql(database, "CREATE TABLE written (id)")
        for table in TABLES:
            for action in ("INSERT", "UPDATE"):
                note = "BEGIN INSERT INTO written VALUES (NEW.id); END"
                sql(database, f"CREATE TRIGGER {table}_{action} AFTER {action} ON {table} {note}")
        return lambda: {id for (id,) in sql(database, "SELECT id FROM written")}

    def versions():
        return {row for table in TABLES for row in sql(database, f"SELECT id, xmin::text FROM {table}")}

    before = versions()
    return lambda: {id for id, _ in versions() - before}
