"""The wall-clock matches of a cron expression under a cycle and a calendar, and where they move to."""

from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from duebell.timing import days
from duebell.timing.calendar import CalendarRule, Cycle
from duebell.timing.clock_changes import minute_reached, resolve
from duebell.timing.cron import LATEST_VERSION, Pattern, has_one_time_of_day, parse_cron
from duebell.timing.errors import TimingError
from duebell.timing.instants import DAY, MINUTE, Instant, LocalTime


class Landing(NamedTuple):
    """Where a match runs, and the last match that runs at the same instant."""

    at: Instant
    local: LocalTime
    last_match: LocalTime


class Matches(NamedTuple):
    """Equal for schedules that run alike, so that they share cached lookups.

    A match is kept if it is in the cycle's `phase` and the calendar does not skip it.
    """

    expression: str
    cycle: Cycle | None
    phase: int
    rule: CalendarRule | None

    @property
    def pattern(self) -> Pattern:
        return parse_cron(self.expression, LATEST_VERSION)

    def first_run_after(self, local: LocalTime) -> LocalTime | None:
        """The moved wall time."""
        match = first_landing_after(self, local // MINUTE)
        return None if match is None else self.moved(match)

    def first_kept(self, local: LocalTime) -> LocalTime | None:
        """At or after a local time."""
        return days.first_from(-(-local // MINUTE), self.pattern.times, self._kept_days)

    def last_kept(self, local: LocalTime) -> LocalTime | None:
        """At or before a local time."""
        return days.last_until(local // MINUTE, self.pattern.times, self._kept_days)

    def keeps(self, local: LocalTime) -> bool:
        year = days.date_of(local // DAY).year
        return days.first_from(local // MINUTE, self.pattern.times, self._kept_days, year) == local

    def first_closed(self, local: LocalTime, until: LocalTime) -> LocalTime | None:
        """The first match in the cycle whose date is closed, from one local time through another."""
        last_year = days.date_of(until // DAY).year
        match = days.first_from(-(-local // MINUTE), self.pattern.times, self._closed_days, last_year)
        return match if match is not None and match <= until else None

    def moved(self, match: LocalTime) -> LocalTime | None:
        """The wall time at which a kept match runs, unless there is no open date for it."""
        if self.rule is None or not self.rule.moves:
            return match
        day = self.rule.landing(match // DAY)
        return None if day is None else day * DAY + match % DAY

    def boundary(self, minute: int) -> LocalTime:
        """Matches from this local time on land after a wall-clock minute, and earlier ones do not."""
        if self.rule is None or not self.rule.moves:
            return (minute + 1) * MINUTE
        if not has_one_time_of_day(self.expression):
            raise TimingError(
                "calendar",
                "Runs can be moved only if the expression has one time of day. "
                "Give it one minute and one hour, or use onClosed skip with no offset.",
            )
        time = self.pattern.times.bit_length() - 1
        return self.rule.first_reaching((minute - time) // days.MINUTES_IN_DAY + 1) * DAY

    def _cycle_days(self, year: int) -> int:
        matching = self.pattern.days_in(year)
        return matching & self.cycle.days_in(year, self.phase) if self.cycle and matching else matching

    def _kept_days(self, year: int) -> int:
        if self.rule is None or self.rule.on_closed != "skip":
            return self._cycle_days(year)
        return self._cycle_days(year) & self.rule.calendar.open_days_in(year)

    def _closed_days(self, year: int) -> int:
        return self._cycle_days(year) & ~self.rule.calendar.open_days_in(year) if self.rule else 0


@lru_cache(maxsize=16_384)
def first_landing_after(matches: Matches, minute: int) -> LocalTime | None:
    """The first kept match that lands after a wall-clock minute."""
    return matches.first_kept(matches.boundary(minute))


@lru_cache(maxsize=16_384)
def last_landing_until(matches: Matches, minute: int) -> LocalTime | None:
    """The last kept match that lands at or before a wall-clock minute."""
    return matches.last_kept(matches.boundary(minute) - 1)


@lru_cache(maxsize=16_384)
def landing_from(matches: Matches, zone: ZoneInfo, local: LocalTime) -> Landing | None:
    """Where the first kept match at or after a local time runs."""
    match = matches.first_kept(local)
    if match is None or (moved := matches.moved(match)) is None:
        return None
    at = resolve(zone, moved)
    last_match = last_landing_until(matches, minute_reached(zone, at))
    assert last_match is not None  # `match` is one
    return Landing(at, moved, last_match)
