"""`duebell schedules`: the group, and the commands that only read."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from duebell.cli import flags
from duebell.cli.connection import connected
from duebell.cli.schedules import controls
from duebell.cli.schedules.definitions import define
from duebell.cli.terminal import listings
from duebell.cli.terminal.output import Json, json_text, print_fields, print_json, print_table, say
from duebell.cli.terminal.wording import (
    CLOCK_CHANGES,
    clock_text,
    duration_text,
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
        "schedule, status, timing, next run",
        lambda each: (name_of(each), each.status, timing_text(each), next_run_text(each)),
        as_json,
    )


@schedules_app.command()
@connected
def show(
    client: "Client",
    ref: Annotated[str, typer.Argument(metavar="SCHEDULE", help="Its key or id.")],
    as_json: Json = False,
) -> None:
    """Show a schedule and all its settings."""
    answer = client.schedules.read(ref.strip())
    if as_json:
        return print_json(answer)
    schedule, occurrence = answer.schedule, answer.occurrence
    zone = schedule.recurrence.time_zone
    return print_fields(
        {
            "Key": schedule.key,
            "Id": f"{schedule.id} (revision {schedule.revision})",
            "Description": schedule.description,
            "Status": schedule.status,
            "Timing": timing_text(schedule),
            "Next run": next_run_text(schedule),
            "Occurrence": occurrence and f"{occurrence.id}, {state_text(occurrence)}",
            "Endpoint": _endpoint_text(client, schedule.endpoint),
            **_settings(schedule),
            "Labels": pairs_text(schedule.labels),
            "Data": json_text(schedule.data) if "data" in (schedule.definition or {}) else None,
            "Changed": time_text(schedule.updated_at, zone),
            "Zone data": schedule.tzdata_version,
        }
    )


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
    ref: Annotated[str, typer.Argument(metavar="SCHEDULE", help="Its key or id.")],
    count: Annotated[int, typer.Option("--count", "-n", min=1, max=1000, metavar="N", help="How many.")] = 5,
    as_json: Json = False,
) -> None:
    """List a schedule's next runs."""
    answer = client.schedules.upcoming(ref.strip(), count=count)
    warn(answer.warnings)
    if as_json:
        return print_json(answer)
    say(answer.description)
    rows = [
        (clock_text(datetime.fromisoformat(run.local)), CLOCK_CHANGES.get(run.note)) for run in answer.times
    ]
    return print_table(("local time", "note"), rows, if_empty="No run is planned.")


schedules_app.command("create", help="Create a schedule.")(define)
schedules_app.command("replace", help="Give a key a whole new definition, or create it.")(define)
schedules_app.command("update", help="Change some settings, and keep the rest.")(define)
schedules_app.command("pause", help="Pause schedules, by name or by filter.")(controls.control)
schedules_app.command("resume", help="Resume schedules, by name or by filter.")(controls.control)
schedules_app.command("cancel", help="Cancel schedules, by name or by filter.")(controls.control)
schedules_app.command()(controls.trigger)
schedules_app.command()(controls.delete)
