"""The days that cron version 2 adds, whose dates depend on the month: `L`, `W` and `#`.

`day_in` takes a month's length and the weekday of its 1st, with Sunday as 0. An answer outside the month
means that it has no such day.
"""

from dataclasses import dataclass
from typing import TypeAlias

_SUNDAY, _SATURDAY = 0, 6


@dataclass(frozen=True)
class BeforeLast:
    """`L` and `L-3`."""

    days: int

    def day_in(self, length: int, first_weekday: int) -> int:
        return length - self.days


@dataclass(frozen=True)
class NearestWeekday:
    """`15W`, or `LW` where `day` is None."""

    day: int | None

    def day_in(self, length: int, first_weekday: int) -> int:
        day = self.day or length
        if day > length:
            return day
        weekday = (first_weekday + day - 1) % 7
        if weekday == _SATURDAY:
            return day - 1 if day > 1 else day + 2
        if weekday == _SUNDAY:
            return day + 1 if day < length else day - 2
        return day


@dataclass(frozen=True)
class NthWeekday:
    """`TUE#2`, or `TUE#L` where `nth` is None."""

    weekday: int
    nth: int | None

    def day_in(self, length: int, first_weekday: int) -> int:
        first = (self.weekday - first_weekday) % 7 + 1
        return first + 7 * ((length - first) // 7 if self.nth is None else self.nth - 1)


RelativeDay: TypeAlias = BeforeLast | NearestWeekday | NthWeekday
