"""`duebell schedules pause`, `resume`, `cancel` and `delete`."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from duebell.cli import flags
from duebell.cli.connection import connected
from duebell.cli.terminal.failures import ExitCode, exit_code_for, fail
from duebell.cli.terminal.output import Json, counted, note, print_json, print_result, progress, say
from duebell.cli.terminal.wording import next_run_text, time_text, warn, zone_of

if TYPE_CHECKING:
    from duebell.client import Client
    from duebell.client.answers import BatchResult

_DONE = {"pause": "Paused", "resume": "Resumed", "cancel": "Cancelled", "delete": "Deleted"}


Refs = Annotated[list[str] | None, typer.Argument(metavar="[SCHEDULE]...", help="Keys or ids.")]
Until = Annotated[
    str | None,
    typer.Option(
        metavar="TIME", help="Resume at this instant, after this long, or at one schedule's local time."
    ),
]
_with_choice = flags.adding(
    label=flags.LabelFilter, endpoint=flags.EndpointFilter, key_prefix=flags.KeyPrefix
)


@connected
@_with_choice
def pause(
    client: "Client",
    refs: Refs = None,
    until: Until = None,
    dry_run: flags.DryRun = False,
    yes: flags.Yes = False,
    as_json: Json = False,
    **typed: Any,
) -> None:
    """Pause schedules, by name or by filter."""
    options = {}
    if until is not None:
        zone = zone_of(client.schedules.read(refs[0].strip()).schedule) if refs and len(refs) == 1 else None
        options["until"] = flags.moment(client, until, "--until", ago=False, zone=zone, date_at="00:00")
    _control(client, "pause", refs, typed, dry_run, yes, as_json, **options)


@connected
@_with_choice
def resume(
    client: "Client",
    refs: Refs = None,
    dry_run: flags.DryRun = False,
    yes: flags.Yes = False,
    as_json: Json = False,
    **typed: Any,
) -> None:
    """Resume schedules, by name or by filter."""
    _control(client, "resume", refs, typed, dry_run, yes, as_json)


@connected
@_with_choice
def cancel_or_delete(
    client: "Client",
    context: typer.Context,
    refs: Refs = None,
    version: flags.Version = None,
    dry_run: flags.DryRun = False,
    yes: flags.Yes = False,
    as_json: Json = False,
    **typed: Any,
) -> None:
    if version is not None and len(refs or ()) != 1:
        fail("--version belongs to one key. Name one schedule.", code=ExitCode.USAGE)
    options = {} if version is None else {"version": version}
    _control(client, str(context.info_name), refs, typed, dry_run, yes, as_json, **options)


def _control(
    client: "Client",
    action: str,
    refs: list[str] | None,
    typed: dict[str, Any],
    dry_run: bool,
    yes: bool,
    as_json: bool,
    **options: Any,
) -> None:
    flags.refuse_blank(endpoint=typed["endpoint"], key_prefix=typed["key_prefix"])
    if bool(refs) == any(typed.values()):
        fail("Either name schedules, or filter by --label, --endpoint or --key-prefix.", code=ExitCode.USAGE)
    if refs and dry_run:
        fail("--dry-run goes with a filter. Remove it, or the schedules' names.", code=ExitCode.USAGE)
    erases = ", with all history" if action == "delete" else ""
    if refs:
        if erases:
            flags.confirm(
                f"Delete {refs[0] if len(refs) == 1 else counted(len(refs), 'schedule')}{erases}?", yes
            )
        _change_each(client, action, refs, as_json, options)
        return
    bulk = partial(
        client.schedules.bulk,
        cast(Any, action),
        labels=flags.labels(typed["label"]),
        endpoint=flags.optional_endpoint_id(client, typed["endpoint"]),
        key_prefix=typed["key_prefix"],
        **options,
    )
    with progress("Counting" if dry_run or not yes else "Working"):
        answer = bulk(dry_run=dry_run or not yes)
    if answer.dry_run and answer.count and not dry_run:
        flags.confirm(f"{action.capitalize()} {counted(answer.count, 'schedule')}{erases}?", yes)
        with progress("Working"):
            answer = bulk()
    done = f"Would {action}" if dry_run else _DONE[action]
    print_result(answer, f"{done} {counted(answer.count, 'schedule')}.", as_json)
    _note_in_flight(answer.in_flight)


def _change_each(
    client: "Client", action: str, refs: list[str], as_json: bool, options: dict[str, Any]
) -> None:
    """One that is refused does not stop the others, but decides the exit code."""
    from duebell.client import Change

    changes = [getattr(Change, action)(ref.strip(), **options) for ref in refs]
    with progress("Changing", len(refs)) as advance:
        results = client.schedules.batch(changes, on_results=lambda part: advance(len(part)))
    if as_json:
        print_json(results)
    for ref, result in zip(refs, results, strict=True):
        if result.problem:
            note(f"{ref}: {result.problem.detail}")
        elif not as_json:
            say(_outcome(action, ref, result))
        warn(result.warnings)
        _note_in_flight(result.in_flight)
    if codes := [result.problem.code for result in results if result.problem]:
        fail(code=exit_code_for(codes[0]))


def _outcome(action: str, ref: str, result: "BatchResult") -> str:
    if result.result == "unchanged":
        return f"Unchanged {ref}."
    schedule = result.schedule
    until = schedule and time_text(schedule.paused_until, zone_of(schedule))
    next_run = schedule and next_run_text(schedule)
    return f"{_DONE[action]} {ref}{f' until {until}' if until else ''}." + (
        f" Next run: {next_run}" if next_run else ""
    )


def _note_in_flight(ids: list[str]) -> None:
    if ids:
        shown = ", ".join(ids[:5]) + (", ..." if ids[5:] else "")
        note(f"{counted(len(ids), 'call')} had already started, and cannot be recalled: {shown}")
