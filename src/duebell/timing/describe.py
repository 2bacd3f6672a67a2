"""A recurrence in plain words."""

import re
from functools import lru_cache

from cronsim.explain import Expression

from duebell.timing.cron import parse_cron
from duebell.timing.cron_fields import Selection
from duebell.timing.instants import LocalTime, format_local
from duebell.timing.recurrence import At, Cron, Every, LocalAt, Recurrence

_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1))
_WRONG_ORDINAL = re.compile(r"(?<=[2-5])([123])th\b")  # cronsim writes "21th"
_ORDINALS = {"1": "1st", "2": "2nd", "3": "3rd"}


def describe(recurrence: Recurrence) -> str:
    match recurrence:
        case At(at):
            return f"Once, on {_date_and_time(at)} (UTC)"
        case LocalAt(local, time_zone):
            return f"Once, on {_date_and_time(local)} ({time_zone})"
        case Every(seconds):
            return f"Every {_interval(seconds)}"
        case Cron(expression, time_zone):
            return f"{_explain(expression)} ({time_zone})"


@lru_cache(maxsize=1024)
def _explain(expression: str) -> str:
    pattern = parse_cron(expression)
    wording = Expression([_clearest(selection) for selection in pattern[:5]])
    wording.day_and = not pattern.either_day
    return _WRONG_ORDINAL.sub(lambda match: _ORDINALS[match[1]], wording.explain())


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
