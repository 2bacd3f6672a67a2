"""Whole cron expressions: what is accepted, and which wall-clock minutes they match."""

import re
from functools import lru_cache
from typing import NamedTuple

from duebell.timing.cron_fields import DAY, FIELDS, WEEKDAY, Selection
from duebell.timing.days import THURSDAY, YEAR_DAYS, first_from, last_until, month_lengths
from duebell.timing.errors import TimingError, quote
from duebell.timing.instants import LocalTime

LATEST_VERSION = 2
"""It reads all earlier versions alike, so it is the one for an expression that has been accepted."""

_LONGEST_EXPRESSION = 120
_EVERY_KIND_OF_YEAR = range(2000, 2028)  # leap or not, starting on each weekday
_NICKNAMES = {
    "@YEARLY": "0 0 1 1 *",
    "@ANNUALLY": "0 0 1 1 *",
    "@MONTHLY": "0 0 1 * *",
    "@WEEKLY": "0 0 * * 0",
    "@DAILY": "0 0 * * *",
    "@MIDNIGHT": "0 0 * * *",
    "@HOURLY": "0 * * * *",
}
_QUARTZ = "is Quartz syntax, and Quartz numbers weekdays differently, so it is not guessed at"
_OTHER_DIALECTS = (
    (r"^(CRON_)?TZ ?=", "A CRON_TZ= or TZ= prefix is not read. Remove it and put the zone in timeZone."),
    (r"^@REBOOT\b", "@reboot names no time. To run once, use at or delaySeconds."),
    (r"^@EVERY", "@every is not cron. For a fixed interval use everySeconds: 5400 is every 90 minutes."),
    (r"^@", f"That is not a nickname. Use one of these, alone: {', '.join(_NICKNAMES).lower()}."),
    (r"\?", f"'?' {_QUARTZ}. Write * instead, and name the weekdays (MON-FRI)."),
)
_VERSION_2_FORMS = (
    (r"\w#", "#", "TUE#2 is the month's second Tuesday, and FRI#L its last Friday"),
    (r"[ ,]([0-9]*|L)W\b", "W", "15W is the Monday to Friday nearest to the 15th, and LW the month's last"),
    (
        rf"[ ,]([0-9]*|{'|'.join(WEEKDAY.names)})L\b",
        "L",
        "L is the last day of the month, and FRI#L its last Friday",
    ),
)


class Pattern(NamedTuple):
    """A valid expression. It knows wall clocks only; zones are applied on top."""

    minutes: Selection
    hours: Selection
    days: Selection
    months: Selection
    weekdays: Selection
    either_day: bool
    times: int
    """The minutes of the day, as a bit mask."""

    @property
    def every_hour(self) -> bool:
        return self.hours.text == "*"

    def first_after(self, minute: int) -> LocalTime:
        """The first match after a wall-clock minute, counted from 1970."""
        match = first_from(minute + 1, self.times, self.days_in)
        assert match is not None  # every valid expression matches within 40 years
        return match

    def last_until(self, minute: int) -> LocalTime:
        """The last match at or before a wall-clock minute."""
        match = last_until(minute, self.times, self.days_in)
        assert match is not None
        return match

    def days_in(self, year: int) -> int:
        """The matching days of a year, as a bit mask."""
        days = YEAR_DAYS[year]
        weekday = (days.start + THURSDAY + 1) % 7  # cron counts from Sunday
        return _matching_days(self.days, self.months, self.weekdays, self.either_day, len(days), weekday)


@lru_cache(maxsize=16_384)
def _matching_days(
    days: Selection, months: Selection, weekdays: Selection, either_day: bool, year_length: int, new_year: int
) -> int:
    """In any year of that length which starts on the weekday `new_year`."""
    mask = days_before = 0
    for month, length in enumerate(month_lengths(year_length), 1):
        if month in months.values:
            first = (new_year + days_before) % 7
            by_date = {*days.values, *(each.day_in(length, first) for each in days.relative)}
            by_weekday = {each.day_in(length, first) for each in weekdays.relative}
            for weekday in weekdays.values:
                by_weekday.update(range((weekday - first) % 7 + 1, 32, 7))
            matching = by_date | by_weekday if either_day else by_date & by_weekday
            mask |= sum(1 << day - 1 for day in matching if 1 <= day <= length) << days_before
        days_before += length
    return mask


def normalise(expression: str) -> str:
    """The expression without differences of case, white space, nickname or zero seconds field."""
    words = expression.upper().split()
    if len(words) == 6 and not words[0].strip("0"):
        del words[0]
    text = " ".join(words)
    return _NICKNAMES.get(text, text)


@lru_cache(maxsize=4096)
def parse_cron(expression: str, version: int = 1) -> Pattern:
    if version not in (1, 2):
        raise TimingError("cronVersion", "cronVersion must be 1 or 2.")
    words = _five_fields(expression, version)
    fields = [field.parse(word) for field, word in zip(FIELDS, words, strict=True)]
    minutes, hours, days, months, weekdays = (
        _simplest(selection, field.size) for field, selection in zip(FIELDS, fields, strict=True)
    )
    either_day = not words[2].startswith("*") and not words[4].startswith("*")
    if either_day and "*" in (days.text, weekdays.text):
        days, weekdays = DAY.parse("*"), WEEKDAY.parse("*")
    in_hour = sum(1 << minute for minute in minutes.values)
    times = sum(in_hour << 60 * hour for hour in hours.values)
    pattern = Pattern(minutes, hours, days, months, weekdays, either_day, times)
    if not any(map(pattern.days_in, _EVERY_KIND_OF_YEAR)):
        raise TimingError("cron", f"This expression never matches: {_why_never(pattern)}.")
    return pattern


def has_one_time_of_day(expression: str) -> bool:
    return parse_cron(expression, LATEST_VERSION).times.bit_count() == 1


def _why_never(pattern: Pattern) -> str:
    if pattern.days.relative or pattern.weekdays.relative:
        return "none of its months ever has a day that fits both day fields. Choose another day or month"
    return f"none of its months has a day {min(pattern.days.values)}. Choose an earlier day or another month"


def _simplest(selection: Selection, size: int) -> Selection:
    return Selection(selection.values, "*") if len(selection.values) == size else selection


def _five_fields(expression: str, version: int) -> list[str]:
    expression = expression.strip()
    if len(expression) > _LONGEST_EXPRESSION:
        raise TimingError(
            "cron",
            f"The expression is longer than {_LONGEST_EXPRESSION} characters. "
            "Shorten its lists with ranges (1-5) or steps (*/10).",
        )
    for character in expression:
        if not character.isascii() and not character.isspace():
            raise TimingError("cron", f"The character {quote(character)} is not ASCII. Retype it plainly.")
    text = normalise(expression)
    for pattern, refusal in _OTHER_DIALECTS:
        if re.search(pattern, text):
            raise TimingError("cron", refusal)
    for pattern, sign, meaning in _VERSION_2_FORMS if version == 1 else ():
        if re.search(pattern, text):
            raise TimingError(
                "cron", f"'{sign}' is Quartz syntax, which is read only with cronVersion: 2. Then {meaning}."
            )
    words = text.split()
    if len(words) == 6:
        raise TimingError(
            "cron",
            f"With six fields the first is seconds and must be 0, not {quote(words[0])}: schedules run on "
            "whole minutes. Write five fields: minute, hour, day of month, month, day of week.",
        )
    if len(words) != 5:
        raise TimingError(
            "cron",
            f"Expected five fields but found {len(words)}. Write minute, hour, day of month, month and "
            "day of week, as in '0 9 * * MON-FRI', with no year, no command and no spaces within a list.",
        )
    return words
