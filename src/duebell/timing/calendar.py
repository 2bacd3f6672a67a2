"""Business calendars: which dates are open, and where a match on a closed one goes."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping
from datetime import date
from typing import Final, Literal, NamedTuple, TypeAlias

from duebell.timing.days import ALL_DAYS, THURSDAY, YEAR_DAYS, Day, date_of, day_of, month_lengths, repeating

OnClosed: TypeAlias = Literal["skip", "next", "previous"]
CycleUnit: TypeAlias = Literal["days", "weeks", "months"]


class Calendar:
    """Never changed once built. Lookups are cached by its identity, so build it once and share it.

    `weekend` counts Monday as 0. `open` wins over the rest. Holidays after `known_through` do not count.
    """

    def __init__(
        self,
        *,
        weekend: frozenset[int] = frozenset({5, 6}),
        closed: frozenset[date] = frozenset(),
        open: frozenset[date] = frozenset(),
        holidays: Mapping[date, str] | None = None,
        known_through: date | None = None,
    ) -> None:
        self.weekend: Final = weekend
        self.closed: Final = closed
        self.open: Final = open
        self.holidays: Final[Mapping[date, str]] = {
            when: name for when, name in (holidays or {}).items() if when <= (known_through or date.max)
        }
        self.known_through: Final = known_through
        self._week = sum(1 << weekday for weekday in range(7) if weekday not in weekend)
        # Only the dates that differ from an ordinary week matter to the arithmetic.
        opened = [when for when in open if when.weekday() in weekend]
        shut = [when for when in {*closed, *self.holidays} - open if when.weekday() not in weekend]
        self._opened, self._shut = sorted(map(day_of, opened)), sorted(map(day_of, shut))
        self._exceptions: dict[int, int] = defaultdict(int)
        for when in (*opened, *shut):
            self._exceptions[when.year] |= 1 << (when - date(when.year, 1, 1)).days

    def is_open(self, when: date) -> bool:
        day = day_of(when)
        return self.count_before(day + 1) > self.count_before(day)

    def holiday_on(self, when: date) -> str | None:
        """The name of the holiday that closes a date."""
        return None if when in self.open else self.holidays.get(when) or None

    def open_days_in(self, year: int) -> int:
        """As a bit mask."""
        return repeating(self._week, 7, -THURSDAY, year) ^ self._exceptions.get(year, 0)

    def count_before(self, day: Day) -> int:
        """A running count of open days, which numbers them. Its zero is arbitrary."""
        weeks, weekday = divmod(day + THURSDAY, 7)
        ordinary = weeks * self._week.bit_count() + (self._week & (1 << weekday) - 1).bit_count()
        return ordinary + bisect_left(self._opened, day) - bisect_left(self._shut, day)

    def open_day(self, number: int) -> Day | None:
        """The open day that `count_before` gives this number, unless the calendar runs out of them."""
        index = bisect_right(ALL_DAYS, number, key=self.count_before)
        return ALL_DAYS[index - 1] if 0 < index < len(ALL_DAYS) else None


class CalendarRule(NamedTuple):
    """How a schedule uses a calendar. A later match never lands before an earlier one."""

    calendar: Calendar
    on_closed: OnClosed = "skip"
    offset: int = 0

    @property
    def moves(self) -> bool:
        return self.on_closed != "skip" or self.offset != 0

    def landing(self, day: Day) -> Day | None:
        """Where a match that is not skipped runs."""
        return self.calendar.open_day(self._landing_number(day))

    def first_reaching(self, day: Day) -> Day:
        """The first day whose matches land on or after a given one."""
        number = self.calendar.count_before(day)
        return ALL_DAYS.start + bisect_left(ALL_DAYS, number, key=self._landing_number)

    def _landing_number(self, day: Day) -> int:
        if self.on_closed == "previous":
            return self.calendar.count_before(day + 1) - 1 + self.offset
        return self.calendar.count_before(day) + self.offset


class Cycle(NamedTuple):
    """Every `length`th local day, week from Monday, or month."""

    unit: CycleUnit
    length: int

    def phase_of(self, day: Day) -> int:
        """Which of the cycle's days, weeks or months holds a day, from 0 to `length - 1`."""
        if self.unit == "months":
            when = date_of(day)
            return (when.year * 12 + when.month - 1) % self.length
        return (day if self.unit == "days" else (day + THURSDAY) // 7) % self.length

    def days_in(self, year: int, phase: int) -> int:
        """The days of a year that have a phase, as a bit mask."""
        if self.unit == "days":
            return repeating(1, self.length, phase, year)
        if self.unit == "weeks":
            return repeating(0b1111111, 7 * self.length, 7 * phase - THURSDAY, year)
        lengths = month_lengths(len(YEAR_DAYS[year]))
        months = range((phase - year * 12) % self.length, 12, self.length)
        return sum((1 << lengths[month]) - 1 << sum(lengths[:month]) for month in months)
