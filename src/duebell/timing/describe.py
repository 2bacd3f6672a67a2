"""A recurrence in plain words."""

import re
from functools import lru_cache

from cronsim.explain import Expression, join, ordinal

from duebell.timing.calendar import Cycle, OnClosed
from duebell.timing.cron import LATEST_VERSION, Pattern, parse_cron
from duebell.timing.cron_fields import Selection
from duebell.timing.instants import LocalTime, format_local
from duebell.timing.recurrence import At, Cron, Every, LocalAt, Recurrence
from duebell.timing.relative_days import BeforeLast, NearestWeekday, NthWeekday, RelativeDay

_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1))
_WRONG_ORDINAL = re.compile(r"(?<!1)([123])th\b")  # cronsim writes "21th"
_ORDINALS = {"1": "1st", "2": "2nd", "3": "3rd"}
_WEEKDAYS = ("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")


def describe(
    recurrence: Recurrence,
    cycle: Cycle | None = None,
    calendar_name: str | None = None,
    on_closed: OnClosed = "skip",
    offset: int = 0,
) -> str:
    match recurrence:
        case At(at):
            return f"Once, on {_date_and_time(at)} (UTC)"
        case LocalAt(local, time_zone):
            return f"Once, on {_date_and_time(local)} ({time_zone})"
        case Every(seconds):
            return f"Every {_interval(seconds)}"
        case Cron(expression, time_zone):
            words = f"{_explain(expression, cycle)} ({time_zone})"
            return words if calendar_name is None else f"{words}, {_moves(calendar_name, on_closed, offset)}"


@lru_cache(maxsize=1024)
def _explain(expression: str, cycle: Cycle | None) -> str:
    pattern = parse_cron(expression, LATEST_VERSION)
    wording = Expression([_clearest(selection) or "*" for selection in pattern[:5]])
    wording.day_and = not pattern.either_day
    if pattern.days.relative or pattern.weekdays.relative:
        time, _ = wording.translate_time()
        words = f"{time[0].upper()}{time[1:]} on {_relative_dates(pattern, wording)}"
    else:
        words = wording.explain()
    if cycle:
        words = _in_cycle(words, cycle)
    return _WRONG_ORDINAL.sub(lambda match: _ORDINALS[match[1]], words)


def _relative_dates(pattern: Pattern, wording: Expression) -> str:
    """cronsim has no words for `L-3` or `15W`, so all the dates of version 2 are worded here."""
    days = [] if wording.day.star else [wording.day.format().replace(" of month", "")]
    days += map(_relative_day, pattern.days.relative)
    weekly = [] if wording.dow.star else [wording.dow.format()]
    monthly = [_relative_day(each) for each in pattern.weekdays.relative]
    months = wording.month.format()
    if days and (weekly or monthly) and not pattern.either_day:
        return f"{join(days)} of {months} if it's {' or '.join(weekly + monthly)}"
    words = f"{join(days + monthly)} of {months}"
    if weekly:
        words += f" and on {weekly[0]}" if wording.month.star else f" and on {weekly[0]} in {months}"
    return words


def _relative_day(day: RelativeDay) -> str:
    match day:
        case BeforeLast(0):
            return "the last day"
        case BeforeLast(1):
            return "the day before the last day"
        case BeforeLast(days):
            return f"the {ordinal(days)} day before the last day"
        case NearestWeekday(date):
            return "the last weekday" if date is None else f"the weekday nearest the {ordinal(date)}"
        case NthWeekday(weekday, nth):
            return f"the {'last' if nth is None else ordinal(nth)} {_WEEKDAYS[weekday]}"


def _in_cycle(words: str, cycle: Cycle) -> str:
    unit = cycle.unit.removesuffix("s")
    every = f"every {'other' if cycle.length == 2 else ordinal(cycle.length)} {unit}"
    if words.endswith(f" every {unit}"):
        return words.removesuffix(f"every {unit}") + every
    return f"{words} of {every}" if words.endswith(" every day") else f"{words}, {every}"


def _moves(calendar_name: str, on_closed: OnClosed, offset: int) -> str:
    action = "skipped" if on_closed == "skip" else f"moved to the {on_closed} open day"
    words = f"{action} when the calendar {calendar_name} is closed"
    if offset == 0:
        return words
    distance = "1 open day" if abs(offset) == 1 else f"{abs(offset)} open days"
    return f"{words}, then shifted {distance} {'later' if offset > 0 else 'earlier'}"


def _clearest(selection: Selection) -> str:
    """Spell out what would mislead: `*/45` is minutes 0 and 45, not every 45th minute."""
    values = sorted(selection.values)
    if len(values) > 3 and not ("/" in selection.text and "," in selection.text):
        return selection.text
    if len(values) > 2 and values[-1] - values[0] == len(values) - 1:
        return f"{values[0]}-{values[-1]}"
    return ",".join(map(str, values))


def _date_and_time(local: LocalTime) -> str:
    return format_local(local).replace("T", " at ").removesuffix(":00")


def _interval(seconds: int) -> str:
    parts = []
    for unit, length in _UNITS:
        count, seconds = divmod(seconds, length)
        if count:
            parts.append(f"{count} {unit}" if count == 1 else f"{count} {unit}s")
    return parts[0].removeprefix("1 ") if len(parts) == 1 else " ".join(parts)
