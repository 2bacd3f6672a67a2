"""Connections to a SQLite file."""

import math
import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from time import monotonic

from sqlalchemy import URL, Connection, Engine, create_engine, event

from duebell.store.connections.sqlite_files import remove_stale_log, take_lock
from duebell.store.errors import StoreError
from duebell.store.transfer.snapshot import remove_interrupted_snapshots

OLDEST_VERSION = (3, 38)  # for the ->> operator

STEPS_BETWEEN_CHECKS = 1_000_000  # of a query, about 20 ms
_WRITER_PRAGMAS = (
    "secure_delete = ON",  # what is erased or encrypted must not stay in the file's free space
    "journal_mode = WAL",
    "synchronous = FULL",
    "fullfsync = ON",
    "cache_size = -32768",
    "temp_store = MEMORY",
    "wal_autocheckpoint = 4000",
    "journal_size_limit = 33554432",
)
# Exactly one connection may write and checkpoint.
_READER_PRAGMAS = ("query_only = ON", "wal_autocheckpoint = 0")

_CONDITIONS = {
    sqlite3.SQLITE_FULL: "has a full disk",
    sqlite3.SQLITE_IOERR: "has a failing or full disk",
    sqlite3.SQLITE_READONLY: "is read-only",
    sqlite3.SQLITE_BUSY: "is locked by another program",
    sqlite3.SQLITE_INTERRUPT: "took too long over a read",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened",
}


class Sqlite:
    writers = 1

    def __init__(self, path: Path, readers: int) -> None:
        if sqlite3.sqlite_version_info < OLDEST_VERSION:
            raise StoreError(
                f"This Python has SQLite {sqlite3.sqlite_version}, and Duebell needs 3.38 or newer. "
                "Use a newer Python, or PostgreSQL."
            )
        self.path = path
        self.name = str(path)
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock = take_lock(path)
            remove_interrupted_snapshots(path)
            with suppress(FileExistsError):
                path.touch(mode=0o600, exist_ok=False)  # it holds signing secrets
            remove_stale_log(path)
        except OSError as error:
            raise StoreError(f"Cannot open {path}: {error.strerror}.") from None
        self.writer = self.migrator = _engine(path, 1, _WRITER_PRAGMAS)
        self.reader = _engine(path, readers, _READER_PRAGMAS)

    def begin_read(self, connection: Connection, most_seconds: float | None) -> None:
        driver, deadline = connection.connection.driver_connection, monotonic() + (most_seconds or math.inf)
        assert isinstance(driver, sqlite3.Connection)
        driver.set_progress_handler(lambda: monotonic() > deadline, STEPS_BETWEEN_CHECKS)
        connection.exec_driver_sql("BEGIN")

    def begin_write(self, connection: Connection) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE")

    def begin_migration(self, connection: Connection) -> None:
        """A large index is sorted on disk. The connection is then closed, and that setting goes with it."""
        connection.exec_driver_sql("PRAGMA temp_store = FILE")
        connection.detach()
        self.begin_write(connection)

    def begin_shared_write(self, connection: Connection, project_id: str | None) -> None:
        self.begin_write(connection)

    def try_locks(self, connection: Connection, project_ids: Sequence[str], most: int) -> list[str]:
        """The only writer finds every project free."""
        return list(project_ids[:most])

    def empty_log(self) -> None:
        with self.writer.connect() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def outage_condition(self, error: BaseException | None) -> str | None:
        """A full or failing disk is an outage; a faulty statement, which the driver raises alike, is not."""
        if not isinstance(error, sqlite3.OperationalError) or error.sqlite_errorcode == sqlite3.SQLITE_ERROR:
            return None
        return _CONDITIONS.get(error.sqlite_errorcode & 0xFF, "is not available")  # without the extended code

    def close(self) -> None:
        self.reader.dispose()
        self.writer.dispose()
        self._lock.release()


def _engine(path: Path, size: int, pragmas: tuple[str, ...]) -> Engine:
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        connect_args={"isolation_level": None, "cached_statements": 512},
        pool_size=size,
        max_overflow=0,
        pool_use_lifo=True,
        hide_parameters=True,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        for pragma in pragmas:
            connection.execute(f"PRAGMA {pragma}")

    return engine
