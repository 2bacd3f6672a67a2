"""A recurrence in plain words."""

from functools import lru_cache

from cronsim.explain import explain

from duebell.timing.cron import parse_cron
from duebell.timing.instants import LocalTime, format_local
from duebell.timing.recurrence import At, Cron, Every, LocalAt, Recurrence

_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1))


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
    return explain(parse_cron(expression).text)


def _date_and_time(local: LocalTime) -> str:
    return format_local(local).replace("T", " at ").removesuffix(":00")


def _interval(seconds: int) -> str:
    parts = []
    for unit, length in _UNITS:
        count, seconds = divmod(seconds, length)
        if count:
            parts.append(f"{count} {unit}" if count == 1 else f"{count} {unit}s")
    return parts[0].removeprefix("1 ") if len(parts) == 1 else " ".join(parts)
