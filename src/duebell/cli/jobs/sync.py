"""`duebell sync`: make the server match an app's decorated jobs."""

from typing import TYPE_CHECKING, Annotated

import typer

from duebell.cli.connection import connected
from duebell.cli.jobs.loading import Target, load_jobs
from duebell.cli.terminal.failures import ExitCode
from duebell.cli.terminal.output import Json, counted, note, print_json, say

if TYPE_CHECKING:
    from duebell.client import Client
    from duebell.client.jobs.sync import SyncResult

_MARKS = {"create": ("+", "green"), "update": ("~", "yellow"), "cancel": ("-", "red")}


def _sync(
    client: "Client",
    target: Target,
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="Where the app serves its jobs.")
    ] = None,
    pull: Annotated[bool, typer.Option("--pull", help="`duebell work` runs the jobs.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would change.")] = False,
    exit_code: Annotated[bool, typer.Option("--exit-code", help="Exit with 6 if anything differs.")] = False,
    as_json: Json = False,
) -> None:
    """Make the server match an app's decorated jobs."""
    result = load_jobs(target, client).sync(url, pull=pull, dry_run=dry_run)
    if as_json:
        print_json(result)
    else:
        print_sync(result, dry_run)
    if exit_code and result.changes:
        raise typer.Exit(ExitCode.DIFFERENT)


sync = connected(_sync, server_flag="--server")


def print_sync(result: "SyncResult", dry_run: bool = False) -> None:
    for change in result.changes:
        mark, colour = _MARKS[change.action]
        say(f"{mark} {change.subject}", colour)
        for line in change.differences:
            say(f"    {line}")
    if result.changes:
        say(f"{'Would make' if dry_run else 'Made'} {counted(len(result.changes), 'change')}.")
    else:
        say("The server matches the code.")
    for warning in result.warnings:
        note(f"Warning: {warning}")
