"""Warnings about timing that is valid but may not do what its author expects."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple
from zoneinfo import ZoneInfo

from duebell.timing.clock_changes import instants_showing, offset_at, resolve
from duebell.timing.cron import LATEST_VERSION, normalise, parse_cron
from duebell.timing.instants import DAY, Instant, format_instant, format_local
from duebell.timing.recurrence import At, Cron, Every, LocalAt, Recurrence
from duebell.timing.zones import Tzdata

_DAYS_AHEAD = 400  # a full year of clock changes, whose dates drift


class Advice(NamedTuple):
    code: str
    detail: str


def timing_warnings(recurrence: Recurrence, now: Instant, tzdata: Tzdata) -> list[Advice]:
    match recurrence:
        case Cron():
            zone = tzdata.zone(recurrence.time_zone)
            return _repeated_hour(recurrence, now, zone) + _either_day(recurrence)
        case At():
            return _in_past(recurrence.at, now)
        case LocalAt():
            zone = tzdata.zone(recurrence.time_zone)
            return _in_past(resolve(zone, recurrence.local), now) + _at_clock_change(recurrence, zone)
        case Every():
            return []


def _in_past(at: Instant, now: Instant) -> list[Advice]:
    if at >= now:
        return []
    detail = f"{format_instant(at)} has passed. It runs at once if the lateness policy allows, or is skipped."
    return [Advice("at_in_past", detail)]


def _at_clock_change(once: LocalAt, zone: ZoneInfo) -> list[Advice]:
    passes = len(instants_showing(zone, once.local))
    if passes == 1:
        return []
    local, at = format_local(once.local), format_instant(resolve(zone, once.local))
    if passes == 0:
        detail = f"Clocks in {once.time_zone} skip {local}. It runs when they jump, at {at}."
        return [Advice("local_time_skipped", detail)]
    detail = f"Clocks in {once.time_zone} show {local} twice. It runs the first time, at {at}."
    return [Advice("local_time_repeated", detail)]


def _repeated_hour(cron: Cron, now: Instant, zone: ZoneInfo) -> list[Advice]:
    pattern = parse_cron(cron.expression, LATEST_VERSION)
    if not pattern.every_hour or not _clocks_go_back(zone, now // DAY):
        return []
    detail = (
        f"When clocks in {cron.time_zone} go back, this schedule rests during the repeated hour, because "
        "each local time runs only once. For an unbroken rhythm, use the time zone UTC or everySeconds."
    )
    return [Advice("repeated_hour", detail)]


def _either_day(cron: Cron) -> list[Advice]:
    if not parse_cron(cron.expression, LATEST_VERSION).either_day:
        return []
    _, _, days, _, weekdays = normalise(cron.expression).split()
    of_every_week = "" if "#" in weekdays else " of every week"
    detail = (
        f"Both day fields are restricted, so a day that matches either one runs: day {days} of the month, "
        f"and also weekday {weekdays}{of_every_week}. If both must match, write * for the day of the month "
        "and let the receiver check the date."
    )
    return [Advice("either_day", detail)]


@lru_cache(maxsize=1024)
def _clocks_go_back(zone: ZoneInfo, today: int) -> bool:
    offsets = (offset_at(zone, day * DAY) for day in range(today - 1, today + _DAYS_AHEAD, 2))
    return any(later < earlier for earlier, later in pairwise(offsets))
