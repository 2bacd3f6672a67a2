"""Days counted from 1970, and the search for a wall-clock minute on chosen days.

A choice is a bit mask: bit 0 is 1 January among a year's days, and 00:00 among a day's minutes. A search
takes a year at each step, so even one that finds nothing in a thousand years ends in milliseconds.
"""

from collections.abc import Callable
from datetime import date
from functools import lru_cache
from typing import TypeAlias

from duebell.timing.instants import DAY, MINUTE, LocalTime

Day: TypeAlias = int
"""Days since 1970-01-01."""

MINUTES_IN_DAY = DAY // MINUTE
THURSDAY = 3  # the weekday of day 0, where Monday is 0

_DAY_ZERO = date(1970, 1, 1).toordinal()
# 1970 to 2999, with room for the rarest match: 29 February on one weekday can take 40 years.
_YEARS = range(1920, 3050)


def day_of(when: date) -> Day:
    return when.toordinal() - _DAY_ZERO


def date_of(day: Day) -> date:
    return date.fromordinal(day + _DAY_ZERO)


YEAR_DAYS = {year: range(day_of(date(year, 1, 1)), day_of(date(year + 1, 1, 1))) for year in _YEARS}
ALL_DAYS = range(YEAR_DAYS[_YEARS[0]].start, YEAR_DAYS[_YEARS[-1]].stop)


def month_lengths(year_length: int) -> tuple[int, ...]:
    return (31, 29 if year_length == 366 else 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)


def repeating(mask: int, period: int, start: Day, year: int) -> int:
    """The days of a year that are chosen by laying a mask on `start`, and every `period` days from it."""
    days = YEAR_DAYS[year]
    return _repeated(mask, period) >> (days.start - start) % period & (1 << len(days)) - 1


@lru_cache(maxsize=1024)
def _repeated(mask: int, period: int) -> int:
    return sum(mask << shift for shift in range(0, 366 + period, period))


def first_from(
    minute: int, times: int, days_in: Callable[[int], int], last_year: int = _YEARS[-1]
) -> LocalTime | None:
    """The first chosen time on a chosen day, at or after a wall-clock minute counted from 1970."""
    day, time = divmod(max(minute, ALL_DAYS.start * MINUTES_IN_DAY), MINUTES_IN_DAY)
    if not times >> time:
        day, time = day + 1, 0
    for year in range(date_of(min(day, ALL_DAYS.stop)).year, last_year + 1):
        new_year = YEAR_DAYS[year].start
        if (index := _first_bit(days_in(year), max(day - new_year, 0))) >= 0:
            found = new_year + index
            return found * DAY + _first_bit(times, time if found == day else 0) * MINUTE
    return None


def last_until(minute: int, times: int, days_in: Callable[[int], int]) -> LocalTime | None:
    """The last chosen time on a chosen day, at or before a wall-clock minute."""
    day, time = divmod(min(minute, ALL_DAYS.stop * MINUTES_IN_DAY - 1), MINUTES_IN_DAY)
    if _last_bit(times, time) < 0:
        day, time = day - 1, MINUTES_IN_DAY
    for year in range(date_of(day).year, _YEARS.start - 1, -1):
        new_year = YEAR_DAYS[year].start
        if (index := _last_bit(days_in(year), min(day - new_year, 366))) >= 0:
            found = new_year + index
            return found * DAY + _last_bit(times, time if found == day else MINUTES_IN_DAY) * MINUTE
    return None


def _first_bit(mask: int, lowest: int) -> int:
    """The first set bit from `lowest` on, or -1."""
    rest = mask >> lowest << lowest
    return (rest & -rest).bit_length() - 1


def _last_bit(mask: int, highest: int) -> int:
    """The last set bit up to `highest`, or -1."""
    return (mask & (2 << highest) - 1).bit_length() - 1
