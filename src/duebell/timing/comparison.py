"""One zone under two tzdata releases: which local times get another instant."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from zoneinfo import ZoneInfo

from duebell.timing.clock_changes import change_between, offset_at, resolve
from duebell.timing.instants import DAY, HOUR, MINUTE, Instant, LocalTime
from duebell.timing.matches import Matches


class ZoneComparison:
    """Finds the stretches of local time that move once, so that no expression is walked run by run."""

    def __init__(self, old: ZoneInfo, new: ZoneInfo, start: Instant, end: Instant) -> None:
        self.old = old
        self.new = new
        first, last = start - DAY, end + DAY  # as local times, whatever the offset
        edges = sorted({first, last, *_edges(old, first, last), *_edges(new, first, last)})
        # Between two edges each release maps times along a straight line, so the two ends decide.
        self._moving = [
            (low, high) for low, high in pairwise(edges) if self.moves(low) or self.moves(high - 1)
        ]
        self.first_moved = lru_cache(maxsize=16_384)(self._first_moved)

    def moves(self, local: LocalTime) -> bool:
        return resolve(self.old, local) != resolve(self.new, local)

    def _first_moved(self, matches: Matches, after: LocalTime) -> LocalTime | None:
        """The first run after a local time that moves. One slightly beyond the period may be given."""
        for low, high in self._moving:
            local = max(after, low - 1)
            while local < high and (local := matches.first_run_after(local) or high) < high:
                if self.moves(local):
                    return local
        return None


@lru_cache(maxsize=16_384)
def count_matches(matches: Matches, after: LocalTime, until: LocalTime, most: int) -> int:
    """The runs after one local time and up to another, but at most `most`. Counted a day at a time."""
    pattern = matches.pattern
    times = sorted(
        hour * HOUR + minute * MINUTE for hour in pattern.hours.values for minute in pattern.minutes.values
    )
    count = 0
    while count < most and (local := matches.first_run_after(after)) is not None and local <= until:
        midnight = local - local % DAY
        count += bisect_right(times, until - midnight) - bisect_left(times, local - midnight)
        after = midnight + DAY - 1
    return min(count, most)


def _edges(zone: ZoneInfo, start: Instant, end: Instant) -> Iterator[LocalTime]:
    """What the clocks show just before and just after each change."""
    for day in range(start - DAY, end + DAY, DAY):
        before, after = offset_at(zone, day), offset_at(zone, day + DAY)
        if before != after:
            change = change_between(zone, day, day + DAY)
            yield from (change + before, change + after)
