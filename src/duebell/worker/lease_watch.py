"""When other nodes' leases end, by this node's own timer, so that no later step of the clock moves that."""

from collections.abc import Iterable

from duebell.rules.clock.counting import Count
from duebell.rules.occurrences.attempts import LEASE, Lease
from duebell.timing.instants import SECOND, Instant

# A living node's lease looks expired after an outage, or a step that no other node saw. It gets this long.
GRACE_SECONDS = 3.0


class LeaseWatch:
    def __init__(self) -> None:
        self._ends: dict[tuple[str, Instant], float] = {}  # by id and expiry, so a renewal starts afresh

    def note(self, overdue: Iterable[Lease], count: Count, timer: float) -> None:
        # A step back can make a dead node's lease look fresh for a while, so none is forgotten at once.
        ends = {key: end for key, end in self._ends.items() if end > timer - LEASE / SECOND}
        for lease in overdue:
            # A step ends the leases of living nodes too, until they renew.
            left = min(max(lease.expires_at - count.now, LEASE - count.since_step), LEASE)
            ends[_key(lease)] = self._ends.get(_key(lease), timer + max(left / SECOND, GRACE_SECONDS))
        self._ends = ends

    def note_end_of_outage(self, timer: float) -> None:
        self._ends = {key: max(end, timer + GRACE_SECONDS) for key, end in self._ends.items()}

    def put_off(self, lease: Lease, until: float) -> None:
        self._ends[_key(lease)] = until

    def end_of(self, lease: Lease) -> float:
        return self._ends[_key(lease)]


def _key(lease: Lease) -> tuple[str, Instant]:
    return lease.id, lease.expires_at
