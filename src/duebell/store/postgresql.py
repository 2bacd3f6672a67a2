"""Connections to PostgreSQL. Nothing here outlives a transaction, so PgBouncer can sit in between."""

from functools import partial

import psycopg
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import Connection, Engine, create_engine
from sqlalchemy.exc import OperationalError

from duebell.store.errors import StoreError, Unavailable

_LOCK_SPACE = 0x44756562  # "Dueb"
_WRITE_LOCK, _MIGRATION_LOCK = 1, 2
_LOCK_TRIES = 5

# Notice a silent peer within seconds. The URL can override each of these.
_CONNECTION_DEFAULTS = {
    "application_name": "duebell",
    "client_encoding": "utf8",
    "connect_timeout": "5",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "keepalives_count": "3",
    "tcp_user_timeout": "10000",
}

# Every query here is written to walk an index. A queue's statistics are stale just when it is busiest, so the
# planner is not left to guess.
_SETTINGS = """
    SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; SET LOCAL enable_sort = off;
    SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off; SET LOCAL jit = off;
    SET LOCAL max_parallel_workers_per_gather = 0; SET LOCAL idle_in_transaction_session_timeout = '30s';
"""
_BEGIN_READ = f"SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY; {_SETTINGS}"
_BEGIN_WRITE = f"""
    SET TRANSACTION ISOLATION LEVEL READ COMMITTED; {_SETTINGS} SET LOCAL lock_timeout = '2s';
    SELECT pg_advisory_xact_lock({_LOCK_SPACE}, {_WRITE_LOCK})
"""
# A node that froze or was cut off inside a write would hold up all the others.
_EVICT_SILENT_WRITER = f"""
    SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'advisory' AND classid = {_LOCK_SPACE} AND objid = {_WRITE_LOCK} AND granted
      AND datname = current_database() AND wait_event_type = 'Client'
      AND state_change < clock_timestamp() - interval '3 seconds'
"""


class Postgresql:
    def __init__(self, url: str, readers: int) -> None:
        try:
            given = conninfo_to_dict(url)
        except psycopg.ProgrammingError:
            # The driver's message can quote the password.
            raise StoreError(
                "The database URL is not valid. Write postgresql://USER:PASSWORD@HOST:PORT/NAME, with "
                "special characters percent-encoded and only libpq's own parameters."
            ) from None
        self.name = f"PostgreSQL database {given.get('dbname', '')} on {given.get('host', 'this machine')}"
        conninfo = psycopg.conninfo.make_conninfo("", **(_CONNECTION_DEFAULTS | given))
        self.writer = _engine(conninfo, 1)
        self.reader = _engine(conninfo, readers)

    def begin_read(self, connection: Connection) -> None:
        connection.exec_driver_sql(_BEGIN_READ)

    def begin_write(self, connection: Connection) -> None:
        """Wait to be the only writer among all nodes, as on SQLite."""
        for _ in range(_LOCK_TRIES):
            try:
                connection.exec_driver_sql(_BEGIN_WRITE)
            except OperationalError as error:
                if not isinstance(error.orig, psycopg.errors.LockNotAvailable):
                    raise
                connection.rollback()
                connection.exec_driver_sql(_EVICT_SILENT_WRITER)
                connection.rollback()
            else:
                return
        raise Unavailable("another node has held the write lock for too long")

    def begin_migration(self, connection: Connection) -> None:
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_LOCK_SPACE}, {_MIGRATION_LOCK})")

    def close(self) -> None:
        self.reader.dispose()
        self.writer.dispose()


def _engine(conninfo: str, size: int) -> Engine:
    return create_engine(
        "postgresql+psycopg://",
        creator=partial(psycopg.connect, conninfo, prepare_threshold=None),
        pool_size=size,
        max_overflow=0,
        pool_pre_ping=True,
        pool_use_lifo=True,
        use_native_hstore=False,
        hide_parameters=True,
    )
