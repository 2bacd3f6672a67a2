"""The coming times of a timetable, as a person in its zone would see them."""

from datetime import timedelta, timezone
from itertools import islice
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

from duebell.timing.clock_changes import instants_showing, offset_at
from duebell.timing.days import date_of
from duebell.timing.instants import DAY, SECOND, Instant, LocalTime, format_local, to_datetime
from duebell.timing.recurrence import Cron, LocalAt
from duebell.timing.timetable import Time, Timetable


class PreviewTime(NamedTuple):
    """`local` is what clocks really show at that instant, with their offset.

    A run that a calendar moved has the date it was `moved_from`, and the name of any `holiday` on that date.
    """

    at: Instant
    local: str
    note: Literal["gap", "repeated"] | None
    moved_from: str | None = None
    holiday: str | None = None


class DroppedTime(NamedTuple):
    """When a run would have been, had its date been open."""

    at: Instant
    local: str
    holiday: str | None


def preview(timetable: Timetable, after: Instant, count: int) -> list[PreviewTime]:
    """Up to `count` times strictly after an instant."""
    zone = _zone(timetable)
    times: list[PreviewTime] = []
    while len(times) < count and (time := timetable.first_after(after)):
        times.append(_show(timetable, time, zone))
        after = time.at
    return times


def dropped(timetable: Timetable, after: Instant, until: Instant, limit: int) -> list[DroppedTime]:
    """The first match of each date that the calendar skips, after one instant and up to another."""
    zone = _zone(timetable)
    return [
        DroppedTime(at, _clock_reading(at, zone), _holiday(timetable, match))
        for at, match in islice(timetable.dropped_between(after, until), limit)
    ]


def local_text(timetable: Timetable, at: Instant) -> str:
    """What clocks in the timetable's zone show at any instant, with their offset."""
    return _clock_reading(at, _zone(timetable))


def _zone(timetable: Timetable) -> ZoneInfo | None:
    recurrence = timetable.recurrence
    return timetable.tzdata.zone(recurrence.time_zone) if isinstance(recurrence, Cron | LocalAt) else None


def _show(timetable: Timetable, time: Time, zone: ZoneInfo | None) -> PreviewTime:
    if zone is None or time.local is None:
        return PreviewTime(time.at, _clock_reading(time.at, None), None)
    shown = PreviewTime(time.at, _clock_reading(time.at, zone), _note(zone, time.local))
    # A run that is due on its own date anyway has not moved, though other matches may have joined it.
    if time.match is None or time.match == time.local or timetable.time_of(time.local) == time:
        return shown
    return shown._replace(
        moved_from=date_of(time.match // DAY).isoformat(), holiday=_holiday(timetable, time.match)
    )


def _holiday(timetable: Timetable, match: LocalTime) -> str | None:
    rule = timetable.calendar
    return rule.calendar.holiday_on(date_of(match // DAY)) if rule else None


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
