"""The order in which claimed calls start: within each endpoint's limit, and the projects in turn."""

import asyncio
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from time import monotonic

from duebell.rules.occurrences.attempts import LEASE
from duebell.store.queries.installation import Moment
from duebell.worker.claiming import TURN_SIZE
from duebell.worker.claims import Claim

# A call is given up this long before its lease ends, so that it is over before another node repeats it.
HOLD_SECONDS = LEASE / 1000 - 1.5
# Starting a few at a time keeps each pass of the event loop short, so the API answers during a rush.
STARTS_PER_PASS = 16
# With up to this many endpoints, a lone call goes first. With more, most are lone, so none does.
FEW_ENDPOINTS = 40


@dataclass(slots=True)
class HeldClaim:
    claim: Claim
    moment: Moment  # when it was claimed
    leased_at: float  # by this node's timer; renewal moves it on
    task: asyncio.Task[None] | None = None
    slot_wanted_at: float | None = None  # set if it was claimed ahead, and had to wait for a slot
    has_slot: bool = False
    is_written: bool = False
    is_finished: bool = False

    def may_write(self) -> bool:
        """The node may have frozen while connecting, and lost the lease."""
        self.is_written = not self.is_finished and monotonic() <= self.leased_at + HOLD_SECONDS
        return self.is_written


@dataclass(slots=True)
class _EndpointCalls:
    limit: int = 0
    unfinished: int = 0
    with_slots: int = 0
    without_slots: deque[HeldClaim] = field(default_factory=deque)


class Starts:
    def __init__(self, start: Callable[[HeldClaim], None]) -> None:
        self.by_project: Counter[str] = Counter()  # unfinished calls
        self.keeps_up = asyncio.Event()
        self.keeps_up.set()
        self._start = start
        self._endpoints: dict[str, _EndpointCalls] = {}
        self._lines: dict[
            str, deque[HeldClaim]
        ] = {}  # by project: calls that have a slot and are yet to start

    @property
    def by_endpoint(self) -> Counter[str]:
        return Counter({id: calls.unfinished for id, calls in self._endpoints.items()})

    def add(self, claims: list[HeldClaim]) -> None:
        is_starting, now = bool(self._lines), monotonic()
        for held in claims:
            lease = held.claim.lease
            calls = self._endpoints.get(lease.endpoint_id) or self._endpoints.setdefault(
                lease.endpoint_id, _EndpointCalls()
            )
            calls.limit = held.claim.own_limit
            calls.unfinished += 1
            self.by_project[lease.project_id] += 1
            if calls.with_slots >= calls.limit:
                held.slot_wanted_at = now
                calls.without_slots.append(held)
                continue
            calls.with_slots += 1
            held.has_slot = True
            line = self._lines.get(lease.project_id) or self._lines.setdefault(lease.project_id, deque())
            if calls.unfinished == 1 and len(self._endpoints) <= FEW_ENDPOINTS:
                line.appendleft(held)  # a quiet endpoint does not wait behind another's rush
            else:
                line.append(held)
        if self._lines and not is_starting:
            self._start_some()

    def finish(self, held: HeldClaim) -> None:
        lease = held.claim.lease
        calls = self._endpoints[lease.endpoint_id]
        calls.unfinished -= 1
        calls.with_slots -= held.has_slot
        self.by_project[lease.project_id] -= 1
        if not self.by_project[lease.project_id]:
            del self.by_project[lease.project_id]
        if not calls.unfinished:
            del self._endpoints[lease.endpoint_id]
        while calls.without_slots and calls.with_slots < calls.limit:
            if not (following := calls.without_slots.popleft()).is_finished:
                calls.with_slots += 1
                following.has_slot = True
                self._start(following)

    def without_slots_since(self, instant: float) -> list[str]:
        """The leases of the calls that have waited that long."""
        waiting = (held for calls in self._endpoints.values() for held in calls.without_slots)
        return [held.claim.lease.id for held in waiting if (held.slot_wanted_at or instant) < instant]

    def _start_some(self) -> None:
        each = max(1, STARTS_PER_PASS // len(self._lines))
        for project_id in list(self._lines)[:STARTS_PER_PASS]:
            line = self._lines.pop(project_id)
            for _ in range(min(each, len(line))):
                if not (held := line.popleft()).is_finished:
                    self._start(held)
            if line:
                self._lines[project_id] = line
        if sum(map(len, self._lines.values())) > TURN_SIZE:
            self.keeps_up.clear()
        else:
            self.keeps_up.set()
        if self._lines:
            asyncio.get_running_loop().call_soon(self._start_some)
