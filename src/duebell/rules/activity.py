"""Running totals of what happened, kept per quarter of an hour so that charts need not read history."""

from bisect import bisect_left
from collections import Counter

from duebell.rules.occurrences.occurrence import Occurrence
from duebell.timing.instants import HOUR, MINUTE, SECOND

PERIOD = 15 * MINUTE
PASSED_OVER = "passed_over"  # times that an outage left with no occurrence
# These are kept for each whole day, by UTC.
DAY_CALLS, DAY_FAILED_CALLS = "day:calls", "day:failed_calls"
LATENESS_BOUNDS = (10, 100, SECOND, 10 * SECOND, MINUTE, 10 * MINUTE, HOUR)

_LATENESS_MEASURES = (*(f"started_within:{bound}" for bound in LATENESS_BOUNDS), "started_within:more")


def lateness_measure(lateness_ms: int) -> str:
    return _LATENESS_MEASURES[bisect_left(LATENESS_BOUNDS, lateness_ms)]


def settled_measure(occurrence: Occurrence) -> str:
    return f"{occurrence.state}:{occurrence.reason}" if occurrence.reason else occurrence.state


def lateness_counts(totals: Counter[str]) -> list[int]:
    """First attempts that started within each of LATENESS_BOUNDS and no earlier one, and then the rest."""
    return [totals[measure] for measure in _LATENESS_MEASURES]
