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
    zone = _zone(timetable)
    times: list[PreviewTime] = []
    while len(times) < count and (time := timetable.first_after(after)):
        times.append(_show(time, zone))
        after = time.at
    return times


def local_text(timetable: Timetable, at: Instant) -> str:
    """What clocks in the timetable's zone show at any instant, with their offset."""
    return _clock_reading(at, _zone(timetable))


def _zone(timetable: Timetable) -> ZoneInfo | None:
    recurrence = timetable.recurrence
    return timetable.tzdata.zone(recurrence.time_zone) if isinstance(recurrence, Cron | LocalAt) else None


def _show(time: Time, zone: ZoneInfo | None) -> PreviewTime:
    if zone is None or time.local is None:
        return PreviewTime(time.at, _clock_reading(time.at, None), None)
    return PreviewTime(time.at, _clock_reading(time.at, zone), _note(zone, time.local))


def _clock_reading(at: Instant, zone: ZoneInfo | None) -> str:
    if zone is None:
        return f"{format_local(at)}+00:00"
    clocks = to_datetime(at).astimezone(timezone(timedelta(milliseconds=offset_at(zone, at))))
    return clocks.isoformat(timespec="milliseconds" if at % SECOND else "seconds")


def _note(zone: ZoneInfo, local: LocalTime) -> Literal["gap", "repeated"] | None:
    passes = len(instants_showing(zone, local))
    if passes == 1:
        return None
    return "repeated" if passes else "gap"
