"""A schedule's times with its spread applied: which have come, and which is still to come."""

from hashlib import blake2b

import msgspec

from duebell.definition.stored import read_settings
from duebell.rules.schedules.schedule import Schedule
from duebell.timing.instants import SECOND, Instant
from duebell.timing.timetable import Time, Timetable
from duebell.timing.zones import Tzdata


def spread_offset(schedule_id: str, spread_seconds: int) -> int:
    """A hash, so that every node and every restart agrees."""
    digest = blake2b(schedule_id.encode(), digest_size=8).digest()
    return int.from_bytes(digest) % (spread_seconds + 1) * SECOND


def ran_ahead(schedule: Schedule) -> list[tuple[Instant, Instant]]:
    """The first and last instant of each span that started before the clock went back, earliest first."""
    return msgspec.json.decode(schedule.ran_ahead, type=list[tuple[int, int]]) if schedule.ran_ahead else []


class Plan:
    __slots__ = ("_ends_at", "_offset", "_ran_ahead", "_timetable")

    def __init__(self, schedule: Schedule, tzdata: Tzdata) -> None:
        settings = read_settings(schedule.settings)
        # The end is applied here, not in the timetable, so that the last time has a gap to spread in.
        self._timetable = Timetable(
            schedule.recurrence, tzdata, anchor=schedule.anchor, starts_at=settings.starts_at
        )
        self._ends_at = settings.ends_at
        self._ran_ahead = ran_ahead(schedule)
        self._offset = spread_offset(schedule.id, settings.spread_seconds) if settings.spread_seconds else 0

    def after(self, instant: Instant) -> Time | None:
        time = self._timetable.first_after(instant)
        for first, last in self._ran_ahead:
            if time and first <= time.at <= last:
                time = self._timetable.first_after(last)
        return None if time and self._ends_at is not None and time.at > self._ends_at else time

    def matching(self, instant: Instant) -> Time | None:
        time = self.after(instant - 1)
        return time if time and time.at == instant else None

    def due_at(self, time: Time) -> Instant:
        if not self._offset:
            return time.at
        following = self._timetable.first_after(time.at)
        return time.at + (self._offset % (following.at - time.at) if following else self._offset)

    def last_come(self, now: Instant) -> Time | None:
        time = self._last_until(now)
        return self._last_until(time.at - 1) if time and self.due_at(time) > now else time

    def first_to_come(self, now: Instant) -> Time | None:
        spreading = self._last_until(now) if self._offset else None
        return spreading if spreading and self.due_at(spreading) > now else self.after(now)

    def _last_until(self, instant: Instant) -> Time | None:
        time = self._timetable.last_until(instant if self._ends_at is None else min(instant, self._ends_at))
        for first, last in reversed(self._ran_ahead):
            if time and first <= time.at <= last:
                time = self._timetable.last_until(first - 1)
        return time
