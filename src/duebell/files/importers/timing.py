"""Checks an imported cron expression, and says where Duebell's clock differs from its old one."""

import re
from functools import cache
from itertools import pairwise
from typing import NamedTuple
from zoneinfo import ZoneInfo

from duebell.files.importers.jobs import NotConverted
from duebell.timing.clock_changes import change_between, offset_at
from duebell.timing.cron import normalise, parse_cron
from duebell.timing.errors import TimingError
from duebell.timing.instants import DAY, MINUTE, Instant, LocalTime
from duebell.timing.zones import Tzdata

_DAYS_AHEAD = 5 * 366
_NAMES_FOR_UTC = re.compile(r"(etc/)?(utc|uct|gmt([+-]?0)?|zulu|universal|greenwich)", re.I)
_SUCCESSOR_OF_ALIAS = re.compile(r" is a legacy alias\. Use (\S+)\.$")


class Timing(NamedTuple):
    cron: str
    time_zone: str
    meets_skipped_time: bool
    meets_repeated_time: bool

    @property
    def fields(self) -> list[str]:
        return normalise(self.cron).split()

    @property
    def shortest_gap(self) -> int:
        """In seconds, as if every day matched."""
        pattern = parse_cron(self.cron)
        times = sorted(
            hour * 60 + minute for hour in pattern.hours.values for minute in pattern.minutes.values
        )
        return 60 * min(later - earlier for earlier, later in pairwise([*times, times[0] + 24 * 60]))


def read_zone(name: str, tzdata: Tzdata) -> str:
    """Raises TimingError. To a system, an alias such as US/Eastern or Etc/UTC has its successor's rules."""
    if _NAMES_FOR_UTC.fullmatch(name.strip()):
        return "UTC"
    try:
        return tzdata.spelling(name)
    except TimingError as error:
        if successor := _SUCCESSOR_OF_ALIAS.search(error.detail):
            return successor[1]
        raise


def read_timing(cron: str, zone_name: str, now: Instant, tzdata: Tzdata) -> Timing:
    try:
        pattern = parse_cron(cron)
        zone = read_zone(zone_name, tzdata)
    except TimingError as error:
        raise NotConverted(error.detail) from None
    met = {
        "skipped" if before < after else "repeated"
        for before, after in _clock_changes(tzdata.zone(zone), now // DAY)
        if pattern.first_after(min(before, after) // MINUTE - 1) < max(before, after)
    }
    return Timing(cron, zone, "skipped" in met, "repeated" in met)


def day_field_warnings(timing: Timing) -> list[str]:
    _, _, day, _, weekday = timing.fields
    if "*" in (day, weekday):
        return []
    rule = (
        "one begins with *, so both must match"
        if day.startswith("*") or weekday.startswith("*")
        else "a day that matches either one runs"
    )
    return [f"Both day fields are restricted: {rule}. That is Vixie cron's rule; others differ."]


@cache
def _clock_changes(zone: ZoneInfo, today: int) -> list[tuple[LocalTime, LocalTime]]:
    """What clocks show just before and after each of the coming changes."""
    changes = []
    for start in range(today * DAY, (today + _DAYS_AHEAD) * DAY, 2 * DAY):
        before, after = offset_at(zone, start), offset_at(zone, start + 2 * DAY)
        if before != after:
            instant = change_between(zone, start, start + 2 * DAY)
            changes.append((instant + before, instant + after))
    return changes
