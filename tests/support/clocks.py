"""Step the wall clock of chosen processes with libfaketime. Their monotonic clocks stay real."""

import tempfile
from pathlib import Path
from typing import Self


def faketime_library() -> Path | None:
    return next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)


class SteppedClock:
    """Start a process with `env` among its variables, and it follows `set_offset` from then on.

    libfaketime 0.9.10 makes `time.sleep` fail in such a process. Of the server, only a long forecast uses it.
    """

    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="duebell-clock-")
        self._file = Path(self._folder.name, "offset")
        self._file.parent.chmod(0o755)  # PostgreSQL runs as another user
        self.env = {
            "LD_PRELOAD": str(faketime_library()),
            "FAKETIME_TIMESTAMP_FILE": str(self._file),
            "FAKETIME_NO_CACHE": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            "NO_FAKE_STAT": "1",
        }
        self.set_offset(0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._folder.cleanup()

    def set_offset(self, seconds: float) -> None:
        """From the true time: negative is behind it."""
        draft = self._file.with_suffix(".new")
        draft.write_text(f"{seconds:+.3f}\n")
        draft.chmod(0o644)
        draft.replace(self._file)  # so that no reader sees half of it
