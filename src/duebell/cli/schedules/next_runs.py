"""`duebell next`: the next runs of one cron expression."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from duebell.cli import flags
from duebell.cli.terminal.output import Json, note, print_json, print_table, say
from duebell.cli.terminal.wording import CLOCK_CHANGES, clock_text, now, tzdata

if TYPE_CHECKING:
    from duebell.timing.preview import PreviewTime


def next_runs(
    expression: Annotated[list[str], typer.Argument(metavar="EXPRESSION", help="Cron's fields, in quotes.")],
    time_zone: flags.TimeZone = None,
    count: Annotated[int, typer.Option("--count", "-n", min=1, max=1000, metavar="N", help="How many.")] = 5,
    after: Annotated[str | None, typer.Option(metavar="TIME", help="Start here, not now.")] = None,
    cron_version: Annotated[
        int, typer.Option(min=1, max=2, metavar="N", help="2 also reads L, W and #.")
    ] = 1,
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
        recurrence = read_recurrence(
            cron=" ".join(expression), cron_version=cron_version, time_zone=zone, now=start, tzdata=tzdata()
        )
    except TimingError as error:
        flag = {"timeZone": "--time-zone", "after": "--after"}.get(error.field, "EXPRESSION")
        unquoted = flag == "EXPRESSION" and len(expression) > 1
        hint = " Put it in quotes, or the shell turns * into file names." if unquoted else ""
        detail = error.detail.replace("cronVersion: 2", "--cron-version 2")
        raise typer.BadParameter(detail + hint, param_hint=flag) from None
    times = preview(Timetable(recurrence, tzdata(), anchor=start), start, count)
    warnings = timing_warnings(recurrence, start, tzdata())
    if as_json:
        print_json(
            {
                "description": describe(recurrence),
                "times": [
                    {"at": format_instant(each.at), "local": each.local, "note": each.note} for each in times
                ],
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
