"""`duebell schedules create`, `replace` and `update`, which take the same flags."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from duebell.cli import flags
from duebell.cli.connection import connected
from duebell.cli.schedules.definition_flags import typed_definition, with_definition_flags
from duebell.cli.terminal.failures import ExitCode, fail
from duebell.cli.terminal.output import Json, print_json, say
from duebell.cli.terminal.wording import name_of, next_run_text, time_text, timing_text, warn
from duebell.definition.field import KINDS

if TYPE_CHECKING:
    from duebell.client import Client
    from duebell.client.answers import CreateAnswer, ReplaceAnswer

_RUNS_IN_A_DRY_RUN = 3


@connected
@with_definition_flags
def define(
    client: "Client",
    context: typer.Context,
    key: Annotated[
        str | None, typer.Argument(metavar="KEY", help="Your name for it. Optional in create.")
    ] = None,
    to: Annotated[str | None, typer.Option(metavar="TARGET", help="The URL to call, or an endpoint.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the result, and change nothing.")] = False,
    version: flags.Version = None,
    as_json: Json = False,
    **typed: Any,
) -> None:
    action, key = context.info_name, key and key.strip()
    given = typed_definition(typed)
    kinds = len(given.keys() & KINDS)
    if kinds > 1 or (kinds == 0 and action != "update"):
        fail("Say when to run with exactly one of --cron, --every, --at and --in.", code=ExitCode.USAGE)
    if to is not None:
        is_url = "/" in to  # which no name has
        given |= {"url": to} if is_url else {"endpoint": flags.endpoint_id(client, to)}
    elif action != "update":
        fail("Say where to call with --to URL. (--url names the Duebell server.)", code=ExitCode.USAGE)
    if action == "update" and "paused" in given:
        fail("--paused counts only at creation. Use `duebell schedules pause`.", code=ExitCode.USAGE)
    if version is not None:
        if action != "replace":
            fail("--version goes with replace, cancel and delete.", code=ExitCode.USAGE)
        given["version"] = version
    if dry_run:
        given |= {"dry_run": True, "upcoming": _RUNS_IN_A_DRY_RUN}
    if action == "create":
        return _report("created", client.schedules.create(key=key, **given), dry_run, as_json)
    if not key:
        fail(f"Name the schedule: duebell schedules {action} KEY.", code=ExitCode.USAGE)
    answer = (client.schedules.update if action == "update" else client.schedules.replace)(key, **given)
    is_update = (action, answer.result) == ("update", "replaced")
    return _report("updated" if is_update else answer.result, answer, dry_run, as_json)


def _report(result: str, answer: "CreateAnswer | ReplaceAnswer", dry_run: bool, as_json: bool) -> None:
    warn(answer.warnings)
    if as_json:
        print_json(answer)
        return
    schedule = answer.schedule
    if schedule is None:
        say("Unchanged: the key has no schedule, and this version does not make one.")
        return
    if dry_run:
        runs = ", ".join(str(time_text(run.at, schedule.recurrence.time_zone)) for run in answer.upcoming)
        say(f"Dry run: {schedule.key or 'the schedule'} would be {result}: {timing_text(schedule)}")
        condition = ", once resumed" if runs and schedule.status != "active" else ""
        say(f"Next runs{condition}: {runs or 'none'}")
        return
    say(f"{result.capitalize()} {name_of(schedule)}: {timing_text(schedule)}")
    is_due = answer.occurrence is not None and answer.occurrence.state in ("due", "dispatching")
    otherwise = "now" if is_due else f"none planned ({schedule.status})"
    say(f"Next run: {next_run_text(schedule) or otherwise}")
    if answer.secret:
        say(f"Signing secret of the new endpoint, shown only now: {answer.secret}")
