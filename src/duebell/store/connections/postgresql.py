"""Connections to PostgreSQL. Nothing here outlives a transaction, so PgBouncer can sit in between."""

import math
import os
import ssl
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from hashlib import blake2b

import psycopg
from psycopg.conninfo import make_conninfo
from psycopg.errors import LockNotAvailable, ReadOnlySqlTransaction
from sqlalchemy import Connection, Engine, NullPool, create_engine
from sqlalchemy.exc import DBAPIError, OperationalError

from duebell.store.connections.postgresql_connection import TimeLimitedConnection
from duebell.store.connections.postgresql_url import connection_settings
from duebell.store.errors import StoreError, Unavailable

OLDEST_VERSION = 15
SILENCE_SECONDS = 20.0
WRITERS = 7  # four for requests and upkeep, two for turns, and one for leases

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
_POOLING = {"max_overflow": 0, "pool_use_lifo": True}

_READ_ONLY = "is read-only"
_CONDITIONS = {  # by SQLSTATE
    "25006": _READ_ONLY,
    "53100": "has a full disk",
    "53200": "is out of memory",
}
# It is on in a standby, and under default_transaction_read_only. SHOW takes no snapshot, so a BEGIN may
# follow it in the same round trip.
_SHOW_READ_ONLY = "SHOW transaction_read_only"

# Every query here is written to walk an index. A queue's statistics are stale just when it is busiest, so the
# planner is not left to guess.
_SETTINGS = """
    SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; SET LOCAL enable_sort = off;
    SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off; SET LOCAL jit = off;
    SET LOCAL max_parallel_workers_per_gather = 0; SET LOCAL idle_in_transaction_session_timeout = '30s';
"""
_BEGIN_READ = f"BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY; {_SETTINGS}"
_BEGIN_WRITE = f"BEGIN ISOLATION LEVEL READ COMMITTED; {_SETTINGS} SET LOCAL lock_timeout = '2s';"
_LOCK_EVERYTHING = f"SELECT pg_advisory_xact_lock({_LOCK_SPACE}, {_WRITE_LOCK})"
_LOCK_SHARED = f"SELECT pg_advisory_xact_lock_shared({_LOCK_SPACE}, {_WRITE_LOCK})"
# The limit ends the scan, so no lock is taken beyond it.
_TRY_LOCKS = """
    SELECT place FROM unnest(CAST(%(keys)s AS bigint[])) WITH ORDINALITY AS wanted(key, place)
    WHERE pg_try_advisory_xact_lock(key) LIMIT %(most)s
"""
_BEGIN_MIGRATION = f"""
    BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL statement_timeout = 0;
    SET LOCAL lock_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = '30s';
    SELECT pg_advisory_xact_lock({_LOCK_SPACE}, {_MIGRATION_LOCK})
"""
# A node that froze or was cut off inside a write would hold its projects for ever.
_EVICT_SILENT_WRITERS = f"""
    SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'advisory' AND classid = {_LOCK_SPACE} AND objid = {_WRITE_LOCK} AND granted
      AND datname = current_database() AND wait_event_type = 'Client'
      AND state_change < clock_timestamp() - interval '3 seconds'
"""


class Postgresql:
    writers = WRITERS

    def __init__(self, url: str, readers: int) -> None:
        given = connection_settings(url)
        self.name = f"PostgreSQL database {given.get('dbname', '')} on {given.get('host', 'this machine')}"
        if given.get("sslrootcert", os.environ.get("PGSSLROOTCERT")) == "system":
            _show_libpq_the_system_certificates()
        self._timeout_seconds = SILENCE_SECONDS
        conninfo = make_conninfo("", **(_CONNECTION_DEFAULTS | given))
        self.writer = _engine(conninfo, lambda: self._timeout_seconds, pool_size=WRITERS, **_POOLING)
        self.reader = _engine(conninfo, lambda: self._timeout_seconds, pool_size=readers, **_POOLING)
        self.migrator = _engine(
            conninfo, lambda: self._timeout_seconds, poolclass=NullPool
        )  # used only at start

    def begin_read(self, connection: Connection, most_seconds: float | None) -> None:
        limit = f"SET LOCAL statement_timeout = {round(most_seconds * 1000)}" if most_seconds else ""
        _begin_on_the_primary(connection, _BEGIN_READ + limit)

    def begin_write(self, connection: Connection) -> None:
        """Wait to be the only writer among all nodes, as on SQLite."""
        _begin_with_locks(connection, _LOCK_EVERYTHING)

    def begin_shared_write(self, connection: Connection, project_id: str | None) -> None:
        project_lock = "" if project_id is None else f"SELECT pg_advisory_xact_lock({_lock_key(project_id)})"
        _begin_with_locks(connection, f"{_LOCK_SHARED}; {project_lock}")

    def try_locks(self, connection: Connection, project_ids: Sequence[str], most: int) -> list[str]:
        keys = [_lock_key(id) for id in project_ids]
        places = connection.exec_driver_sql(_TRY_LOCKS, {"keys": keys, "most": most}).scalars()
        return [project_ids[place - 1] for place in places]

    def free_locked_rows(self, error: BaseException | None) -> None:
        """After a write gave up on a row, which a frozen node may hold without any project's lock."""
        if isinstance(error, LockNotAvailable):
            with suppress(DBAPIError), self.writer.connect() as connection:
                connection.exec_driver_sql(_EVICT_SILENT_WRITERS)

    def begin_migration(self, connection: Connection) -> None:
        version, encoding = connection.exec_driver_sql(
            "SELECT current_setting('server_version_num')::int / 10000, current_setting('server_encoding')"
        ).one()
        if version < OLDEST_VERSION:
            raise StoreError(f"It runs PostgreSQL {version}. Use {OLDEST_VERSION} or newer.")
        if encoding != "UTF8":
            raise StoreError(f"Its encoding is {encoding}. Create the database with ENCODING 'UTF8'.")
        # The server has answered. From here on silence is no fault: building an index can take minutes.
        driver = connection.connection.driver_connection
        assert isinstance(driver, TimeLimitedConnection)
        driver.seconds_to_wait = lambda: math.inf
        connection.exec_driver_sql(_BEGIN_MIGRATION)

    def outage_condition(self, error: BaseException | None) -> str | None:
        sqlstate = getattr(error, "sqlstate", None) or ""
        # The driver also counts class 54 as operational, but a row past a limit will never fit.
        is_operational = isinstance(error, psycopg.OperationalError) and not sqlstate.startswith("54")
        return _CONDITIONS.get(sqlstate, "is not available" if is_operational else None)

    def stop_waiting(self) -> None:
        self._timeout_seconds = 0

    def close(self) -> None:
        self.reader.dispose()
        self.writer.dispose()


def _engine(conninfo: str, seconds_to_wait: Callable[[], float], **pooling: object) -> Engine:
    return create_engine(
        "postgresql+psycopg://",
        creator=lambda: _connect_to_the_primary(conninfo, seconds_to_wait),
        use_native_hstore=False,
        hide_parameters=True,
        **pooling,
    )


def _connect_to_the_primary(conninfo: str, seconds_to_wait: Callable[[], float]) -> TimeLimitedConnection:
    def connect(target: str | None) -> TimeLimitedConnection:
        # Our own BEGIN travels with the settings. The driver's would cost a round trip.
        connection = TimeLimitedConnection.connect(
            conninfo, target_session_attrs=target, prepare_threshold=None, autocommit=True
        )
        connection.seconds_to_wait = seconds_to_wait
        return connection

    # Ask the server before leaving the choice to libpq. It judges by the greeting, and PgBouncer repeats the
    # greeting of the first server that it met, which may since have been promoted.
    connection = connect(None)
    if connection.execute(_SHOW_READ_ONLY).fetchone() == ("off",):
        return connection
    connection.close()
    try:
        return connect("read-write")  # tries every host of the URL, and every address of each
    except psycopg.OperationalError as error:
        raise ReadOnlySqlTransaction(f"found only a read-only server: {error}") from None


def _begin_with_locks(connection: Connection, locks: str) -> None:
    for _ in range(_LOCK_TRIES):
        try:
            _begin_on_the_primary(connection, _BEGIN_WRITE + locks)
        except OperationalError as error:
            if not isinstance(error.orig, LockNotAvailable):
                raise
            connection.rollback()
            connection.exec_driver_sql(_EVICT_SILENT_WRITERS)
        else:
            return
    raise Unavailable("another node has held the write lock for too long", "is locked by another node")


@lru_cache(maxsize=4096)
def _lock_key(project_id: str) -> int:
    return int.from_bytes(blake2b(project_id.encode(), digest_size=8).digest()) >> 1


def _begin_on_the_primary(connection: Connection, begin: str) -> None:
    """Reads too: a demoted primary goes on answering, with data in which no new work ever appears."""
    for is_last in (False, True):
        try:
            if connection.exec_driver_sql(f"{_SHOW_READ_ONLY}; {begin}").scalar() == "off":
                return
        except DBAPIError as error:
            if is_last or not error.connection_invalidated:  # it may have been closed in the pool
                raise
        connection.invalidate()
        connection.rollback()  # the next statement connects afresh
    raise Unavailable("the server has turned read-only", _READ_ONLY)


def _show_libpq_the_system_certificates() -> None:
    """psycopg's wheel has its own OpenSSL, which looks for them in a folder that no system has."""
    paths = ssl.get_default_verify_paths()
    for variable, path in (("SSL_CERT_FILE", paths.cafile), ("SSL_CERT_DIR", paths.capath)):
        if path:
            os.environ.setdefault(variable, path)
