"""Between wall clocks and instants: the rules for skipped and repeated local times.

Everything rests on `offset_at`, and on no zone changing its clocks twice within two days.
"""

from bisect import bisect_left
from datetime import datetime, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from duebell.timing.instants import DAY, MINUTE, SECOND, Instant, LocalTime

_MILLISECOND = timedelta(milliseconds=1)


def offset_at(zone: ZoneInfo, instant: Instant) -> int:
    """How many milliseconds the zone's clocks are ahead of UTC at an instant."""
    utc_reading = datetime(1970, 1, 1, tzinfo=zone) + _MILLISECOND * instant
    # Datetimes that share a tzinfo subtract as plain readings, so `fold` plays no part.
    return (zone.fromutc(utc_reading) - utc_reading) // _MILLISECOND


def instants_showing(zone: ZoneInfo, local: LocalTime) -> list[Instant]:
    """When the zone's clocks show `local`, in order: never if it is skipped, twice if it is repeated."""
    offsets = {offset_at(zone, local - DAY), offset_at(zone, local + DAY)}
    return sorted(local - offset for offset in offsets if offset_at(zone, local - offset) == offset)


@lru_cache(maxsize=4096)
def resolve(zone: ZoneInfo, local: LocalTime) -> Instant:
    """When a local time runs: at the jump if it is skipped, and on the first pass if it is repeated."""
    instants = instants_showing(zone, local)
    return instants[0] if instants else change_between(zone, local - DAY, local + DAY)


@lru_cache(maxsize=4096)
def latest_reading(zone: ZoneInfo, second: int) -> LocalTime:
    """The latest whole second that the zone's clocks have shown by a given second since 1970.

    Once clocks go back, it stands still until they catch up. Exactly the local times above it
    therefore resolve to later instants.
    """
    instant = second * SECOND
    offset, earlier_offset = offset_at(zone, instant), offset_at(zone, instant - DAY)
    if earlier_offset <= offset:
        return instant + offset
    last_before_change = change_between(zone, instant - DAY, instant) - SECOND
    return max(instant + offset, last_before_change + earlier_offset)


def minute_reached(zone: ZoneInfo, instant: Instant) -> int:
    """The wall-clock minute up to which every match has had its turn; all that a cron lookup depends on."""
    return latest_reading(zone, instant // SECOND) // MINUTE


def change_between(zone: ZoneInfo, start: Instant, end: Instant) -> Instant:
    """The instant of the one clock change that lies after `start` and no later than `end`."""
    old_offset = offset_at(zone, start)
    seconds = range(start - start % SECOND, end + 1, SECOND)
    return seconds[bisect_left(seconds, True, key=lambda instant: offset_at(zone, instant) != old_offset)]
