"""`duebell forecast`: the calls to come in a project."""

import math
from typing import TYPE_CHECKING, Annotated

import typer

from duebell.cli import flags
from duebell.cli.connection import connected
from duebell.cli.flags import duration_flag
from duebell.cli.terminal.output import Json, counted, note, print_json, print_table, progress, say
from duebell.cli.terminal.wording import duration_text, time_text

if TYPE_CHECKING:
    from duebell.client import Client
    from duebell.client.forecast import EndpointForecast, ForecastAnswer

_BAR_WIDTH = 40
_MOST_BARS = 48
_MOST_HOURS = 7 * 24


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
