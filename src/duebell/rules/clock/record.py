"""What all nodes know of the clock's past. Every instant here is real time, also under a test clock."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from duebell.timing.instants import DAY, HOUR, MINUTE, SECOND, Instant

Span = tuple[Instant, Instant]
# The work that follows a step back, in order. The last three would do harm if the clock came forward again.
Repair = Literal["endpoints", "alerts", "waits", "plans", "secrets", "expiries"]
LASTING_REPAIRS: tuple[Repair, ...] = ("plans", "secrets", "expiries")

LEAP = HOUR  # a longer step ahead is doubted
PROVING = 10 * MINUTE  # how long a step must hold to be believed
SLACK = 2 * SECOND  # a shorter step is not worth noticing
NOTE_EVERY = MINUTE
GAPS_KEPT = 8


class Leap(Struct, frozen=True):
    """A step ahead that is still in doubt."""

    size: int
    to: Instant


class StepBack(Struct, frozen=True):
    size: int
    to: Instant
    undoes_leap: bool
    repair: Repair | None = "endpoints"  # None once all are done
    cursor: str = ""  # the last id that this repair has dealt with

    def may_be_undone(self, now: Instant) -> bool:
        """If the step was the mistake, a return to the old time is no leap."""
        return not self.undoes_leap and now < self.to + DAY

    def is_repair_due(self, now: Instant) -> bool:
        if self.repair in LASTING_REPAIRS:
            return self.undoes_leap or now >= self.to + PROVING
        return self.repair is not None


class ClockRecord(Struct, frozen=True, omit_defaults=True):
    seen_at: Instant | None = None  # the time that the nodes last went by
    leap: Leap | None = None
    step_back: StepBack | None = None
    gaps: tuple[Span, ...] = ()  # that no node lived through: leaps that were believed, and long outages
    prune_from: Instant = 0
    gone_back: int = 0  # all steps back together; ids add it to the time, so that they stay in order

    def is_behind(self, now: Instant, leap: Leap | None, step_back: int) -> bool:
        return bool(step_back) or leap != self.leap or now - (self.seen_at or 0) >= NOTE_EVERY


def note(record: ClockRecord, now: Instant, leap: Leap | None, step_back: int) -> ClockRecord:
    """`now` is the time that a node goes by, `leap` what it doubts, and `step_back` what none has noted."""
    if step_back:
        record = _note_step_back(record, now, step_back)
    elif record.seen_at is not None and now - record.seen_at > LEAP:
        record = _note_gap(record, record.seen_at, now)
    return replace(record, seen_at=now, leap=leap)


def _note_step_back(record: ClockRecord, now: Instant, size: int) -> ClockRecord:
    step = StepBack(size, now, undoes_leap=any(start - MINUTE <= now < end for start, end in record.gaps))
    if (earlier := record.step_back) and earlier.repair is not None:
        step = replace(step, size=size + earlier.size, undoes_leap=step.undoes_leap or earlier.undoes_leap)
    prune_from = min(record.prune_from, now + DAY)
    return replace(record, step_back=step, prune_from=prune_from, gone_back=record.gone_back + size)


def _note_gap(record: ClockRecord, start: Instant, end: Instant) -> ClockRecord:
    # A machine that is off every night would never prune if each night counted.
    if record.leap is not None or end - start > DAY:
        record = replace(record, prune_from=end + DAY)
    step = record.step_back
    if step and step.may_be_undone(start) and end >= start + step.size - LEAP:
        start += step.size  # the time up to there was lived before the step back
        record = replace(record, step_back=None)
    if end - start <= LEAP:
        return record
    longest = sorted(record.gaps, key=lambda gap: gap[0] - gap[1])[: GAPS_KEPT - 1]
    return replace(record, gaps=(*longest, (start, end)))
