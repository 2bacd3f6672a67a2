"""`duebell schedules trigger`, `skip`, `unskip` and `backfill`, which leave a schedule's timing alone."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from duebell.cli import flags
from duebell.cli.connection import connected
from duebell.cli.schedules.definition_flags import read_json
from duebell.cli.terminal.output import Json, counted, print_json, print_result, say
from duebell.cli.terminal.wording import next_run_text, time_text, zone_of

if TYPE_CHECKING:
    from duebell.client import Client

_TIME = "An instant, or a local time in the schedule's zone."


@connected
def trigger(
    client: "Client",
    ref: flags.ScheduleRef,
    planned_for: Annotated[
        str | None, typer.Option(metavar="TIME", help=f"The time that this run stands for. {_TIME}")
    ] = None,
    data: Annotated[
        str | None, typer.Option(metavar="JSON", help="For this run alone. @FILE reads a file.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Run a schedule now, leaving its plan alone."""
    given: dict[str, Any] = {} if data is None else {"data": read_json(data, "--data")}
    if planned_for is not None:
        zone = zone_of(client.schedules.read(ref).schedule)
        given["planned_for"] = flags.moment(client, planned_for, "--planned-for", ago=True, zone=zone)
    answer = client.schedules.trigger(ref, **given)
    print_result(answer, f"Triggered {ref} as {answer.occurrence and answer.occurrence.id}.", as_json)


@connected
def skip_or_unskip(
    client: "Client",
    context: typer.Context,
    ref: flags.ScheduleRef,
    planned_for: Annotated[
        str | None, typer.Option(metavar="TIME", help=f"{_TIME} By default, the next.")
    ] = None,
    as_json: Json = False,
) -> None:
    before = client.schedules.read(ref).schedule
    zone, is_skip = zone_of(before), context.info_name == "skip"
    at = (
        None
        if planned_for is None
        else flags.moment(client, planned_for, "--planned-for", ago=False, zone=zone)
    )
    answer = (client.schedules.skip if is_skip else client.schedules.unskip)(ref, planned_for=at)
    if as_json:
        print_json(answer)
        return
    old, new = set(before.skips), set(answer.schedule.skips)
    if changed := new - old if is_skip else old - new:
        say(f"{ref} will {'skip' if is_skip else 'no longer skip'} {time_text(max(changed), zone)}.")
    else:
        say(f"{ref} is as it was.")
    say(f"Next run: {next_run_text(answer.schedule) or 'none planned'}")


@connected
def backfill(
    client: "Client",
    ref: flags.ScheduleRef,
    since: Annotated[
        str, typer.Option(metavar="TIME", help="From this instant, local time or date, or this long ago.")
    ],
    until: Annotated[
        str,
        typer.Option(metavar="TIME", help="Up to and including this. By default, now.", show_default=False),
    ] = "0s",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list the times.")] = False,
    yes: flags.Yes = False,
    as_json: Json = False,
) -> None:
    """Run the past times of a period that have not succeeded, oldest first."""
    zone = zone_of(client.schedules.read(ref).schedule)
    moment = partial(flags.moment, client, ago=True, zone=zone)
    first, last = moment(since, "--since", date_at="00:00"), moment(until, "--until", date_at="23:59:59")
    fill = partial(client.schedules.backfill, ref)
    # The rest of today is still to come, and the server takes only the past.
    answer = fill(since=first, until=min(last, client.clock.read().now), dry_run=dry_run or not yes)
    if answer.dry_run and answer.times and not dry_run:
        first, last = min(answer.times), max(answer.times)
        period = f"from {time_text(first, zone)} to {time_text(last, zone)}"
        flags.confirm(f"Run {ref} for {counted(answer.count, 'time')}, {period}?", yes)
        answer = fill(since=first, until=last)
    if dry_run and not as_json:
        for time in answer.times:
            say(str(time_text(time, zone)))
    done = "Would backfill" if dry_run else "Backfilling"
    print_result(answer, f"{done} {counted(answer.count, 'time')}.", as_json)
