"""`duebell schedules create`, `replace` and `update`, which take the same flags."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from duebell.cli import flags
from duebell.cli.connection import connected
from duebell.cli.flags import duration_flag
from duebell.cli.terminal.failures import ExitCode, fail, file_errors
from duebell.cli.terminal.output import Json, print_json, say
from duebell.cli.terminal.wording import name_of, next_run_text, timing_text, warn

if TYPE_CHECKING:
    from duebell.client import Client
    from duebell.client.answers import CreateAnswer, ReplaceAnswer

_KINDS = {"at", "delaySeconds", "everySeconds", "cron"}


@connected
def define(
    client: "Client",
    context: typer.Context,
    key: Annotated[
        str | None, typer.Argument(metavar="KEY", help="Your name for it. Optional in create.")
    ] = None,
    cron: Annotated[str | None, typer.Option(metavar="EXPRESSION", help="Repeat at these times.")] = None,
    every: Annotated[int | None, duration_flag("--every", "Repeat at this interval, such as 90m.")] = None,
    at: Annotated[str | None, typer.Option(metavar="TIME", help="Run once, at this time.")] = None,
    delay: Annotated[int | None, duration_flag("--in", "Run once, this long from now.")] = None,
    time_zone: flags.TimeZone = None,
    to: Annotated[str | None, typer.Option(metavar="TARGET", help="The URL to call, or an endpoint.")] = None,
    data: Annotated[
        str | None, typer.Option(metavar="JSON", help="What to send. @FILE reads a file.")
    ] = None,
    label: Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="Repeatable.")] = None,
    description: flags.Description = None,
    paused: Annotated[bool, typer.Option("--paused", help="Create it paused.")] = False,
    starts_at: Annotated[str | None, typer.Option(metavar="INSTANT", help="No run before this.")] = None,
    ends_at: Annotated[str | None, typer.Option(metavar="INSTANT", help="No run after this.")] = None,
    max_occurrences: Annotated[int | None, typer.Option(metavar="N", help="End after this many.")] = None,
    spread: Annotated[int | None, duration_flag("--spread", "Delay each run by up to this.")] = None,
    lateness: Annotated[str | None, typer.Option(metavar="POLICY", help="skipAhead or catchUp.")] = None,
    max_staleness: Annotated[int | None, duration_flag("--max-staleness", "Start at most this late.")] = None,
    method: Annotated[str | None, typer.Option(help="POST, PUT, PATCH, GET or DELETE.")] = None,
    body: Annotated[str | None, typer.Option(metavar="MODE", help="envelope, or data alone.")] = None,
    max_duration: Annotated[int | None, duration_flag("--max-duration", "The limit for one call.")] = None,
    on_overlap: Annotated[str | None, typer.Option(metavar="POLICY", help="skip, queue or allow.")] = None,
    max_attempts: Annotated[int | None, typer.Option(metavar="N", help="1 means at most once.")] = None,
    initial_delay: Annotated[int | None, duration_flag("--initial-delay", "Before the first retry.")] = None,
    max_delay: Annotated[int | None, duration_flag("--max-delay", "The most between retries.")] = None,
    max_age: Annotated[int | None, duration_flag("--max-age", "No retry later than this.")] = None,
    on_ambiguous: Annotated[str | None, typer.Option(metavar="POLICY", help="retry or stop.")] = None,
    as_json: Json = False,
) -> None:
    from duebell.client.wire import present

    action, key = context.info_name, key and key.strip()
    sections = {
        "lateness": present(policy=lateness, max_staleness=max_staleness),
        "delivery": present(method=method, body=body, max_duration=max_duration, on_overlap=on_overlap),
        "retry": present(max_attempts=max_attempts, initial_delay=initial_delay, max_delay=max_delay)
        | present(max_age=max_age, on_ambiguous=on_ambiguous),
    }
    given: dict[str, Any] = (
        present(cron=cron, every=every, at=at, delay=delay, time_zone=time_zone, spread=spread)
        | present(starts_at=starts_at, ends_at=ends_at, max_occurrences=max_occurrences)
        | present(description=description, labels=flags.labels(label), paused=paused or None)
        | {name: section for name, section in sections.items() if section}
        | ({} if data is None else {"data": _read_data(data)})
    )
    kinds = len(_KINDS & given.keys())
    if kinds > 1 or (kinds == 0 and action != "update"):
        fail("Say when to run with exactly one of --cron, --every, --at and --in.", code=ExitCode.USAGE)
    if to is not None:
        is_url = "/" in to  # which no name has
        given |= {"url": to} if is_url else {"endpoint": flags.endpoint_id(client, to)}
    elif action != "update":
        fail("Say where to call with --to URL. (--url names the Duebell server.)", code=ExitCode.USAGE)
    if action == "create":
        return _report("created", client.schedules.create(key=key, **given), as_json)
    if not key:
        fail(f"Name the schedule: duebell schedules {action} KEY.", code=ExitCode.USAGE)
    answer = _update(client, key, given) if action == "update" else client.schedules.replace(key, **given)
    is_update = (action, answer.result) == ("update", "replaced")
    return _report("updated" if is_update else answer.result, answer, as_json)


def _read_data(typed: str) -> object:
    import msgspec

    from duebell.exact_numbers import exact_number
    from duebell.files.format.source import read_source

    with file_errors():
        text = read_source(typed[1:]).text if typed.startswith("@") else typed
    try:
        return msgspec.json.Decoder(float_hook=exact_number).decode(text)
    except (ValueError, ArithmeticError, RecursionError) as error:
        fix = """Write it like '{"user": 42}', with text in double quotes."""
        raise typer.BadParameter(f"{error}. {fix}", param_hint="--data") from None


def _update(client: "Client", ref: str, given: dict[str, Any]) -> "ReplaceAnswer":
    """A setting that is at its default follows a change of kind, as it would in a new schedule."""
    from duebell.files.applying.definitions import stored_fields, without_defaults

    if "paused" in given:
        fail("--paused counts only at creation. Use `duebell schedules pause`.", code=ExitCode.USAGE)
    schedule = client.schedules.read(ref).schedule
    kept: dict[str, Any] = without_defaults(stored_fields(schedule)) | {"endpoint": schedule.endpoint}
    dropped = {"endpoint"} if "url" in given else set()
    if kind := _KINDS & given.keys():
        dropped |= _KINDS | ({"timeZone"} if _ignores_zone(given) else set())
        dropped |= {"startsAt", "endsAt", "maxOccurrences"} if kind & {"at", "delaySeconds"} else set()
    fields: dict[str, Any] = {name: value for name, value in kept.items() if name not in dropped} | given
    for name in given.keys() & {"labels", "lateness", "delivery", "retry"}:
        fields[name] = kept.get(name, {}) | given[name]
    return client.schedules.replace(ref, if_match=schedule.etag, **fields)


def _ignores_zone(given: dict[str, Any]) -> bool:
    from duebell.timing.errors import TimingError
    from duebell.timing.instants import parse_date_time

    try:
        return parse_date_time(given["at"], "at")[1] is not None if "at" in given else "cron" not in given
    except TimingError as error:
        raise typer.BadParameter(error.detail, param_hint="--at") from None


def _report(result: str, answer: "CreateAnswer | ReplaceAnswer", as_json: bool) -> None:
    warn(answer.warnings)
    if as_json:
        print_json(answer)
        return
    schedule = answer.schedule
    say(f"{result.capitalize()} {name_of(schedule)}: {timing_text(schedule)}")
    is_due = answer.occurrence is not None and answer.occurrence.state in ("due", "dispatching")
    otherwise = "now" if is_due else f"none planned ({schedule.status})"
    say(f"Next run: {next_run_text(schedule) or otherwise}")
    if answer.secret:
        say(f"Signing secret of the new endpoint, shown only now: {answer.secret}")
