"""When other nodes' leases end, by this node's own timer, so that no later step of the clock moves that."""

import math
from collections.abc import Iterable

from duebell.rules.occurrences.attempts import LEASE, Lease
from duebell.timing.instants import SECOND, Instant

# A living node's lease looks expired after an outage, or a step that no other node saw. It gets this long.
GRACE_SECONDS = 3.0


class LeaseWatch:
    def __init__(self) -> None:
        self._ends: dict[tuple[str, Instant], float] = {}  # by id and expiry, so a renewal starts afresh

    @property
    def first_end(self) -> float:
        return min(self._ends.values(), default=math.inf)

    def note(self, overdue: Iterable[Lease], real_now: Instant | None, timer: float) -> None:
        """`real_now` is None just after a step of the clock, when an expiry cannot be judged by it."""
        ends = {}
        for lease in overdue:
            left = LEASE if real_now is None else min(lease.expires_at - real_now, LEASE)
            ends[_key(lease)] = self._ends.get(_key(lease), timer + max(left / SECOND, GRACE_SECONDS))
        self._ends = ends

    def note_end_of_outage(self, timer: float) -> None:
        self._ends = {key: max(end, timer + GRACE_SECONDS) for key, end in self._ends.items()}

    def put_off(self, lease: Lease, until: float) -> None:
        self._ends[_key(lease)] = until

    def has_ended(self, lease: Lease, timer: float) -> bool:
        return self._ends[_key(lease)] <= timer


def _key(lease: Lease) -> tuple[str, Instant]:
    return lease.id, lease.expires_at
