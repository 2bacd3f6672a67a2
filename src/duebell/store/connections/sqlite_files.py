"""The files that make up a SQLite database, apart from any connection to it."""

from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from duebell.store.errors import StoreError

_MAGIC = b"SQLite format 3\0"
_JOURNAL_MODE_AT = 18  # in the file's header: 1 without a write-ahead log, 2 with one


def beside(file: Path, suffix: str) -> Path:
    return Path(f"{file.resolve()}{suffix}")


def take_lock(file: Path) -> BaseFileLock:
    """Only its holder may open the file. Raises StoreError or OSError."""
    lock = FileLock(beside(file, ".lock"), blocking=False, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise StoreError(
            f"A Duebell server is already using {file}. Stop it first; several nodes need PostgreSQL."
        ) from None
    return lock


def is_backup(file: Path) -> bool:
    """A backup has no write-ahead log, and a file that a server has opened always has one."""
    with file.open("rb") as content:
        header = content.read(_JOURNAL_MODE_AT + 1)
    return header.startswith(_MAGIC) and header[_JOURNAL_MODE_AT:] == b"\1"


def remove_stale_log(file: Path) -> None:
    """A log beside a backup is that of the database which it replaced. SQLite would apply it all the same."""
    if is_backup(file):
        for suffix in ("-wal", "-shm"):
            beside(file, suffix).unlink(missing_ok=True)
