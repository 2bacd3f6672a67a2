"""`duebell explain`."""

from typing import TYPE_CHECKING, Annotated

import typer

from duebell.cli import flags
from duebell.cli.connection import connected
from duebell.cli.terminal.output import Json, print_fields, print_json, say
from duebell.cli.terminal.wording import actor_text, state_text, time_text, zone_of

if TYPE_CHECKING:
    from duebell.client import Client


@connected
def explain(
    client: "Client",
    ref: flags.ScheduleRef,
    time: Annotated[
        list[str], typer.Argument(metavar="TIME", help="An instant, or a local time in the schedule's zone.")
    ],
    as_json: Json = False,
) -> None:
    """Say why a schedule did or did not run at a time."""
    zone = zone_of(client.schedules.read(ref).schedule)
    answer = client.schedules.explain(ref, flags.moment(client, " ".join(time), "TIME", ago=True, zone=zone))
    if as_json:
        return print_json(answer)
    occurrence, event = answer.occurrence, answer.event
    by = f", by {actor_text(event.actor)}" if event and event.actor else ""
    say(answer.detail)
    return print_fields(
        {
            "Time": time_text(answer.planned_for, zone),
            "Code": answer.code,
            "Occurrence": occurrence and f"{occurrence.id}, {state_text(occurrence)}",
            "Event": event and f"{event.type}, {time_text(event.created_at, zone)}{by}",
        }
    )
