"""`duebell restore`, which works on the database itself, and `duebell release`, which asks the server."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from duebell.cli.connection import connected
from duebell.cli.server.maintenance import HELD_CALLS, exit_if_refused
from duebell.cli.server.serve import DatabaseUrl, DataDir
from duebell.cli.terminal.failures import ExitCode, fail
from duebell.cli.terminal.output import Json, print_result, progress, say
from duebell.server.options import Options

if TYPE_CHECKING:
    from duebell.client import Client


def restore(
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="From `duebell backup`.")] = None,
    in_place: Annotated[
        bool,
        typer.Option(
            "--in-place",
            help="Treat the database that is there as restored: a provider's backup, or one that was moved.",
        ),
    ] = False,
    data_dir: DataDir = Options.data_dir,
    database: DatabaseUrl = None,
) -> None:
    """Put a backup in the place of a stopped server's data. It makes no call until `duebell release`."""
    from duebell.server import maintenance  # not at the top, so that other commands start quickly

    if in_place == (file is not None):
        fail("Give either the backup's FILE or --in-place.", code=ExitCode.USAGE)
    options = Options(data_dir=data_dir.expanduser(), database=database)
    kept = None
    with exit_if_refused(), progress("Restoring"):
        if file is None:
            maintenance.restore_in_place(options)
        else:
            kept = maintenance.restore(file, options)
    say(f"Restored {file}." if file else "The database now counts as restored.")
    if kept:
        say(f"The database that was there is kept as {kept}. It holds secrets; delete it when you are done.")
    say(HELD_CALLS)


@connected
def release(client: "Client", as_json: Json = False) -> None:
    """Let a restored database make calls. Stop every server on another copy of it first."""
    answer = client.backups.release()
    said = "Released. Calls start now." if answer.released else "Nothing to release: calls were not held."
    print_result(answer, said, as_json)
