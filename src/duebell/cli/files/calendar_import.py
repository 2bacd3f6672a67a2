"""`duebell calendars import`."""

from typing import TYPE_CHECKING, Annotated

import typer

from duebell.cli import flags
from duebell.cli.calendars import DryRun, Name, find_calendar, review_and_put
from duebell.cli.connection import connected
from duebell.cli.terminal.failures import fail, file_errors
from duebell.cli.terminal.output import Json
from duebell.distribution import is_light

if TYPE_CHECKING:
    from duebell.client import Client


@connected
def import_dates(
    client: "Client",
    name: Name,
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="An .ics or CSV file, or - for standard input.")
    ],
    replace: Annotated[
        bool, typer.Option("--replace", help="Drop the closed dates that the file does not list.")
    ] = False,
    dry_run: DryRun = False,
    yes: flags.Yes = False,
    as_json: Json = False,
) -> None:
    """Add a file's dates to a calendar's closed dates, creating it if need be."""
    if is_light():
        fail("`duebell calendars import` is not in duebell-client. Install the package duebell.")
    from duebell.files.calendar_files import read_dates
    from duebell.files.format.source import read_source

    with file_errors():
        dates = read_dates(read_source(file))
    stored = find_calendar(client, name)
    kept = stored.closed if stored and not replace else []
    fields = (stored.fields() if stored else {}) | {"closed": sorted({*kept, *dates})}
    review_and_put(client, name, stored, fields, dry_run, yes, as_json)
