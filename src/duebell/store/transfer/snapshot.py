"""A consistent copy of a SQLite file that is being written."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

from duebell.store.errors import Unavailable


def snapshot(file: Path) -> BinaryIO:
    """The copy has no name, so its space is freed when it is closed."""
    try:
        with scratch_folder(file) as folder:
            copy = Path(folder, file.name)
            # Read-only, since exactly one connection may write and checkpoint.
            with (
                closing(sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", uri=True)) as source,
                closing(sqlite3.connect(copy)) as target,
            ):
                target.execute("PRAGMA synchronous = OFF")
                source.backup(target)  # in one step, so under one read transaction
                with target:  # however it is put in place, it makes no call until it is released
                    target.execute("UPDATE installation SET is_restored = TRUE")
                target.execute("PRAGMA journal_mode = DELETE")  # one file, which opens on read-only media too
            return copy.open("rb")
    except (OSError, sqlite3.OperationalError) as error:
        raise Unavailable(getattr(error, "strerror", None) or str(error)) from None


def scratch_folder(file: Path) -> tempfile.TemporaryDirectory[str]:
    """On the file's own disk. If the process dies, the next start removes it."""
    return tempfile.TemporaryDirectory(prefix=_prefix(file), dir=file.parent)


def remove_interrupted_snapshots(file: Path) -> None:
    """Only for the holder of the file's lock."""
    for each in file.parent.iterdir():
        if each.name.startswith(_prefix(file)):
            shutil.rmtree(each, ignore_errors=True)


def _prefix(file: Path) -> str:
    return f".{file.name}-snapshot-"
