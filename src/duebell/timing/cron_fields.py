"""The grammar of a single cron field: lists, ranges, steps, names, and the days of version 2."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from duebell.timing.errors import TimingError, quote
from duebell.timing.relative_days import BeforeLast, NearestWeekday, NthWeekday, RelativeDay

_TERM = re.compile(r"(?:\*|(?P<start>[0-9A-Z]+)(?:-(?P<end>[0-9A-Z]+))?)(?:/(?P<step>[0-9]+))?")


class Selection(NamedTuple):
    """What a field matches, and the same in digits only. `relative` days come on top of both."""

    values: frozenset[int]
    text: str
    relative: tuple[RelativeDay, ...] = ()


@dataclass(frozen=True)
class Field:
    name: str
    lowest: int
    highest: int
    size: int
    instead_of_long_step: str
    names: tuple[str, ...] = ()

    def parse(self, text: str) -> Selection:
        items = {item: self._relative_day(item) for item in text.split(",")}
        terms = [self._parse_term(item) for item in text.split(",") if items[item] is None]
        values = frozenset(value for term in terms for value in term.values)
        relative = tuple(dict.fromkeys(day for day in items.values() if day))
        return Selection(values, ",".join(term.text for term in terms), relative)

    def _relative_day(self, term: str) -> RelativeDay | None:
        if self is DAY and re.search(r"(?<![A-Z])L|W\b", term):
            return self._relative_day_of_month(term)
        if self is WEEKDAY and re.search("#|L$", term):
            return self._nth_weekday(term)
        return None

    def _relative_day_of_month(self, term: str) -> RelativeDay:
        if term == "L":
            return BeforeLast(0)
        if term == "LW":
            return NearestWeekday(None)
        if re.fullmatch("L-[0-9]+", term) and 1 <= int(term[2:]) < self.highest:
            return BeforeLast(int(term[2:]))
        if re.fullmatch("[0-9]+W", term):
            return NearestWeekday(self._value(term[:-1]))
        raise self._error(
            f"cannot contain {quote(term)}. L and W are written L, L-1 to L-30, 1W to 31W or LW, "
            "with no range or step."
        )

    def _nth_weekday(self, term: str) -> NthWeekday:
        name, _, nth = term.partition("#")
        if name not in self.names or nth not in ("1", "2", "3", "4", "5", "L"):
            raise self._error(
                f"cannot contain {quote(term)}. Write a three-letter name and #1 to #5 or #L, as in TUE#2 or "
                "FRI#L. A number is not read here, because Quartz numbers weekdays differently."
            )
        return NthWeekday(self.names.index(name), None if nth == "L" else int(nth))

    def _parse_term(self, term: str) -> Selection:
        match = _TERM.fullmatch(term)
        if match is None:
            problem = f"cannot contain {quote(term)}" if term else "has an empty item in its list"
            raise self._error(
                f"{problem}. Write *, a value (5), a range (1-5), a step (*/2) or a list (1,3,5)."
            )
        step = self._step(match["step"]) if match["step"] else 1
        if match["start"] is None:
            start, end, text = self.lowest, self.highest, "*"
        else:
            start, end = self._range(match)
            text = f"{start}-{end}"
        if start == end:
            text = str(start)
        elif step > 1:
            text += f"/{step}"
        values = range(start, end + 1, step)
        return Selection(
            frozenset(value % 7 for value in values) if self is WEEKDAY else frozenset(values), text
        )

    def _range(self, term: re.Match[str]) -> tuple[int, int]:
        start = self._value(term["start"])
        if term["end"] is None:
            return start, self.highest if term["step"] else start
        end = self._value(term["end"])
        if self is WEEKDAY and end == 0 and start > 0:
            return start, 7
        if end < start:
            fix = "List the values" if term["step"] else f"Write {self._forwards(start, end, term['start'])}"
            raise self._error(f"has the backward range {quote(term[0])}. {fix} instead.")
        return start, end

    def _forwards(self, start: int, end: int, start_as_typed: str) -> str:
        """A range that wraps around, split where it wraps."""
        last = self.lowest + self.size - 1

        def show(value: int) -> str:
            return str(value) if start_as_typed.isdigit() else self.names[value - self.lowest]

        pieces = [(first, final) for first, final in ((start, last), (self.lowest, end)) if first <= final]
        return ",".join(show(a) if a == b else f"{show(a)}-{show(b)}" for a, b in pieces)

    def _value(self, text: str) -> int:
        if text in self.names:
            return self.lowest + self.names.index(text)
        if text.isdigit() and self.lowest <= int(text) <= self.highest:
            return int(text)
        if text[:3] in self.names:
            raise self._error(f"takes three-letter names. Write {text[:3]} instead of {quote(text)}.")
        names = f", or {self.names[0]} to {self.names[-1]}" if self.names else ""
        raise self._error(f"cannot be {quote(text)}. Use {self.lowest} to {self.highest}{names}.")

    def _step(self, text: str) -> int:
        step = int(text)
        if step == 0:
            raise self._error("has a step of 0. Use a step of 1 or more, or leave the step out.")
        if step > self.size:
            raise self._error(
                f"has only {self.size} values and a step starts afresh each time round, so "
                f"{quote('/' + text)} would not repeat at that interval. {self.instead_of_long_step}."
            )
        return step

    def _error(self, problem: str) -> TimingError:
        return TimingError("cron", f"The {self.name} field {problem}")


_MONTH_NAMES = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
_WEEKDAY_NAMES = ("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT")

MINUTE = Field("minute", 0, 59, 60, "Use everySeconds instead: 5400 is every 90 minutes")
HOUR = Field("hour", 0, 23, 24, "Use everySeconds instead: 129600 is every 36 hours")
DAY = Field("day-of-month", 1, 31, 31, "Use everySeconds instead: 3888000 is every 45 days")
MONTH = Field("month", 1, 12, 12, "List the months, or use one-shot schedules with at", _MONTH_NAMES)
WEEKDAY = Field("day-of-week", 0, 7, 7, "Use everySeconds instead: 1209600 is every 14 days", _WEEKDAY_NAMES)
FIELDS = (MINUTE, HOUR, DAY, MONTH, WEEKDAY)
