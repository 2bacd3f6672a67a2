"""Where a runner keeps its records, and the locks that show which processes live."""

import fcntl
import os
import sqlite3
import stat
from contextlib import ExitStack
from pathlib import Path
from typing import IO
from urllib.parse import quote

from duebell.files.format.problems import FileError, Problem
from duebell.runner.records import Records


def default_folder(endpoint: str) -> Path:
    if from_systemd := os.environ.get("STATE_DIRECTORY"):
        return Path(from_systemd.partition(":")[0])
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state", "duebell-runner", endpoint)


class StateFolder(ExitStack):
    """One runner's alone, until it is closed. Raises FileError."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path = path.absolute()
        try:
            self.path.mkdir(0o700, parents=True, exist_ok=True)
            if self.path.stat().st_mode & stat.S_IWOTH:
                raise self._refusal("any user may change this folder")
            if (lock := _try_lock(self.path / "runner.lock")) is None:
                raise self._refusal("another runner is using this folder")
            self.enter_context(lock)
            self.records = Records(self.path / "records.db")
        except (OSError, sqlite3.Error) as error:
            self.close()
            raise self._refusal(f"the runner's records cannot be kept here ({error})") from None
        self.callback(self.records.close)

    def lock_run(self, id: str) -> IO[bytes] | None:
        """None while the run's supervisor lives."""
        return _try_lock(self._lock_file(id))

    def remove_lock(self, id: str) -> None:
        self._lock_file(id).unlink(missing_ok=True)

    def _lock_file(self, id: str) -> Path:
        return self.path / f"{quote(id, safe='')}.lock"

    def _refusal(self, cause: str) -> FileError:
        return FileError([Problem(str(self.path), None, f"{cause}. Mend that, or give another --state-dir.")])


def _try_lock(path: Path) -> IO[bytes] | None:
    """It is held until every process that has the file open has closed it, or died."""
    file = os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "rb", buffering=0)
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return None
    return file
