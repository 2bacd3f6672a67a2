"""Work out what a tzdata release would do to a server's schedules. It only reads."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import cast

from msgspec import Struct, field

from duebell.client import Client
from duebell.client.tzdata import ScheduleName, TimingGroup
from duebell.timing.calendar import Calendar, CalendarRule, Cycle, CycleUnit, OnClosed
from duebell.timing.clock_changes import latest_reading, resolve
from duebell.timing.comparison import ZoneComparison, count_matches
from duebell.timing.cron import LATEST_VERSION, parse_cron
from duebell.timing.errors import TimingError
from duebell.timing.instants import (
    DAY,
    SECOND,
    Instant,
    LocalTime,
    format_local,
    from_datetime,
    parse_date_time,
    to_datetime,
)
from duebell.timing.matches import Matches
from duebell.timing.recurrence import Cron
from duebell.timing.timetable import Timetable
from duebell.timing.zones import Tzdata, release_order

YEAR = 366 * DAY
EXAMPLES = 3


class Move(Struct, rename="camel"):
    schedule: ScheduleName
    cron: str | None
    local_time: str
    old: datetime
    new: datetime


class Loss(Struct, rename="camel"):
    schedule: ScheduleName
    detail: str


class ZoneDiff(Struct, rename="camel"):
    time_zone: str
    schedules: int = 0
    move_now: int = 0
    move_within_year: int = 0
    move_if_resumed: int = 0
    disabled: int = 0
    examples: list[Move] = field(default_factory=list)
    disabled_examples: list[Loss] = field(default_factory=list)


class ReleaseDiff(Struct, rename="camel"):
    in_force: str
    candidate: str
    is_downgrade: bool
    now: datetime
    zones: list[ZoneDiff]  # those in use whose rules differ


def compare(client: Client, candidate: Tzdata, count_done: Callable[[int], None]) -> ReleaseDiff:
    in_use = client.tzdata.zones()
    current = Tzdata.from_rules(in_use.in_force, {zone.time_zone: zone.rules for zone in in_use.zones})
    zones = []
    for name in (zone.time_zone for zone in in_use.zones):
        if current.fingerprint(name) != candidate.fingerprint(name):
            trial = _ZoneTrial(name, current, candidate, from_datetime(in_use.now))
            for group in client.tzdata.timings(name):
                trial.add(group)
                count_done(group.schedules)
            zones.append(trial.diff)
    is_downgrade = release_order(candidate.version) < release_order(current.version)
    return ReleaseDiff(current.version, candidate.version, is_downgrade, in_use.now, zones)


class _ZoneTrial:
    def __init__(self, name: str, current: Tzdata, candidate: Tzdata, now: Instant) -> None:
        self.diff = ZoneDiff(name)
        self._now = now
        self._current = current
        self._gone: str | None = None
        try:
            self._change = ZoneComparison(current.zone(name), candidate.zone(name), now, now + YEAR)
        except TimingError as error:
            self._gone = error.detail

    def add(self, group: TimingGroup) -> None:
        self.diff.schedules += group.schedules
        if cause := self._gone or _why_unreadable(group):
            self.diff.disabled += group.schedules
            if len(self.diff.disabled_examples) < EXAMPLES:
                self.diff.disabled_examples.append(Loss(group.example, cause))
            return
        unstarted = {_local(run.local_time): from_datetime(run.planned_for) for run in group.unstarted}
        moved = [local for local, at in unstarted.items() if resolve(self._change.new, local) != at]
        if moved:
            self.diff.move_now += group.schedules
        first = moved[0] if moved else self._first_later_move(group, unstarted)
        if first is None:
            return
        old, new = unstarted.get(first, resolve(self._change.old, first)), resolve(self._change.new, first)
        is_within_year = min(old, new) <= self._now + YEAR
        if is_within_year and group.paused:
            self.diff.move_if_resumed += group.schedules
        elif is_within_year:
            self.diff.move_within_year += group.schedules
        if moved or is_within_year:
            self._note(
                Move(group.example, group.cron, format_local(first), to_datetime(old), to_datetime(new))
            )

    def _first_later_move(self, group: TimingGroup, unstarted: Iterable[LocalTime]) -> LocalTime | None:
        """Among the times that have no occurrence yet."""
        change = self._change
        if group.cron is None:
            once = _local(group.local_time or "")
            return once if group.paused and change.moves(once) else None
        if group.paused:
            start = max(self._now, from_datetime(group.starts_at) - 1 if group.starts_at else 0)
            after: LocalTime | None = latest_reading(change.old, start // SECOND)
        else:
            after = max(unstarted, default=None)
        matches = self._matches(group, Cron(group.cron, self.diff.time_zone))
        if after is None or (first := change.first_moved(matches, after)) is None:
            return None
        earliest = min(resolve(change.old, first), resolve(change.new, first))
        if group.ends_at and earliest > from_datetime(group.ends_at):
            return None
        if group.times_left is not None:
            left = group.times_left if group.paused else group.times_left - 1  # the planned one takes one
            if left <= 0 or count_matches(matches, after, first, left + 1) > left:
                return None
        return first

    def _matches(self, group: TimingGroup, cron: Cron) -> Matches:
        rule = None
        if used := group.calendar:
            calendar = Calendar(
                weekend=frozenset(used.weekend), closed=frozenset(used.closed), open=frozenset(used.open)
            )
            rule = CalendarRule(calendar, cast(OnClosed, used.on_closed), used.offset)
        timetable = Timetable(
            cron,
            self._current,
            anchor=0,
            starts_at=from_datetime(group.starts_at) if group.starts_at else None,
            cycle=Cycle(cast(CycleUnit, group.cycle.unit), group.cycle.length) if group.cycle else None,
            calendar=rule,
        )
        return timetable.matches(cron, self._change.old)

    def _note(self, move: Move) -> None:
        """Keep the soonest few, each for another local time."""
        examples = self.diff.examples
        if all(each.local_time != move.local_time for each in examples):
            examples.append(move)
            examples.sort(key=lambda each: each.old)
            del examples[EXAMPLES:]


def _why_unreadable(group: TimingGroup) -> str | None:
    if not group.settings_readable:
        return "The stored settings cannot be read."
    if group.cron is None:
        return None if group.local_time else "The stored timing is incomplete."
    try:
        parse_cron(group.cron, LATEST_VERSION)
    except TimingError as error:
        return error.detail
    return None


def _local(text: str) -> LocalTime:
    return parse_date_time(text, "localTime")[0]
