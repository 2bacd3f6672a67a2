"""`duebell events`."""

from typing import TYPE_CHECKING, Annotated

import typer

from duebell.cli import flags
from duebell.cli.connection import connected
from duebell.cli.history.lookups import schedule_id, schedule_lookup
from duebell.cli.terminal import listings
from duebell.cli.terminal.output import Json, json_text
from duebell.cli.terminal.wording import actor_text, time_text, value_text

if TYPE_CHECKING:
    from duebell.client import Client, Event

events_app = typer.Typer(help="See what was changed, and by whom.", no_args_is_help=True)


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
    wanted = schedule_id(client, schedule)
    found = listings.fetch(
        lambda count: client.events.list(type=type, schedule=wanted, limit=count),
        None if every_one else limit,
    )
    describe = schedule_lookup(client)

    def row(event: "Event") -> tuple[object, ...]:
        name, zone = describe(event.schedule) if event.schedule else (None, None)
        return time_text(event.created_at, zone), event.type, name, actor_text(event.actor), _details(event)

    listings.show(found, "time, type, schedule, actor, data", row, as_json)


def _details(event: "Event") -> str:
    rest = {name: value for name, value in event.data.items() if name != "changes"}
    changes = [
        f"{each['pointer'][1:]}: {value_text(each['before'])} -> {value_text(each['after'])}"
        for each in event.data.get("changes", ())
    ]
    return "; ".join(([json_text(rest)] if rest else []) + changes)
