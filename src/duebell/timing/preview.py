"""The coming times of a timetable, as a person in its zone would see them."""

from datetime import timedelta, timezone
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

from duebell.timing.clock_changes import instants_showing, offset_at
from duebell.timing.instants import SECOND, Instant, LocalTime, format_local, to_datetime
from duebell.timing.recurrence import Cron, LocalAt
from duebell.timing.timetable import Time, Timetable


class PreviewTime(NamedTuple):
    """`local` is what clocks really show at that instant, with their offset."""

    at: Instant
    local: str
    note: Literal["gap", "repeated"] | None


def preview(timetable: Timetable, after: Instant, count: int) -> list[PreviewTime]:
    """Up to `count` times strictly after an instant."""
    recurrence = timetable.recurrence
    zone = timetable.tzdata.zone(recurrence.time_zone) if isinstance(recurrence, Cron | LocalAt) else None
    times: list[PreviewTime] = []
    while len(times) < count and (time := timetable.first_after(after)):
        times.append(_show(time, zone))
        after = time.at
    return times


def _show(time: Time, zone: ZoneInfo | None) -> PreviewTime:
    if zone is None or time.local is None:
        return PreviewTime(time.at, f"{format_local(time.at)}+00:00", None)
    clocks = to_datetime(time.at).astimezone(timezone(timedelta(milliseconds=offset_at(zone, time.at))))
    local = clocks.isoformat(timespec="milliseconds" if time.at % SECOND else "seconds")
    return PreviewTime(time.at, local, _note(zone, time.local))


def _note(zone: ZoneInfo, local: LocalTime) -> Literal["gap", "repeated"] | None:
    passes = len(instants_showing(zone, local))
    if passes == 1:
        return None
    return "repeated" if passes else "gap"
