"""What is to come: `duebell next` for one expression, and `duebell forecast` for a whole project."""

import math
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from duebell.cli import flags
from duebell.cli.connection import connected
from duebell.cli.flags import duration_flag
from duebell.cli.output import Json, counted, note, print_json, print_table, progress, say
from duebell.cli.wording import CLOCK_CHANGES, clock_text, duration_text, now, time_text, tzdata

if TYPE_CHECKING:
    from duebell.client import Client
    from duebell.client.forecast import EndpointForecast, ForecastAnswer
    from duebell.timing.preview import PreviewTime

_BAR_WIDTH = 40
_MOST_BARS = 48
_MOST_HOURS = 7 * 24


def next_runs(
    expression: Annotated[list[str], typer.Argument(metavar="EXPRESSION", help="Cron's fields, in quotes.")],
    time_zone: flags.TimeZone = None,
    count: Annotated[int, typer.Option("--count", "-n", min=1, max=1000, metavar="N", help="How many.")] = 5,
    after: Annotated[str | None, typer.Option(metavar="TIME", help="Start here, not now.")] = None,
    as_json: Json = False,
) -> None:
    """Explain a cron expression and list its next runs.

    This needs no server.
    """
    from duebell.timing.advice import timing_warnings
    from duebell.timing.describe import describe
    from duebell.timing.errors import TimingError
    from duebell.timing.instants import format_instant
    from duebell.timing.preview import preview
    from duebell.timing.recurrence import read_recurrence
    from duebell.timing.timetable import Timetable

    try:
        zone = tzdata().spelling("UTC" if time_zone is None else time_zone)
        start = now() if after is None else _read_start(after, zone)
        recurrence = read_recurrence(cron=" ".join(expression), time_zone=zone, now=start, tzdata=tzdata())
    except TimingError as error:
        flag = {"timeZone": "--time-zone", "after": "--after"}.get(error.field, "EXPRESSION")
        unquoted = flag == "EXPRESSION" and len(expression) > 1
        hint = " Put it in quotes, or the shell turns * into file names." if unquoted else ""
        raise typer.BadParameter(error.detail + hint, param_hint=flag) from None
    times = preview(Timetable(recurrence, tzdata(), anchor=start), start, count)
    warnings = timing_warnings(recurrence, start, tzdata())
    if as_json:
        print_json(
            {
                "description": describe(recurrence),
                "times": [each._asdict() | {"at": format_instant(each.at)} for each in times],
                "warnings": [each._asdict() for each in warnings],
            }
        )
        return
    say(describe(recurrence))
    print_table(("local time", "instant", "note"), _run_rows(times), if_empty="It has no more runs.")
    for warning in warnings:
        note(f"Warning: {warning.detail}")


def _read_start(text: str, zone: str) -> int:
    """A date or time without an offset is local to the zone."""
    from duebell.timing.instants import parse_date_time, require_in_range

    is_date = len(text.strip()) == len("2027-03-27") and text.count("-") == 2
    local, offset = parse_date_time(f"{text.strip()} 00:00" if is_date else text, "after")
    require_in_range(local, "after")
    return require_in_range(tzdata().resolve(zone, local) if offset is None else local - offset, "after")


def _run_rows(times: list["PreviewTime"]) -> list[tuple[str, str, str]]:
    from duebell.timing.instants import format_instant

    rows: list[tuple[str, str, str]] = []
    before = None
    for each in times:
        local = datetime.fromisoformat(each.local)
        changed = before is not None and local.utcoffset() != before.utcoffset() and not rows[-1][2]
        remark = CLOCK_CHANGES[each.note] or ("clocks have changed since the run before" if changed else "")
        rows.append((clock_text(local), format_instant(each.at).replace(".000", ""), remark))
        before = local
    return rows


@connected
def forecast(
    client: "Client",
    span: Annotated[int | None, duration_flag("--for", "How far to look: 1d, or up to 7d.")] = None,
    bucket: Annotated[int | None, duration_flag("--bucket", "The length of a bar, such as 15m.")] = None,
    endpoint: flags.EndpointFilter = None,
    limit: Annotated[int, typer.Option(min=1, max=100, metavar="N", help="How many endpoints.")] = 20,
    as_json: Json = False,
) -> None:
    """Show the calls to come, and where they will queue."""
    hours = 24 if span is None else math.ceil(span / 3600)
    if not 1 <= hours <= _MOST_HOURS:
        raise typer.BadParameter("give from 1h to 7d.", param_hint="--for")
    bucket = 1800 * math.ceil(hours * 2 / _MOST_BARS) if bucket is None else bucket
    endpoint_id = flags.optional_endpoint_id(client, endpoint)
    with progress("Forecasting"):
        answer = client.forecast.read(hours=hours, bucket=bucket, endpoint=endpoint_id, limit=limit)
    if as_json:
        print_json(answer)
    else:
        _show_forecast(answer)


def _show_forecast(answer: "ForecastAnswer") -> None:
    say(f"{counted(answer.calls, 'call')} from {time_text(answer.since)} to {time_text(answer.until)}")
    if answer.peak is None:
        return
    scale = _BAR_WIDTH / answer.peak.calls
    say(f"Each bar is {duration_text(answer.bucket_seconds)}.")
    say()
    print_table(
        ("from", "calls", ""),
        (
            (time_text(each.at), f"{each.calls:,}", "#" * math.ceil(each.calls * scale))
            for each in answer.buckets
        ),
    )
    say()
    print_table(
        ("endpoint", "calls", "backlog", "peak", "peak at", "drains in"), map(_endpoint_row, answer.endpoints)
    )
    if unlisted := answer.endpoint_count - len(answer.endpoints):
        note(f"{counted(unlisted, 'more endpoint')} not shown. Raise --limit, or give --endpoint.")
    for each in answer.endpoints:
        for warning in each.warnings:
            note(f"Warning: {each.name or each.endpoint}: {warning.detail}")


def _endpoint_row(each: "EndpointForecast") -> tuple[object, ...]:
    counts = (f"{count:,}" for count in (each.calls, each.backlog, each.peak.calls))
    return (
        each.name or each.endpoint,
        *counts,
        time_text(each.peak.at),
        duration_text(each.peak.drain_seconds),
    )
