"""The calls that are coming to one endpoint, and how they would queue under its rate limit."""

from collections import Counter, defaultdict
from typing import NamedTuple

from duebell.rules.forecast.runs import Runs
from duebell.timing.instants import MINUTE, SECOND, Instant


class Queueing(NamedTuple):
    longest_wait: float = 0  # in milliseconds
    too_late: int = 0
    first_too_late_at: Instant | None = None


class Demand:
    def __init__(self) -> None:
        self.cells = 0  # a measure of its memory
        self._minutes: defaultdict[Instant, dict[float, int]] = defaultdict(
            dict
        )  # calls by how late they may start

    def add(self, runs: Runs) -> None:
        due_at, allowed_lateness, size = runs
        calls = self._minutes[due_at - due_at % MINUTE]
        self.cells += allowed_lateness not in calls
        calls[allowed_lateness] = calls.get(allowed_lateness, 0) + size

    def buckets(self, width: int, now: Instant) -> Counter[Instant]:
        """Calls by the start of their bucket. What is overdue falls into the current one."""
        totals: Counter[Instant] = Counter()
        for minute, calls in self._minutes.items():
            totals[max(minute, now) // width * width] += sum(calls.values())
        return totals

    def queueing(self, per_second: int, now: Instant) -> Queueing:
        """Oldest first, as if each minute's calls came at once. A skipped run takes no slot."""
        slot = SECOND / per_second
        free_at = float(now)
        longest_wait, too_late, first_too_late_at = 0.0, 0, None
        for minute in sorted(self._minutes):
            due_at = now if minute <= now < minute + MINUTE else minute
            free_at = max(free_at, due_at)
            calls = self._minutes[minute]
            # They are mixed evenly, so the same share of each kind is unserved until it is too late.
            unserved, competing = 1.0, sum(calls.values())
            for allowed_lateness, size in sorted(calls.items()):
                served = min(unserved, max(0, due_at + allowed_lateness - free_at) / (competing * slot))
                free_at += served * competing * slot
                unserved -= served
                competing -= size
                if skipped := round(unserved * size):
                    too_late += skipped
                    first_too_late_at = first_too_late_at or minute
            if unserved < 1:
                longest_wait = max(longest_wait, free_at - due_at)
        return Queueing(longest_wait, too_late, first_too_late_at)
