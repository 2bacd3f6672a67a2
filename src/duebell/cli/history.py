"""`duebell occurrences` and `duebell events`."""

from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from duebell.cli import flags
from duebell.cli.connection import connected
from duebell.cli.terminal import listings
from duebell.cli.terminal.failures import ExitCode, fail
from duebell.cli.terminal.output import (
    Json,
    counted,
    json_text,
    print_fields,
    print_json,
    print_result,
    print_table,
    say,
)
from duebell.cli.terminal.wording import name_of, state_text, time_text

if TYPE_CHECKING:
    from duebell.client import Attempt, Client, Event, Occurrence

occurrences_app = typer.Typer(help="See what became of each run, and run it again.", no_args_is_help=True)
events_app = typer.Typer(help="See what happened to schedules and endpoints.", no_args_is_help=True)

States = Annotated[list[str] | None, typer.Option("--state", help="Such as terminal_failed. Repeatable.")]
Since = Annotated[
    str | None, typer.Option(metavar="TIME", help="Planned from this instant, or this long ago.")
]
Until = Annotated[
    str | None, typer.Option(metavar="TIME", help="Planned up to this instant, or this long ago.")
]


@occurrences_app.command("list")
@connected
def list_occurrences(
    client: "Client",
    schedule: flags.ScheduleFilter = None,
    endpoint: flags.EndpointFilter = None,
    state: States = None,
    since: Since = None,
    until: Until = None,
    limit: flags.Limit = flags.DEFAULT_LIMIT,
    every_one: flags.All = False,
    as_json: Json = False,
) -> None:
    """List occurrences, newest first."""
    filters = _filters(client, schedule, endpoint, state, since, until)
    found = listings.fetch(
        lambda count: client.occurrences.list(**filters, limit=count), None if every_one else limit
    )
    describe = _schedule_lookup(client)

    def row(each: "Occurrence") -> tuple[object, ...]:
        name, zone = describe(each.schedule)
        return (
            each.id,
            name,
            time_text(each.planned_for, zone),
            state_text(each),
            each.attempt_count,
            each.origin,
        )

    listings.show(found, "id, schedule, planned for, state, attempts, origin", row, as_json)


@occurrences_app.command()
@connected
def show(client: "Client", id: Annotated[str, typer.Argument(metavar="ID")], as_json: Json = False) -> None:
    """Show an occurrence and its attempts."""
    occurrence = client.occurrences.read(id.strip())
    attempts = list(client.occurrences.attempts(occurrence.id))
    if as_json:
        print_json({"occurrence": occurrence, "attempts": attempts})
        return
    name, zone = _schedule_lookup(client)(occurrence.schedule)
    opened = occurrence.open_attempt
    print_fields(
        {
            "Id": occurrence.id,
            "Schedule": f"{name} (revision {occurrence.revision})",
            "State": state_text(occurrence),
            "Origin": occurrence.origin,
            "Planned for": time_text(occurrence.planned_for, zone),
            "Due": time_text(occurrence.due_at, zone),
            "Next attempt": time_text(occurrence.next_attempt_at, zone),
            "Missed through": time_text(occurrence.missed_through, zone),
            "Settled": time_text(occurrence.settled_at, zone),
            "Replayed as": occurrence.replayed_as,
            "Accepted": opened and time_text(opened.accepted_at, zone),
            "Last heartbeat": opened and time_text(opened.last_heartbeat_at, zone),
            "Must report by": opened and time_text(opened.deadline_at, zone),
            "Message": opened and opened.message,
        }
    )
    if attempts:
        say()
        headings = ("attempt", "started", "took", "outcome", "status", "response or error")
        print_table(headings, (_attempt_row(attempt, zone) for attempt in attempts))


@occurrences_app.command()
@connected
def replay(
    client: "Client",
    id: Annotated[str | None, typer.Argument(metavar="[ID]")] = None,
    schedule: flags.ScheduleFilter = None,
    endpoint: flags.EndpointFilter = None,
    state: States = None,
    since: Since = None,
    until: Until = None,
    dry_run: flags.DryRun = False,
    yes: flags.Yes = False,
    as_json: Json = False,
) -> None:
    """Run one occurrence again, or the failed ones that match."""
    filters = _filters(client, schedule, endpoint, state, since, until)
    if bool(id) == any(filters.values()) or (id and dry_run):
        fail(
            "Either give one id, or filter by --schedule, --endpoint, --state, --since or --until.",
            code=ExitCode.USAGE,
        )
    if id:
        replayed = client.occurrences.replay(id.strip())
        print_result(replayed, f"Replayed {id} as {replayed.id}.", as_json)
        return
    bulk = partial(client.occurrences.bulk_replay, **filters)
    answer = flags.in_bulk(bulk, "Replay", "occurrence", dry_run, yes)
    done = "Would replay" if dry_run else "Replayed"
    print_result(answer, f"{done} {counted(answer.count, 'occurrence')}.", as_json)


@events_app.command("list")
@connected
def list_events(
    client: "Client",
    type: Annotated[list[str] | None, typer.Option(help="Such as endpoint.down. Repeatable.")] = None,
    schedule: flags.ScheduleFilter = None,
    limit: flags.Limit = flags.DEFAULT_LIMIT,
    every_one: flags.All = False,
    as_json: Json = False,
) -> None:
    """List events, newest first."""
    schedule_id = _schedule_id(client, schedule)
    found = listings.fetch(
        lambda count: client.events.list(type=type, schedule=schedule_id, limit=count),
        None if every_one else limit,
    )
    describe = _schedule_lookup(client)

    def row(event: "Event") -> tuple[object, ...]:
        name, zone = describe(event.schedule) if event.schedule else (None, None)
        return (
            time_text(event.created_at, zone),
            event.type,
            name,
            json_text(event.data) if event.data else None,
        )

    listings.show(found, "time, type, schedule, data", row, as_json)


def _filters(
    client: "Client",
    schedule: str | None,
    endpoint: str | None,
    state: list[str] | None,
    since: str | None,
    until: str | None,
) -> dict[str, Any]:
    return {
        "schedule": _schedule_id(client, schedule),
        "endpoint": flags.optional_endpoint_id(client, endpoint),
        "state": state,
        "since": None if since is None else flags.moment(client, since, "--since", ago=True),
        "until": None if until is None else flags.moment(client, until, "--until", ago=True),
    }


def _schedule_id(client: "Client", ref: str | None) -> str | None:
    """Read first, so that a mistyped key is an error and not an empty list."""
    return None if ref is None else client.schedules.read(ref.strip()).schedule.id


def _schedule_lookup(client: "Client") -> Callable[[str], tuple[str, str | None]]:
    """Gives a schedule's name and zone, or its id and no zone once it has been deleted."""
    from duebell.client import DuebellError

    @cache
    def describe(id: str) -> tuple[str, str | None]:
        try:
            schedule = client.schedules.read(id).schedule
        except DuebellError as error:
            if error.code != "not_found":
                raise
            return id, None
        return name_of(schedule), schedule.recurrence.time_zone

    return describe


def _attempt_row(attempt: "Attempt", zone: str | None) -> tuple[object, ...]:
    said = " ".join((attempt.message or "").split())[-200:] or " ".join(attempt.response_body.split())[:200]
    detail = said or attempt.error_detail or attempt.error
    started, took = time_text(attempt.started_at, zone), f"{attempt.duration_ms:,} ms"
    return attempt.number, started, took, attempt.outcome, attempt.response_status, detail
