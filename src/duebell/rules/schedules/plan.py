"""A schedule's times with its spread applied: which have come, and which is still to come."""

from hashlib import blake2b

import msgspec

from duebell.definition.stored import read_settings
from duebell.rules.calendars import calendar_rule, cycle_of
from duebell.rules.context import Context
from duebell.rules.schedules.schedule import Schedule
from duebell.timing.instants import SECOND, Instant, LocalTime
from duebell.timing.timetable import Time, Timetable


def spread_offset(schedule_id: str, spread_seconds: int) -> int:
    """A hash, so that every node and every restart agrees."""
    digest = blake2b(schedule_id.encode(), digest_size=8).digest()
    return int.from_bytes(digest) % (spread_seconds + 1) * SECOND


def ran_ahead(schedule: Schedule) -> list[tuple[Instant, Instant]]:
    """The first and last instant of each span that started before the clock went back, earliest first."""
    return msgspec.json.decode(schedule.ran_ahead, type=list[tuple[int, int]]) if schedule.ran_ahead else []


def timetable_of(schedule: Schedule, context: Context, after_match: LocalTime | None = None) -> Timetable:
    """With no end. Raises TimingError."""
    settings = read_settings(schedule.settings)
    stored = context.calendar(schedule.project_id, settings.calendar) if settings.calendar else None
    return Timetable(
        schedule.recurrence,
        context.tzdata,
        anchor=schedule.anchor,
        starts_at=settings.starts_at,
        cycle=cycle_of(settings),
        calendar=calendar_rule(settings, stored),
        after_match=after_match,
    )


def match_of(time: Time) -> int:
    """What names a time however zone rules and calendars move it."""
    return time.match or time.local or time.at


class Plan:
    __slots__ = ("_ends_at", "_offset", "_ran_ahead", "_schedule", "timetable")

    def __init__(self, schedule: Schedule, context: Context) -> None:
        settings = read_settings(schedule.settings)
        self._schedule = schedule
        # The end is applied here, not in the timetable, so that the last time has a gap to spread in.
        self.timetable = timetable_of(schedule, context, schedule.started_match if schedule.cron else None)
        self._ends_at = None if schedule.kind == "at" else settings.last_instant
        self._ran_ahead = ran_ahead(schedule)
        self._offset = spread_offset(schedule.id, settings.spread_seconds) if settings.spread_seconds else 0

    def after(self, instant: Instant) -> Time | None:
        time = self.timetable.first_after(instant)
        for first, last in self._ran_ahead:
            if time and first <= time.at <= last:
                time = self.timetable.first_after(last)
        return None if time and self._ends_at is not None and time.at > self._ends_at else time

    def time_of(self, match: int) -> Time | None:
        """The opposite of `match_of`."""
        if self._schedule.kind == "cron":
            time = self.timetable.time_of(match)
            return time and self.matching(time.at)
        time = self.after(-1) if self._schedule.kind == "at" else self.matching(match)
        return time if time and match_of(time) == match else None

    def matching(self, instant: Instant) -> Time | None:
        time = self.after(instant - 1)
        return time if time and time.at == instant else None

    def due_at(self, time: Time) -> Instant:
        if not self._offset:
            return time.at
        following = self.timetable.first_after(time.at)
        return time.at + (self._offset % (following.at - time.at) if following else self._offset)

    def last_come(self, now: Instant) -> Time | None:
        time = self._last_until(now)
        return self._last_until(time.at - 1) if time and self.due_at(time) > now else time

    def first_to_come(self, now: Instant) -> Time | None:
        spreading = self._last_until(now) if self._offset else None
        return spreading if spreading and self.due_at(spreading) > now else self.after(now)

    def _last_until(self, instant: Instant) -> Time | None:
        time = self.timetable.last_until(instant if self._ends_at is None else min(instant, self._ends_at))
        for first, last in reversed(self._ran_ahead):
            if time and first <= time.at <= last:
                time = self.timetable.last_until(first - 1)
        return time
