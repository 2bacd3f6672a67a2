"""`duebell calendars`. Its `import` is with the commands that read files."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from duebell.cli import flags
from duebell.cli.connection import connected
from duebell.cli.terminal import listings
from duebell.cli.terminal.calendar_changes import change_lines, move_lines, source_text
from duebell.cli.terminal.output import (
    Json,
    note,
    print_fields,
    print_json,
    print_result,
    print_table,
    progress,
    say,
)
from duebell.cli.terminal.wording import time_text, warn

if TYPE_CHECKING:
    from duebell.client import Client
    from duebell.client.calendars import Calendar

calendars_app = typer.Typer(help="Manage business calendars.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(metavar="NAME", help="The calendar's name.", callback=flags.stripped)]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Show what would change and move, and change nothing.")
]


@calendars_app.command("list")
@connected
def list_calendars(
    client: "Client",
    limit: flags.Limit = flags.DEFAULT_LIMIT,
    every_one: flags.All = False,
    as_json: Json = False,
) -> None:
    """List calendars."""
    listings.show(
        listings.fetch(lambda count: client.calendars.list(limit=count), None if every_one else limit),
        "name, weekend, closed, open, holidays",
        lambda each: (each.name, ",".join(each.weekend), len(each.closed), len(each.open), source_text(each)),
        as_json,
    )


@calendars_app.command()
@connected
def show(
    client: "Client",
    name: Name,
    year: Annotated[int | None, typer.Option(metavar="YYYY", help="By default, this one.")] = None,
    as_json: Json = False,
) -> None:
    """Show a calendar, and a year's holidays and listed dates."""
    calendar = client.calendars.read(name)
    if as_json:
        return print_json(calendar)
    print_fields(
        {
            "Name": calendar.name,
            "Weekend": ", ".join(calendar.weekend) or "none",
            "Holidays": source_text(calendar),
            "Changed": time_text(calendar.updated_at),
        }
    )
    year = year or client.clock.read().now.year
    holidays = {each.date: each.name for each in calendar.holidays.dates} if calendar.holidays else {}
    rows = [
        (f"{day:%a %Y-%m-%d}", "open" if day in calendar.open else "closed", holidays.get(day))
        for day in sorted({*holidays, *calendar.closed, *calendar.open})
        if day.year == year
    ]
    say()
    return print_table(("date", "is", "holiday"), rows, if_empty=f"It lists no date in {year}.")


@calendars_app.command()
@connected
def put(
    client: "Client",
    name: Name,
    weekend: Annotated[
        str | None, typer.Option(metavar="DAYS", help='Such as FRI,SAT, or "" for none. By default SAT,SUN.')
    ] = None,
    closed: Annotated[list[str] | None, typer.Option(metavar="DATES", help="Closed too. Repeatable.")] = None,
    open: Annotated[
        list[str] | None, typer.Option(metavar="DATES", help="Open whatever else says. Repeatable.")
    ] = None,
    country: Annotated[str | None, typer.Option(metavar="CODE", help="Its holidays, such as GB.")] = None,
    subdivision: Annotated[
        str | None, typer.Option(metavar="CODE", help="A part of it, such as ENG.")
    ] = None,
    market: Annotated[str | None, typer.Option(metavar="CODE", help="Its holidays, such as NYSE.")] = None,
    dry_run: DryRun = False,
    yes: flags.Yes = False,
    as_json: Json = False,
) -> None:
    """Create a calendar, or replace it whole."""
    flags.refuse_blank(country=country, subdivision=subdivision, market=market)
    source = {"country": country, "subdivision": subdivision, "market": market}
    fields = {
        "weekend": None if weekend is None else flags.listed([weekend]),
        "closed": flags.listed(closed),
        "open": flags.listed(open),
        "holidays": source if any(source.values()) else None,
    }
    review_and_put(client, name, find_calendar(client, name), fields, dry_run, yes, as_json)


@calendars_app.command()
@connected
def refresh(
    client: "Client", name: Name, dry_run: DryRun = False, yes: flags.Yes = False, as_json: Json = False
) -> None:
    """Expand a calendar's holidays anew, from the server's present data."""
    stored = client.calendars.read(name)
    review_and_put(client, name, stored, stored.fields(), dry_run, yes, as_json)


@calendars_app.command()
@connected
def delete(client: "Client", name: Name, yes: flags.Yes = False, as_json: Json = False) -> None:
    """Delete a calendar that nothing uses."""
    flags.confirm(f"Delete the calendar {name}?", yes)
    print_result(client.calendars.delete(name), f"Deleted {name}.", as_json)


def find_calendar(client: "Client", name: str) -> "Calendar | None":
    from duebell.client import DuebellError

    try:
        return client.calendars.read(name)
    except DuebellError as error:
        if error.code != "not_found":
            raise
        return None


def review_and_put(
    client: "Client",
    name: str,
    stored: "Calendar | None",
    fields: dict[str, Any],
    dry_run: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """A change to a stored calendar moves runs, so it is shown and confirmed first."""
    with progress("Comparing"):
        answer = client.calendars.put(name, **fields, dry_run=True)
    for line in (*change_lines(stored, answer.calendar), *move_lines(answer.moves, answer.move_count or 0)):
        (note if as_json else say)(line)
    warn(answer.warnings)
    if dry_run:
        print_result(answer, f"Dry run: {name} would be {answer.result}.", as_json)
        return
    if answer.result == "replaced":
        flags.confirm(f"Change {name}, and replan the schedules that use it?", yes)
    with progress("Replanning"):
        done = client.calendars.put(name, **fields)
    warn(each for each in done.warnings if each not in answer.warnings)
    print_result(done, f"{done.result.capitalize()} {name}.", as_json)
