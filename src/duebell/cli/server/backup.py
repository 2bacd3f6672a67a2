"""`duebell backup`. It asks the server, since no second process may open the live SQLite file."""

import os
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from duebell.cli.connection import connected
from duebell.cli.terminal.failures import ExitCode, fail
from duebell.cli.terminal.output import progress, say

if TYPE_CHECKING:
    from duebell.client import Client

_SQLITE_HEADER = b"SQLite format 3\0"


@connected
def backup(client: "Client", file: Annotated[Path, typer.Argument(metavar="FILE", dir_okay=False)]) -> None:
    """Save a consistent copy of a running SQLite server's data. An older copy is replaced only on success."""
    file = file.expanduser().resolve()
    if Path(f"{file}-wal").exists():
        fail(f"{file} is a database in use. Choose another file for the backup.")
    if file.exists() and not file.is_file():
        fail(f"{file} is not an ordinary file. Choose another file for the backup.")
    try:
        # Readable by its owner alone, since it holds signing secrets.
        with tempfile.TemporaryDirectory(prefix=".duebell-backup-", dir=file.parent) as folder:
            partial = Path(folder, file.name)
            partial.touch(mode=0o600)
            with partial.open("r+b") as copy, progress("Backing up"):
                client.backups.download(copy)
                copy.seek(0)
                if copy.read(len(_SQLITE_HEADER)) != _SQLITE_HEADER:
                    fail("The answer was not a database. Check the URL.", code=ExitCode.UNAVAILABLE)
                os.fsync(copy.fileno())
            partial.replace(file)
    except OSError as error:
        fail(f"Cannot write {file}: {error.strerror}.")
    say(f"Saved {file} ({file.stat().st_size / 1e6:,.1f} MB). It holds signing secrets, so keep it private.")
