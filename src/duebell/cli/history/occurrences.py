"""`duebell occurrences`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from duebell.cli import flags
from duebell.cli.connection import connected
from duebell.cli.history.filters import typed_filters, with_filters
from duebell.cli.history.in_bulk import act_on_matches
from duebell.cli.history.lookups import schedule_lookup
from duebell.cli.terminal import listings
from duebell.cli.terminal.failures import ExitCode, fail
from duebell.cli.terminal.output import Json, print_fields, print_json, print_result, print_table, say
from duebell.cli.terminal.wording import state_text, time_text

if TYPE_CHECKING:
    from duebell.client import Attempt, Client, Occurrence

occurrences_app = typer.Typer(help="See what became of each run, and run it again.", no_args_is_help=True)


@occurrences_app.command("list")
@connected
@with_filters
def list_occurrences(
    client: "Client",
    overdue: Annotated[bool, typer.Option("--overdue", help="Only those that should have started.")] = False,
    limit: flags.Limit = flags.DEFAULT_LIMIT,
    every_one: flags.All = False,
    as_json: Json = False,
    **typed: Any,
) -> None:
    """List occurrences, newest first."""
    filters = typed_filters(client, typed) | {"overdue": overdue}
    show_matches(client, filters, None if every_one else limit, as_json)


def show_matches(client: "Client", filters: dict[str, Any], limit: int | None, as_json: bool) -> None:
    found = listings.fetch(lambda count: client.occurrences.list(**filters, limit=count), limit)
    describe = schedule_lookup(client)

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
    name, zone = schedule_lookup(client)(occurrence.schedule)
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
            "Times missed": occurrence.missed_count,
            "Owed": "yes" if occurrence.owed else None,
            "Dismissed": time_text(occurrence.dismissed_at, zone),
            "Replay of": occurrence.replay_of,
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
@with_filters
def replay(
    client: "Client",
    id: Annotated[str | None, typer.Argument(metavar="[ID]")] = None,
    dry_run: flags.DryRun = False,
    yes: flags.Yes = False,
    as_json: Json = False,
    **typed: Any,
) -> None:
    """Run one occurrence again, or the failed ones that match."""
    filters = typed_filters(client, typed)
    if bool(id) == bool(filters) or (id and dry_run):
        fail("Either give one id, or a filter such as --schedule, --state or --since.", code=ExitCode.USAGE)
    if id:
        replayed = client.occurrences.replay(id.strip())
        print_result(replayed, f"Replayed {id} as {replayed.id}.", as_json)
    else:
        act_on_matches(client, "replay", typed, filters, dry_run=dry_run, yes=yes, as_json=as_json)


def _attempt_row(attempt: "Attempt", zone: str | None) -> tuple[object, ...]:
    said = " ".join((attempt.message or "").split())[-200:] or " ".join(attempt.response_body.split())[:200]
    detail = said or attempt.error_detail or attempt.error
    started, took = time_text(attempt.started_at, zone), f"{attempt.duration_ms:,} ms"
    return attempt.number, started, took, attempt.outcome, attempt.response_status, detail
