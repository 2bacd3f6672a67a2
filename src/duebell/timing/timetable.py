"""The times of a recurrence, looked up from any instant in either direction."""

from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from duebell.timing.calendar import CalendarRule, Cycle
from duebell.timing.clock_changes import minute_reached, resolve
from duebell.timing.cron import LATEST_VERSION, parse_cron
from duebell.timing.days import ALL_DAYS, date_of
from duebell.timing.errors import TimingError
from duebell.timing.instants import DAY, LAST_INSTANT, MINUTE, SECOND, Instant, LocalTime
from duebell.timing.matches import Matches, first_landing_after, landing_from, last_landing_until
from duebell.timing.recurrence import At, Cron, Every, LocalAt, Recurrence
from duebell.timing.zones import Tzdata

_ANY_MATCH = ALL_DAYS.start * DAY


class Time(NamedTuple):
    """One time to run. `local` is the wall time that asked for it: the earliest, if several did.

    Under a calendar `local` is the moved wall time, and `match` the latest unmoved match that lands here.
    """

    at: Instant
    local: LocalTime | None
    match: LocalTime | None = None


class ClosedMatch(NamedTuple):
    """A match on a closed date. `time` is where it runs instead, or None if it is dropped."""

    date: date
    holiday: str | None
    time: Time | None


class Timetable:
    """A recurrence within inclusive bounds.

    An interval first comes due one interval after `anchor`, or at `starts_at` if that is given.
    Only cron has matches, so only cron heeds `cycle`, `calendar` and `after_match`. Unmoved matches at or
    before `after_match` are left out. The bounds apply to moved times.
    Lookups raise TimingError if the expression is unreadable or the zone is gone.
    """

    __slots__ = (
        "_after_match",
        "_anchor",
        "_cycle",
        "_earliest",
        "_latest",
        "_matches",
        "_plain",
        "_starts_at",
        "calendar",
        "recurrence",
        "tzdata",
    )

    def __init__(
        self,
        recurrence: Recurrence,
        tzdata: Tzdata,
        *,
        anchor: Instant,
        starts_at: Instant | None = None,
        ends_at: Instant | None = None,
        cycle: Cycle | None = None,
        calendar: CalendarRule | None = None,
        after_match: LocalTime | None = None,
    ) -> None:
        self.calendar = calendar
        self._cycle = cycle
        self._after_match = after_match
        self._matches: Matches | None = None
        self._plain = cycle is None and calendar is None and after_match is None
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
            if not self._plain:
                return self._first_time(self.matches(recurrence, zone), zone, instant)
            time = _first_match(recurrence.expression, zone, minute_reached(zone, instant))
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
            if not self._plain:
                return self._last_time(self.matches(recurrence, zone), zone, instant)
            time = _last_match(recurrence.expression, zone, minute_reached(zone, instant))
        elif isinstance(recurrence, Every):
            first, interval = self._grid(recurrence)
            time = Time(max(first, instant - (instant - first) % interval), None)
        else:
            time = self._only_time(recurrence)
        return time if self._earliest <= time.at <= instant else None

    def time_of(self, match: LocalTime) -> Time | None:
        """Where an unmoved match runs. None if it is no match, is dropped, or is out of cycle or bounds."""
        if (cron := self._cron()) is None or self._not_left_out(match) != match:
            return None
        matches, zone = cron
        if not matches.keeps(match) or (landing := landing_from(matches, zone, match)) is None:
            return None
        return self.first_after(landing.at - 1) if landing.at >= self._earliest else None

    def first_from_match(self, match: LocalTime) -> Time | None:
        """The time of the first unmoved match at or after this one that runs at all, however long ago."""
        if (cron := self._cron()) is None:
            return None
        time = self._first_time(*cron, self._earliest - 1, match)
        return time and self.first_after(time.at - 1)  # an earlier match may share its instant

    def closed_match_at(self, instant: Instant) -> ClosedMatch | None:
        """The match on a closed date that would be due at an instant if there were no calendar."""
        if self.calendar is None or (cron := self._cron()) is None:
            return None
        match = next(self._closed_matches(*cron, instant - 1, instant), None)
        if match is None:
            return None
        time = self.time_of(match)
        if time is None and not self._earliest <= instant <= self._latest:
            return None
        when = date_of(match // DAY)
        return ClosedMatch(when, self.calendar.calendar.holiday_on(when), time)

    def dropped_between(self, after: Instant, until: Instant) -> Iterator[tuple[Instant, LocalTime]]:
        """The first match of each date that the calendar skips, with its instant, within the bounds."""
        if self.calendar is None or self.calendar.on_closed != "skip" or (cron := self._cron()) is None:
            return
        after, until = max(after, self._earliest - 1), min(until, self._latest)
        for match in self._closed_matches(*cron, after, until) if after < until else ():
            yield resolve(cron[1], match), match

    def _cron(self) -> tuple[Matches, ZoneInfo] | None:
        if not isinstance(self.recurrence, Cron):
            return None
        zone = self.tzdata.zone(self.recurrence.time_zone)
        return self.matches(self.recurrence, zone), zone

    def matches(self, cron: Cron, zone: ZoneInfo) -> Matches:
        self._matches = self._matches or self._make_matches(cron, zone)
        return self._matches

    def _make_matches(self, cron: Cron, zone: ZoneInfo) -> Matches:
        if self._cycle is None:
            return Matches(cron.expression, None, 0, self.calendar)
        if self._starts_at is None:
            raise TimingError("cycle", "A cycle is counted from startsAt. Add startsAt.")
        first = parse_cron(cron.expression, LATEST_VERSION).first_after(
            minute_reached(zone, self._earliest - 1)
        )
        return Matches(cron.expression, self._cycle, self._cycle.phase_of(first // DAY), self.calendar)

    def _not_left_out(self, local: LocalTime) -> LocalTime:
        """The first local time from this one on that `after_match` allows."""
        return local if self._after_match is None else max(local, self._after_match + 1)

    def _first_time(
        self, matches: Matches, zone: ZoneInfo, after: Instant, from_match: LocalTime = _ANY_MATCH
    ) -> Time | None:
        time = _first_kept(matches, zone, minute_reached(zone, after), self._not_left_out(from_match))
        return time if time and time.at <= self._latest else None

    def _last_time(self, matches: Matches, zone: ZoneInfo, until: Instant) -> Time | None:
        match = last_landing_until(matches, minute_reached(zone, until))
        if match is None or self._not_left_out(match) != match:
            return None
        landing = landing_from(matches, zone, match)
        if landing is None or landing.at < self._earliest:
            return None
        # Several matches can share this instant, and searching forwards finds the earliest.
        return self._first_time(matches, zone, landing.at - 1)

    def _closed_matches(
        self, matches: Matches, zone: ZoneInfo, after: Instant, until: Instant
    ) -> Iterator[LocalTime]:
        """The first one of each date."""
        local = self._not_left_out((minute_reached(zone, after) + 1) * MINUTE)
        last = minute_reached(zone, until) * MINUTE
        while (match := matches.first_closed(local, last)) is not None:
            yield match
            local = match - match % DAY + DAY

    def _grid(self, every: Every) -> tuple[Instant, int]:
        if every.seconds <= 0:
            raise TimingError("everySeconds", "everySeconds must be positive.")
        interval = every.seconds * SECOND
        return self._anchor + interval if self._starts_at is None else self._starts_at, interval

    def _only_time(self, once: At | LocalAt) -> Time:
        if isinstance(once, At):
            return Time(once.at, None)
        return Time(self.tzdata.resolve(once.time_zone, once.local), once.local)


@lru_cache(maxsize=16_384)
def _first_match(expression: str, zone: ZoneInfo, minute: int) -> Time:
    local = parse_cron(expression, LATEST_VERSION).first_after(minute)
    return Time(resolve(zone, local), local)


@lru_cache(maxsize=16_384)
def _first_kept(matches: Matches, zone: ZoneInfo, minute: int, from_match: LocalTime) -> Time | None:
    match = first_landing_after(matches, minute)
    landing = None if match is None else landing_from(matches, zone, max(match, from_match))
    return landing and Time(landing.at, landing.local, landing.last_match if matches.rule else None)


@lru_cache(maxsize=16_384)
def _last_match(expression: str, zone: ZoneInfo, minute: int) -> Time:
    at = resolve(zone, parse_cron(expression, LATEST_VERSION).last_until(minute))
    # Several skipped times can share this instant, and searching forwards finds the earliest.
    return _first_match(expression, zone, minute_reached(zone, at - 1))
