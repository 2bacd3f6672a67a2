"""A node's own count of the time, against which it judges each reading of the database's clock."""

import math
from typing import NamedTuple

from duebell.rules.clock.record import LEAP, NOTE_EVERY, PROVING, SLACK, ClockRecord, Leap
from duebell.timing.instants import MINUTE, Instant


class Reading(NamedTuple):
    instant: Instant
    record: ClockRecord
    # This node's timer, in milliseconds, on either side of the reading. No step of a clock moves it.
    asked_at: int
    answered_at: int


class Count(NamedTuple):
    now: Instant  # the time to go by
    reading: Reading
    leap: Leap | None = None
    step_back: int = 0  # how far the clock has gone back, until a node has noted that in the record
    stepped_at: int | None = None  # by the timer: when a step of any size was last noticed

    @property
    def id_time(self) -> Instant:
        """Ids sort by this, so it runs on when the clock goes back."""
        return self.now + self.reading.record.gone_back + self.step_back

    @property
    def allows_pruning(self) -> bool:
        """Not until a gap has been noted, either, since noting it may stop pruning for a day."""
        record = self.reading.record
        has_gap = record.seen_at is not None and self.now - record.seen_at > LEAP
        return not (self.leap or record.leap or has_gap) and self.now >= record.prune_from

    @property
    def since_step(self) -> float:
        return math.inf if self.stepped_at is None else self.reading.answered_at - self.stepped_at


def count_on(last: Count | None, reading: Reading) -> Count:
    if last is None:
        return _first_count(reading)
    earliest = last.now + reading.asked_at - last.reading.answered_at
    latest = last.now + reading.answered_at - last.reading.asked_at
    if last.stepped_at is not None and reading.asked_at < last.stepped_at:
        return last  # another thread's reading, which may be from before that step
    step_back = last.step_back if reading.record.gone_back <= last.reading.record.gone_back else 0
    leap = _shared_leap(reading) or _own_leap(reading, last.leap, earliest, latest + step_back)
    now = reading.instant - (leap.size if leap else 0)
    step = now - max(earliest, min(now, latest))
    if abs(step) <= SLACK and leap == last.leap:
        return Count(now, reading, leap, step_back, last.stepped_at)
    if leap and not last.leap:  # a node that started during the leap learns of it, and takes nothing back
        step_back = 0
    elif step > SLACK:
        step_back = step_back - step if step_back - step > SLACK else 0
    elif step < -SLACK and reading.record.gone_back <= last.reading.record.gone_back:
        step_back -= step
    return Count(now, reading, leap, step_back, reading.answered_at)


def _first_count(reading: Reading) -> Count:
    """A node that has just started cannot tell a leap from an outage, unless another has seen the leap."""
    leap, seen_at = _shared_leap(reading), reading.record.seen_at
    now = reading.instant - (leap.size if leap else 0)
    went_back = seen_at is not None and now < seen_at - SLACK
    return Count(now, reading, leap, (seen_at or 0) + NOTE_EVERY - now if went_back else 0)


def _shared_leap(reading: Reading) -> Leap | None:
    leap = reading.record.leap
    return leap if leap and leap.to <= reading.instant < leap.to + PROVING else None


def _own_leap(reading: Reading, doubted: Leap | None, earliest: Instant, latest: Instant) -> Leap | None:
    instant, record = reading.instant, reading.record
    if record.step_back and record.step_back.may_be_undone(earliest):
        latest += record.step_back.size
    # If other nodes have lived up to this time, it was this node's machine that stood still.
    if instant - max(latest, record.seen_at or 0) <= LEAP:
        return None
    for leap in (record.leap, doubted):
        if leap and abs(instant - leap.size - earliest) <= MINUTE:
            return leap if instant < leap.to + PROVING else None
    return Leap(instant - earliest, instant)
