"""Times and timings as people read them."""

import os
import time
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, timezone
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from duebell.cli.terminal.failures import fail
from duebell.cli.terminal.output import json_text, note

if TYPE_CHECKING:
    from duebell.client import Occurrence, Schedule
    from duebell.client.models import Actor, Advice
    from duebell.timing.zones import Tzdata

CLOCK_CHANGES = {
    "gap": "clocks go forward: its time is skipped, so it runs at the jump",
    "repeated": "clocks go back: its time comes twice, and it runs on the first",
    None: "",
}
_LONGEST_VALUE = 200
_UNITS = (("d", 86_400), ("h", 3600), ("m", 60), ("s", 1))


@cache
def tzdata() -> "Tzdata":
    """The pinned release, or the one in DUEBELL_TZDATA, as for `duebell serve`."""
    from duebell.timing.errors import TzdataError
    from duebell.timing.zones import Tzdata

    folder = os.environ.get("DUEBELL_TZDATA")
    try:
        return Tzdata.load(Path(folder) if folder else None)
    except TzdataError as error:
        fail(error)


def now() -> int:
    """This machine's time as an instant, for the commands that need no server."""
    return time.time_ns() // 1_000_000


def time_text(moment: datetime | None, zone: str | None = None) -> str | None:
    """The offset is always shown, so the text is exact even if the server has other zone data."""
    from duebell.timing.clock_changes import offset_at
    from duebell.timing.instants import from_datetime

    if moment is None:
        return None
    if zone is None or zone == "UTC" or not tzdata().has_zone(zone):
        return clock_text(moment.astimezone(UTC)).replace("+00:00", "UTC")
    offset = offset_at(tzdata().zone(zone), from_datetime(moment))
    return clock_text(moment.astimezone(timezone(timedelta(milliseconds=offset))))


def clock_text(local: datetime) -> str:
    offset = local.isoformat(timespec="seconds")[19:]
    return f"{local:%a %Y-%m-%d %H:%M:%S}".removesuffix(":00") + f" {offset}"


def duration_text(seconds: int | None) -> str | None:
    if seconds is None:
        return None
    parts = []
    for unit, length in _UNITS:
        count, seconds = divmod(seconds, length)
        if count:
            parts.append(f"{count}{unit}")
    return "".join(parts) or "0s"


def timing_text(schedule: "Schedule") -> str:
    recurrence = schedule.recurrence
    if recurrence.cron:
        return f"{' '.join(recurrence.cron.split())} ({recurrence.time_zone})"
    if recurrence.every_seconds:
        return f"every {duration_text(recurrence.every_seconds)}"
    return f"once, {time_text(recurrence.at, recurrence.time_zone)}"


def name_of(schedule: "Schedule") -> str:
    return schedule.key or schedule.id


def zone_of(schedule: "Schedule") -> str:
    """In which its times are shown, and so are read."""
    return schedule.recurrence.time_zone or "UTC"


def next_run_text(schedule: "Schedule") -> str | None:
    return time_text(schedule.next_run_at, schedule.recurrence.time_zone)


def state_text(occurrence: "Occurrence") -> str:
    causes = ", ".join(
        filter(None, (occurrence.reason, occurrence.held_by and f"held by {occurrence.held_by}"))
    )
    return f"{occurrence.state} ({causes})" if causes else occurrence.state


def last_run_text(schedule: "Schedule") -> str | None:
    last = schedule.last_run
    return f"{time_text(last.planned_for, zone_of(schedule))}, {last.state}" if last else None


def actor_text(actor: "Actor | None") -> str | None:
    if actor is None:
        return None
    name = actor.name or actor.id
    return f"{name} ({actor.type})" if name else actor.type


def value_text(value: object) -> str:
    text = "(none)" if value is None else json_text(value)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."


def pairs_text(pairs: dict[str, str], separator: str = "=") -> str:
    return ", ".join(f"{name}{separator}{value}" for name, value in pairs.items())


def warn(warnings: Iterable["Advice"]) -> None:
    for warning in warnings:
        note(f"Warning: {warning.detail}")
