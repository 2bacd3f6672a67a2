"""`duebell schedules pause`, `resume`, `cancel`, `trigger` and `delete`."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from duebell.cli import flags
from duebell.cli.connection import connected
from duebell.cli.terminal.failures import ExitCode, exit_code_for, fail
from duebell.cli.terminal.output import Json, counted, note, print_json, print_result, progress, say
from duebell.cli.terminal.wording import next_run_text

if TYPE_CHECKING:
    from duebell.client import Client

_DONE = {"pause": "Paused", "resume": "Resumed", "cancel": "Cancelled", "delete": "Deleted"}


@connected
def control(
    client: "Client",
    context: typer.Context,
    refs: Annotated[list[str] | None, typer.Argument(metavar="[SCHEDULE]...", help="Keys or ids.")] = None,
    label: flags.LabelFilter = None,
    endpoint: flags.EndpointFilter = None,
    key_prefix: flags.KeyPrefix = None,
    dry_run: flags.DryRun = False,
    yes: flags.Yes = False,
    as_json: Json = False,
) -> None:
    action = str(context.info_name)
    flags.refuse_blank(endpoint=endpoint, key_prefix=key_prefix)
    if bool(refs) == bool(label or endpoint or key_prefix):
        fail("Either name schedules, or filter by --label, --endpoint or --key-prefix.", code=ExitCode.USAGE)
    if refs and dry_run:
        fail("--dry-run goes with a filter. Remove it, or the schedules' names.", code=ExitCode.USAGE)
    if refs:
        _change_each(client, action, refs, as_json)
        return
    bulk = partial(
        client.schedules.bulk,
        cast(Any, action),
        labels=flags.labels(label),
        endpoint=flags.optional_endpoint_id(client, endpoint),
        key_prefix=key_prefix,
    )
    answer = flags.in_bulk(bulk, action.capitalize(), "schedule", dry_run, yes)
    done = f"Would {action}" if dry_run else _DONE[action]
    print_result(answer, f"{done} {counted(answer.count, 'schedule')}.", as_json)
    _note_in_flight(answer.in_flight)


@connected
def trigger(
    client: "Client",
    ref: Annotated[str, typer.Argument(metavar="SCHEDULE", help="Its key or id.")],
    as_json: Json = False,
) -> None:
    """Run a schedule now, leaving its plan alone."""
    answer = client.schedules.trigger(ref.strip())
    print_result(answer, f"Triggered {ref} as {answer.occurrence and answer.occurrence.id}.", as_json)


@connected
def delete(
    client: "Client",
    refs: Annotated[list[str], typer.Argument(metavar="SCHEDULE...", help="Keys or ids.")],
    yes: flags.Yes = False,
    as_json: Json = False,
) -> None:
    """Cancel schedules and erase their history."""
    flags.confirm(
        f"Delete {refs[0] if len(refs) == 1 else counted(len(refs), 'schedule')}, with all history?", yes
    )
    _change_each(client, "delete", refs, as_json)


def _change_each(client: "Client", action: str, refs: list[str], as_json: bool) -> None:
    """One that is refused does not stop the others, but decides the exit code."""
    from duebell.client import Change

    changes = [getattr(Change, action)(ref.strip()) for ref in refs]
    with progress("Changing", len(refs)) as advance:
        results = client.schedules.batch(changes, on_results=lambda part: advance(len(part)))
    if as_json:
        print_json(results)
    for ref, result in zip(refs, results, strict=True):
        if result.problem:
            note(f"{ref}: {result.problem.detail}")
        elif not as_json:
            next_run = result.schedule and next_run_text(result.schedule)
            say(f"{_DONE[action]} {ref}." + (f" Next run: {next_run}" if next_run else ""))
        _note_in_flight(result.in_flight)
    if codes := [result.problem.code for result in results if result.problem]:
        fail(code=exit_code_for(codes[0]))


def _note_in_flight(ids: list[str]) -> None:
    if ids:
        shown = ", ".join(ids[:5]) + (", ..." if ids[5:] else "")
        note(f"{counted(len(ids), 'call')} had already started, and cannot be recalled: {shown}")
