"""`duebell schedules`: the group, and the commands that only read."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from duebell.cli import flags
from duebell.cli.connection import connected
from duebell.cli.schedules import controls, single_times
from duebell.cli.schedules.definitions import define
from duebell.cli.terminal import listings
from duebell.cli.terminal.output import Json, json_text, print_fields, print_json, print_table, say
from duebell.cli.terminal.wording import (
    CLOCK_CHANGES,
    actor_text,
    clock_text,
    duration_text,
    last_run_text,
    name_of,
    next_run_text,
    pairs_text,
    state_text,
    time_text,
    timing_text,
    warn,
)
from duebell.definition.fields import SETTINGS

if TYPE_CHECKING:
    from duebell.client import Client, Schedule
    from duebell.client.answers import UpcomingRun

schedules_app = typer.Typer(help="Create, inspect and control schedules.", no_args_is_help=True)


@schedules_app.command("list")
@connected
def list_schedules(
    client: "Client",
    status: Annotated[
        list[str] | None, typer.Option(help="active, paused, cancelled, completed or disabled_invalid.")
    ] = None,
    kind: Annotated[list[str] | None, typer.Option(help="at, every or cron.")] = None,
    label: flags.LabelFilter = None,
    endpoint: flags.EndpointFilter = None,
    key_prefix: flags.KeyPrefix = None,
    limit: flags.Limit = flags.DEFAULT_LIMIT,
    every_one: flags.All = False,
    as_json: Json = False,
) -> None:
    """List schedules, newest first."""
    found = listings.fetch(
        lambda count: client.schedules.list(
            status=cast(Any, status),  # the server reads choices in any case, and names them if one is wrong
            kind=cast(Any, kind),
            labels=flags.labels(label),
            endpoint=flags.optional_endpoint_id(client, endpoint),
            key_prefix=key_prefix,
            limit=count,
        ),
        None if every_one else limit,
    )
    listings.show(
        found,
        "schedule, status, timing, next run, last run",
        lambda each: (
            name_of(each),
            each.status,
            timing_text(each),
            next_run_text(each),
            last_run_text(each),
        ),
        as_json,
    )


@schedules_app.command()
@connected
def show(
    client: "Client",
    ref: flags.ScheduleRef,
    as_json: Json = False,
) -> None:
    """Show a schedule and all its settings."""
    answer = client.schedules.read(ref)
    if as_json:
        return print_json(answer)
    schedule, occurrence = answer.schedule, answer.occurrence
    zone = schedule.recurrence.time_zone
    return print_fields(
        {
            "Key": schedule.key,
            "Id": f"{schedule.id} (revision {schedule.revision})",
            "Description": schedule.description,
            "Status": _status_text(schedule),
            "Timing": timing_text(schedule),
            "Next run": next_run_text(schedule),
            "Skips": ", ".join(str(time_text(each, zone)) for each in schedule.skips),
            "Last run": last_run_text(schedule),
            "Occurrence": occurrence and f"{occurrence.id}, {state_text(occurrence)}",
            "Endpoint": _endpoint_text(client, schedule.endpoint),
            **_settings(schedule),
            "Labels": pairs_text(schedule.labels),
            "Data": json_text(schedule.data) if "data" in (schedule.definition or {}) else None,
            "Version": schedule.version,
            "Changed": time_text(schedule.updated_at, zone),
            "Zone data": schedule.tzdata_version,
        }
    )


def _status_text(schedule: "Schedule") -> str:
    zone, stop = schedule.recurrence.time_zone, schedule.stopped
    parts = (
        schedule.status,
        stop and f"since {time_text(stop.at, zone)}",
        schedule.paused_until and f"until {time_text(schedule.paused_until, zone)}",
        stop and stop.actor and f"by {actor_text(stop.actor)}",
    )
    return ", ".join(str(each) for each in parts if each)


def _endpoint_text(client: "Client", id: str) -> str:
    """Only its id, if it has been deleted or the key may not read endpoints."""
    from duebell.client import DuebellError

    try:
        endpoint = client.endpoints.read(id)
    except DuebellError as error:
        if error.code not in ("not_found", "forbidden"):
            raise
        return id
    return f"{endpoint.name or id} ({endpoint.url})"


def _settings(schedule: "Schedule") -> dict[str, object]:
    shown: dict[str, object] = {}
    for field in SETTINGS.values():
        if field.section == "calendar" and schedule.calendar.name is None:
            continue
        value = getattr(getattr(schedule, field.section) if field.section else schedule, field.python_name)
        if field.type == "seconds":
            value = duration_text(value) if value or field.default else None
        shown[field.label] = (
            time_text(value, schedule.recurrence.time_zone) if field.type == "instant" else value
        )
    return shown


@schedules_app.command()
@connected
def upcoming(
    client: "Client",
    ref: flags.ScheduleRef,
    count: Annotated[int, typer.Option("--count", "-n", min=1, max=1000, metavar="N", help="How many.")] = 5,
    as_json: Json = False,
) -> None:
    """List a schedule's next runs."""
    answer = client.schedules.upcoming(ref, count=count)
    warn(answer.warnings)
    if as_json:
        return print_json(answer)
    say(answer.description)
    notes = [(run.at, run.local, _run_note(run)) for run in answer.times]
    notes += [(each.at, each.local, f"does not run: {each.holiday or 'closed'}") for each in answer.dropped]
    rows = [(clock_text(datetime.fromisoformat(local)), text) for _, local, text in sorted(notes)]
    return print_table(("local time", "note"), rows, if_empty="No run is planned.")


def _run_note(run: "UpcomingRun") -> str:
    moved = run.moved_from and f"moved from {datetime.fromisoformat(run.moved_from):%a %Y-%m-%d}"
    return "; ".join(filter(None, (moved, run.holiday, CLOCK_CHANGES.get(run.note))))


schedules_app.command("create", help="Create a schedule.")(define)
schedules_app.command("replace", help="Give a key a whole new definition, or create it.")(define)
schedules_app.command("update", help="Change some settings, and keep the rest.")(define)
schedules_app.command()(controls.pause)
schedules_app.command()(controls.resume)
schedules_app.command("cancel", help="Cancel schedules, by name or by filter.")(controls.cancel_or_delete)
schedules_app.command("delete", help="Cancel schedules and erase their history.")(controls.cancel_or_delete)
schedules_app.command()(single_times.trigger)
schedules_app.command("skip", help="Leave out one run to come.")(single_times.skip_or_unskip)
schedules_app.command("unskip", help="Take a skip back.")(single_times.skip_or_unskip)
schedules_app.command()(single_times.backfill)
