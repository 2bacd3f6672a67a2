"""`duebell tzdata`: try a release before it is used, and watch it being applied."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from duebell.cli.connection import connected
from duebell.cli.terminal.failures import fail
from duebell.cli.terminal.output import Json, counted, print_fields, print_json, print_table, progress, say

if TYPE_CHECKING:
    from duebell.cli.server.tzdata_diff import ReleaseDiff
    from duebell.client import Client
    from duebell.client.tzdata import ScheduleName

tzdata_app = typer.Typer(help="Review and check time zone data upgrades.", no_args_is_help=True)

_STATES = {
    "applied": "applied: every schedule follows the release in force",
    "recomputing": "recomputing: the schedules below are still to be checked",
    "overtaken": "overtaken: this node plans nothing until it is restarted with the release in force",
}


@tzdata_app.command()
@connected
def status(client: "Client", as_json: Json = False) -> None:
    """Show the release in force, and whether every schedule follows it yet."""
    from duebell.timing.zones import release_order  # not at the top, which keeps --help fast

    answer = client.tzdata.status()
    if as_json:
        print_json(answer)
        return
    print_fields(
        {
            "In force": answer.in_force,
            "This node": answer.node,
            "Pinned": answer.pinned,
            "State": _STATES[answer.state],
            "Disabled": counted(answer.disabled, "schedule"),
        }
    )
    if release_order(answer.node) < release_order(answer.pinned):
        say(f"--tzdata keeps this node on a release older than the pinned {answer.pinned}.", "yellow")
    if answer.pending:
        say()
        print_table(
            ["zone", "schedules"], ([each.time_zone, f"{each.schedules:,}"] for each in answer.pending)
        )


@tzdata_app.command()
@connected
def diff(
    client: "Client",
    directory: Annotated[
        Path, typer.Argument(metavar="DIR", help="A folder filled by: pip install --target DIR tzdata")
    ],
    as_json: Json = False,
) -> None:
    """Show what the release in DIR would do to the server's schedules. Changes nothing."""
    from duebell.cli.server.tzdata_diff import compare  # not at the top, which keeps --help fast
    from duebell.timing.errors import TzdataError
    from duebell.timing.zones import Tzdata

    try:
        candidate = Tzdata.load(directory)
        with progress("Comparing") as count_done:
            found = compare(client, candidate, count_done)
    except TzdataError as error:
        fail(error)
    if as_json:
        print_json(found)
    else:
        _print_diff(found)


def _print_diff(found: "ReleaseDiff") -> None:
    say(f"From tzdata {found.in_force} to {found.candidate}. This is a dry run.")
    if found.is_downgrade:
        say(f"{found.candidate} is older, so starting with it needs --allow-tzdata-downgrade.", "yellow")
    if found.candidate == found.in_force:
        say("That release is already in force. To fetch another, give pip an empty folder.", "yellow")
    if not found.zones:
        say("No zone in use has other rules, so no schedule would change.")
        return
    say()
    counts = (
        (
            zone.time_zone,
            zone.schedules,
            zone.move_now,
            zone.move_within_year,
            zone.move_if_resumed,
            zone.disabled,
        )
        for zone in found.zones
    )
    print_table(
        ["zone", "schedules", "move now", "within a year", "if resumed", "disabled"],
        ([name, *(f"{number:,}" for number in numbers)] for name, *numbers in counts),
    )
    moves = [
        [
            zone.time_zone,
            _name(move.schedule),
            move.cron or "once",
            move.local_time.removesuffix(":00").replace("T", " "),
            *(f"{instant:%Y-%m-%d %H:%M}" for instant in (move.old, move.new)),
        ]
        for zone in found.zones
        for move in zone.examples
    ]
    losses = [
        [zone.time_zone, _name(loss.schedule), loss.detail]
        for zone in found.zones
        for loss in zone.disabled_examples
    ]
    for headings, rows in (
        (["zone", "example", "timing", "local time", "old (utc)", "new (utc)"], moves),
        (["zone", "example", "would be disabled because"], losses),
    ):
        if rows:
            say()
            print_table(headings, rows)


def _name(schedule: "ScheduleName") -> str:
    name = schedule.key or schedule.id
    return name if schedule.project == "default" else f"{name} in {schedule.project}"
