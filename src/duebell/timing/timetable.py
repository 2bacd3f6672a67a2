"""The times of a recurrence, looked up from any instant in either direction."""

from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from duebell.timing.clock_changes import latest_reading, resolve
from duebell.timing.cron import parse_cron
from duebell.timing.errors import TimingError
from duebell.timing.instants import LAST_INSTANT, MINUTE, SECOND, Instant, LocalTime
from duebell.timing.recurrence import At, Cron, Every, LocalAt, Recurrence
from duebell.timing.zones import Tzdata


class Time(NamedTuple):
    """One time to run. `local` is the wall time that asked for it: the earliest, if several did."""

    at: Instant
    local: LocalTime | None


class Timetable:
    """A recurrence within inclusive bounds.

    An interval first comes due one interval after `anchor`, or at `starts_at` if that is given.
    Lookups raise TimingError if the expression is unreadable or the zone is gone.
    """

    __slots__ = ("_anchor", "_earliest", "_latest", "_starts_at", "recurrence", "tzdata")

    def __init__(
        self,
        recurrence: Recurrence,
        tzdata: Tzdata,
        *,
        anchor: Instant,
        starts_at: Instant | None = None,
        ends_at: Instant | None = None,
    ) -> None:
        self.recurrence = recurrence
        self.tzdata = tzdata
        self._anchor = anchor
        self._starts_at = starts_at
        self._earliest = 0 if starts_at is None else max(starts_at, 0)
        self._latest = LAST_INSTANT if ends_at is None else min(ends_at, LAST_INSTANT)

    def first_after(self, instant: Instant) -> Time | None:
        """The first time strictly after an instant."""
        instant = max(instant, self._earliest - 1)
        if instant >= self._latest:
            return None
        recurrence = self.recurrence
        if isinstance(recurrence, Cron):
            zone = self.tzdata.zone(recurrence.time_zone)
            time = _first_match(recurrence.expression, zone, _minute_reached(zone, instant))
        elif isinstance(recurrence, Every):
            first, interval = self._grid(recurrence)
            time = Time(max(first, instant - (instant - first) % interval + interval), None)
        else:
            time = self._only_time(recurrence)
        return time if instant < time.at <= self._latest else None

    def last_until(self, instant: Instant) -> Time | None:
        """The latest time at or before an instant."""
        instant = min(instant, self._latest)
        if instant < self._earliest:
            return None
        recurrence = self.recurrence
        if isinstance(recurrence, Cron):
            zone = self.tzdata.zone(recurrence.time_zone)
            time = _last_match(recurrence.expression, zone, _minute_reached(zone, instant))
        elif isinstance(recurrence, Every):
            first, interval = self._grid(recurrence)
            time = Time(max(first, instant - (instant - first) % interval), None)
        else:
            time = self._only_time(recurrence)
        return time if self._earliest <= time.at <= instant else None

    def _grid(self, every: Every) -> tuple[Instant, int]:
        if every.seconds <= 0:
            raise TimingError("everySeconds", "everySeconds must be positive.")
        interval = every.seconds * SECOND
        return self._anchor + interval if self._starts_at is None else self._starts_at, interval

    def _only_time(self, once: At | LocalAt) -> Time:
        if isinstance(once, At):
            return Time(once.at, None)
        return Time(self.tzdata.resolve(once.time_zone, once.local), once.local)


def _minute_reached(zone: ZoneInfo, instant: Instant) -> int:
    """The wall-clock minute up to which every match has had its turn; all that a cron lookup depends on."""
    return latest_reading(zone, instant // SECOND) // MINUTE


@lru_cache(maxsize=16_384)
def _first_match(expression: str, zone: ZoneInfo, minute: int) -> Time:
    local = parse_cron(expression).first_after(minute)
    return Time(resolve(zone, local), local)


@lru_cache(maxsize=16_384)
def _last_match(expression: str, zone: ZoneInfo, minute: int) -> Time:
    at = resolve(zone, parse_cron(expression).last_until(minute))
    # Several skipped times can share this instant, and searching forwards finds the earliest.
    return _first_match(expression, zone, _minute_reached(zone, at - 1))
