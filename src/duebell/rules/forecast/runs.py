"""The runs to come of schedules that share a timing, to the minute."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

from duebell.definition.settings import Settings
from duebell.definition.stored import read_settings
from duebell.definition.stored_json import read_or
from duebell.rules.calendars import calendar_rule, cycle_of
from duebell.rules.context import Context
from duebell.rules.occurrences.lateness import staleness_window
from duebell.timing.errors import TimingError
from duebell.timing.instants import LAST_INSTANT, MINUTE, SECOND, Instant
from duebell.timing.recurrence import Cron
from duebell.timing.timetable import Timetable


class Cohort(NamedTuple):
    """Unstarted occurrences and waiting retries that differ in nothing that a forecast can see."""

    endpoint_id: str
    is_planned: bool  # so more times follow it
    may_be_late: bool  # false for retries, triggers and replays
    due_at: Instant  # rounded down
    planned_for: Instant
    every_seconds: int | None
    cron: str | None
    time_zone: str | None
    settings: str
    times_due: int
    skips: str | None
    size: int


class Runs(NamedTuple):
    due_at: Instant
    allowed_lateness: float  # how many milliseconds late they may start
    size: int


class Horizon:
    """From the current minute through the minute that starts at `last`. Long loops call `on_step`."""

    def __init__(self, length: int, project_id: str, context: Context, on_step: Callable[[], None]) -> None:
        self.now = now = context.now
        self.first = now - now % MINUTE
        self.last = self.first + length
        self.end = self.last + MINUTE
        self._project_id = project_id
        self._context = context
        self._on_step = on_step
        self._cron_times = lru_cache(maxsize=128)(self._list_cron_times)

    def runs(self, cohort: Cohort) -> Iterator[Runs]:
        settings = read_settings(cohort.settings)
        skipped = {at for _, at in read_or(cohort.skips or "[]", list[tuple[int, int]], [])}
        is_skipped = cohort.is_planned and cohort.planned_for in skipped
        try:
            times = self._times_after(cohort, settings)
        except TimingError:
            return  # it will be disabled when it comes due
        if not times:
            if not is_skipped:
                yield Runs(
                    cohort.due_at, staleness_window(settings) if cohort.may_be_late else math.inf, cohort.size
                )
            return
        # A waiting occurrence has been counted in times_due; a planned one has not.
        left = (settings.max_occurrences or math.inf) - cohort.times_due - cohort.is_planned
        ends_at = settings.last_instant or LAST_INSTANT
        first_gap = times[0] - cohort.planned_for
        if not is_skipped:
            yield Runs(
                cohort.due_at,
                _allowed_lateness(settings, first_gap, left > 0 and times[0] <= ends_at),
                cohort.size,
            )
        if not cohort.is_planned:
            return
        # After an outage, the times that were missed are passed over.
        start = bisect_right(times, self.first - 1 - (cohort.due_at - cohort.planned_for))
        for time, following in pairwise(islice(times, start, None)):
            if left <= 0 or time > ends_at or time >= self.end:
                return
            left -= 1
            allowed_lateness = _allowed_lateness(
                settings, following - time, left > 0 and following <= ends_at
            )
            for offset, size in _offsets(cohort, settings, first_gap, following - time):
                if time + offset < self.end and time not in skipped:
                    yield Runs(time + offset, allowed_lateness, size)

    def _times_after(self, cohort: Cohort, settings: Settings) -> Sequence[Instant]:
        """Nominal times, up to the first that is past the horizon."""
        if not cohort.may_be_late:
            return ()
        if cohort.every_seconds:
            interval = cohort.every_seconds * SECOND
            return range(cohort.planned_for + interval, self.end + interval, interval)
        if cohort.cron is None or cohort.time_zone is None:
            return ()
        cron = Cron(cohort.cron, cohort.time_zone)
        following = self._timetable(cron, settings).first_after(cohort.planned_for)
        if following is None:
            return ()
        earliest = self.first - settings.spread_seconds * SECOND
        later = (
            self._cron_times(cron, settings, max(following.at, earliest - 1))
            if following.at < self.end
            else []
        )
        return [following.at, *later]

    def _timetable(self, cron: Cron, settings: Settings) -> Timetable:
        stored = self._context.calendar(self._project_id, settings.calendar) if settings.calendar else None
        return Timetable(
            cron,
            self._context.tzdata,
            anchor=0,
            starts_at=settings.starts_at,
            cycle=cycle_of(settings),
            calendar=calendar_rule(settings, stored),
        )

    def _list_cron_times(self, cron: Cron, settings: Settings, after: Instant) -> list[Instant]:
        timetable, times = self._timetable(cron, settings), []
        while after < self.end and (time := timetable.first_after(after)):
            times.append(after := time.at)
            self._on_step()
        return times


def _allowed_lateness(settings: Settings, gap: int, has_next: bool) -> float:
    if settings.lateness_policy == "catchUp" or not has_next:
        return staleness_window(settings)
    return gap if settings.max_staleness_seconds is None else min(gap, staleness_window(settings))


def _offsets(cohort: Cohort, settings: Settings, first_gap: int, gap: int) -> list[tuple[int, int]]:
    """How many of the cohort are spread how far into a gap."""
    spread = settings.spread_seconds * SECOND
    if spread < first_gap or first_gap % gap == 0:
        return [((cohort.due_at - cohort.planned_for) % gap, cohort.size)]
    # The first gap has wrapped their offsets, so they are shared evenly among those that would look the same.
    possible = range((cohort.due_at - cohort.planned_for) % first_gap, spread + 1, first_gap)
    chosen = min(len(possible), cohort.size)
    return [
        (possible[place * len(possible) // chosen] % gap, (cohort.size + place) // chosen)
        for place in range(chosen)
    ]
