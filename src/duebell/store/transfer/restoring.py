"""Put a copy of a SQLite backup in the place of a database, so that a crash leaves one or the other whole."""

import os
import shutil
import sqlite3
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from pathlib import Path

from duebell.store.connections.sqlite_files import beside, remove_stale_log, take_lock
from duebell.store.errors import StoreError


def checked_copy(backup: Path, folder: Path) -> Path:
    """Opening a database changes it, and a backup must stay as it is."""
    copy = folder / "backup.db"
    with ExitStack() as stack:
        if beside(backup, ".lock").exists():  # a server has had this file, and may have it still
            stack.callback(take_lock(backup).release)
        _copy_with_log(backup, copy)
    remove_stale_log(copy)
    try:
        with closing(sqlite3.connect(copy)) as connection:
            (verdict,) = connection.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.DatabaseError as error:
        verdict = str(error)
    if verdict != "ok":
        raise StoreError(f"{backup} is damaged, or is not a SQLite backup: {verdict.splitlines()[-1]}.")
    return copy


def put_in_place(copy: Path, file: Path) -> Path | None:
    """Only for the holder of the file's lock. Gives the name under which the old database is kept."""
    with closing(sqlite3.connect(copy)) as connection:
        # Should we die before the old log is gone, the next start then knows it for a stale one.
        connection.execute("PRAGMA journal_mode = DELETE")
    kept = None
    if file.exists():
        kept = beside(file, f".replaced-{datetime.now(UTC):%Y%m%dT%H%M%S.%f}")
        _copy_with_log(file, kept)
        _sync(kept.parent)
    copy.replace(file)
    _sync(file.parent)
    remove_stale_log(file)
    return kept


def _copy_with_log(file: Path, copy: Path) -> None:
    for suffix in ("", "-wal"):
        if beside(file, suffix).exists():
            beside(copy, suffix).touch(mode=0o600)  # it holds signing secrets
            _sync(shutil.copyfile(beside(file, suffix), beside(copy, suffix)))


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
