"""`duebell copy-database` and `duebell reset-admin-key`, which work on the database itself."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Annotated

import typer

from duebell.cli.server.serve import DatabaseUrl, DataDir
from duebell.cli.terminal.failures import fail
from duebell.cli.terminal.output import note, progress, say
from duebell.server.options import Options, StartupError

HELD_CALLS = (
    "Whatever changed since this data was last in use is undone: cancelled schedules are back, and revoked "
    "keys and secrets work. No call is made yet. Start the server, make those changes again, and then run: "
    "duebell release"
)


def copy_database(
    origin: Annotated[
        str,
        typer.Argument(metavar="FROM", help="A stopped server's data folder or SQLite file, or a backup."),
    ],
    destination: Annotated[str, typer.Argument(metavar="TO", help="An empty database's postgresql:// URL.")],
) -> None:
    """Move a stopped installation from SQLite to PostgreSQL. It copies all of it, or nothing."""
    from duebell.server import maintenance  # not at the top, so that other commands start quickly

    with exit_if_refused():
        copied = maintenance.copy_database(origin, destination, partial(progress, "Copying rows"))
    say(f"Copied {copied.rows:,} rows, with keys and secrets. Start Duebell with that URL as --database.")
    say(HELD_CALLS if copied.is_restored else "A server now refuses to start on the SQLite file.")


def reset_admin_key(data_dir: DataDir = Options.data_dir, database: DatabaseUrl = None) -> None:
    """Replace the admin key, and print the new one. On SQLite, stop the server first."""
    from duebell.server import maintenance

    options = Options(data_dir=data_dir.expanduser(), database=database)
    with exit_if_refused():
        say(maintenance.reset_admin_key(options))
    note(f"The old admin key no longer works. The new one is in {options.admin_key_file}.")
    if os.environ.get("DUEBELL_ADMIN_KEY"):
        note("DUEBELL_ADMIN_KEY is set, and a server started with it will use that key.")


@contextmanager
def exit_if_refused() -> Iterator[None]:
    try:
        yield
    except StartupError as error:
        fail(error)
