"""Whole cron expressions: what is accepted, and which wall-clock minutes they match."""

import re
from functools import lru_cache
from typing import NamedTuple

from cronsim import CronSim

from duebell.timing.cron_fields import DAY, FIELDS, WEEKDAY, Selection
from duebell.timing.errors import TimingError, quote
from duebell.timing.instants import MINUTE, LocalTime, from_datetime, to_datetime

_LONGEST_EXPRESSION = 120
_MONTH_LENGTHS = (31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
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
    (
        # A leading * always brings the 1st with it, so this form suits only the first week.
        r"^[^#]*\w#1$",
        f"'#' {_QUARTZ}. For the first Monday of the month write '0 9 */31,1-7 * MON': "
        "the leading * makes both day fields apply.",
    ),
    (
        r"\w#",
        f"'#' {_QUARTZ}. Run on that weekday every week, by name, and let the receiver check the date: "
        "a month's second Tuesday is the one on days 8 to 14.",
    ),
    (
        r"[ ,]([0-9]*|L)W\b",
        f"'W' {_QUARTZ}. Run on weekdays around that date (MON-FRI) and let the receiver pick the day.",
    ),
    (
        rf"[ ,]([0-9]*|{'|'.join(WEEKDAY.names)})L\b",
        f"'L' {_QUARTZ}. Run on day 1 instead, or on days 28-31 and let the receiver pick the last.",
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

    @property
    def every_hour(self) -> bool:
        return self.hours.text == "*"

    def first_after(self, minute: int) -> LocalTime:
        """The first match after a wall-clock minute, counted from 1970."""
        return self._search(minute, reverse=False)

    def last_until(self, minute: int) -> LocalTime:
        """The last match at or before a wall-clock minute."""
        return self._search(minute + 1, reverse=True)

    def _search(self, minute: int, *, reverse: bool) -> LocalTime:
        return _search(" ".join(selection.text for selection in self[:5]), minute, reverse)


@lru_cache(maxsize=16_384)  # zones whose clocks agree share an answer
def _search(expression: str, minute: int, reverse: bool) -> LocalTime:
    # cronsim gives up after 50 years. The rarest match, 29 February on one weekday, takes at most 40.
    return from_datetime(next(CronSim(expression, to_datetime(minute * MINUTE), reverse=reverse)))


def normalise(expression: str) -> str:
    """The expression without differences of case, white space, nickname or zero seconds field."""
    words = expression.upper().split()
    if len(words) == 6 and not words[0].strip("0"):
        del words[0]
    text = " ".join(words)
    return _NICKNAMES.get(text, text)


@lru_cache(maxsize=4096)
def parse_cron(expression: str) -> Pattern:
    words = _five_fields(expression)
    fields = [field.parse(word) for field, word in zip(FIELDS, words, strict=True)]
    minutes, hours, days, months, weekdays = (
        _simplest(selection, field.size) for field, selection in zip(FIELDS, fields, strict=True)
    )
    either_day = not words[2].startswith("*") and not words[4].startswith("*")
    if either_day and "*" in (days.text, weekdays.text):
        days, weekdays = DAY.parse("*"), WEEKDAY.parse("*")
    if not either_day and min(days.values) > max(_MONTH_LENGTHS[month - 1] for month in months.values):
        raise TimingError(
            "cron",
            f"This expression never matches: none of its months has a day {min(days.values)}. "
            "Choose an earlier day or another month.",
        )
    return Pattern(minutes, hours, days, months, weekdays, either_day)


def _simplest(selection: Selection, size: int) -> Selection:
    return Selection(selection.values, "*") if len(selection.values) == size else selection


def _five_fields(expression: str) -> list[str]:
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
