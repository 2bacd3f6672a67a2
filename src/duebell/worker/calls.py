"""The calls that this node has claimed, from their start until their results are recorded."""

import asyncio
import logging
import math
from collections import Counter, deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from time import monotonic

from duebell.delivery.sender import Sender
from duebell.delivery.shortage import ShortageError
from duebell.obstacles import Obstacles
from duebell.rules.occurrences.attempts import LEASE, Reply
from duebell.store.queries.installation import Moment
from duebell.worker.claiming import TURN_SIZE, Capacity, Claim
from duebell.worker.recording import Report

# A call is given up this long before its lease ends, so that it is over before another node repeats it.
HOLD_SECONDS = LEASE / 1000 - 1.5
# Starting a few at a time keeps each pass of the event loop short, so the API answers during a rush.
STARTS_PER_PASS = 40
# After a shortage the node claims nothing for this long, which also lets other nodes take the calls.
SHORTAGE_PAUSE_SECONDS = 0.5
# A shortage shows only when a call is tried, so it is taken to be over when none has met it for this long.
SHORTAGE_MEMORY_SECONDS = 3.0
# Slots free up and fill again many times a second, and the log should not tell of each.
FULL_MEMORY_SECONDS = 10.0

_RAISE_FILES = "Raise its limit on open files (ulimit -n, LimitNOFILE)"

log = logging.getLogger("duebell.worker")


@dataclass(slots=True)
class _Held:
    claim: Claim
    moment: Moment  # when it was claimed
    leased_at: float  # by this node's timer; renewal moves it on
    task: asyncio.Task[None] | None = None
    is_written: bool = False
    is_finished: bool = False

    def may_write(self) -> bool:
        """The node may have frozen while connecting, and lost the lease."""
        self.is_written = not self.is_finished and monotonic() <= self.leased_at + HOLD_SECONDS
        return self.is_written


class Calls:
    def __init__(
        self,
        sender: Sender,
        most_open: int,
        observe_lateness: Callable[[str, float], None],
        obstacles: Obstacles,
    ) -> None:
        self.reports: list[Report] = []  # finished, and waiting to be recorded
        self.on_report: Callable[[], None] = lambda: None
        self._obstacles = obstacles
        self._short_at = self._full_at = -math.inf
        self._sender = sender
        self._most_open = min(most_open, sender.most_calls)
        self._way_to_more_slots = "Raise --max-open-calls"
        if sender.most_calls < most_open:
            self._way_to_more_slots = _RAISE_FILES
            log.warning(
                "This node has files for %d calls at once, not %d. %s",
                self._most_open,
                most_open,
                _RAISE_FILES,
            )
        self._observe_lateness = observe_lateness
        self._held: dict[str, _Held] = {}
        self._unstarted: deque[_Held] = deque()
        self._open: Counter[str] = Counter()  # by endpoint
        self._sender_keeps_up = asyncio.Event()
        self._sender_keeps_up.set()

    @property
    def open_count(self) -> int:
        return self._open.total()

    @property
    def held_ids(self) -> set[str]:
        return set(self._held)

    @property
    def open_ids(self) -> set[str]:
        return {id for id, held in self._held.items() if not held.is_finished}

    def capacity(self) -> Capacity:
        finished = Counter(report.lease.endpoint_id for report in self.reports)
        is_paused = monotonic() - self._short_at < SHORTAGE_PAUSE_SECONDS
        return Capacity(0 if is_paused else self._most_open - self.open_count, dict(self._open), finished)

    def note_lack_of_slots(self) -> None:
        if monotonic() - self._short_at > SHORTAGE_MEMORY_SECONDS:  # or it is only the pause
            self._full_at = monotonic()
            why = (
                f"Calls that are due wait for this node's slots. {self._way_to_more_slots}, or add a worker."
            )
            self._obstacles.note("call slots", why, stays_ready=True)

    def clear_past_obstacles(self) -> None:
        if monotonic() - self._short_at > SHORTAGE_MEMORY_SECONDS:
            self._obstacles.note("resources", None)
        if monotonic() - self._full_at > FULL_MEMORY_SECONDS:
            self._obstacles.note("call slots", None)

    async def wait_for_sender(self) -> None:
        """Claims are made a turn ahead of the sender, and no further."""
        await self._sender_keeps_up.wait()

    def start(self, claims: list[Claim], moment: Moment) -> None:
        is_starting = bool(self._unstarted)
        for claim in claims:
            held = self._held[claim.lease.id] = _Held(claim, moment, moment.asked_at)
            endpoint_id = claim.lease.endpoint_id
            self._open[endpoint_id] += 1
            if self._open[endpoint_id] == 1 and len(self._open) <= STARTS_PER_PASS:
                self._unstarted.appendleft(held)  # a quiet endpoint does not wait behind another's rush
            else:
                self._unstarted.append(held)
        if not is_starting:
            self._start_some()
        if len(self._unstarted) > TURN_SIZE:
            self._sender_keeps_up.clear()

    def give_back(self, claims: list[Claim], moment: Moment) -> None:
        """For claims that will not be started. Should they not be in the database, this changes nothing."""
        for claim in claims:
            self._held[claim.lease.id] = _Held(claim, moment, moment.asked_at, is_finished=True)
            self.reports.append(Report(claim.lease, None))

    def forget(self, recorded: list[Report]) -> None:
        """These are the first of `reports`."""
        del self.reports[: len(recorded)]
        for report in recorded:
            del self._held[report.lease.id]

    def leased_before(self, instant: float) -> list[str]:
        return [id for id, held in self._held.items() if held.leased_at < instant]

    def note_renewed(self, ids: Iterable[str], leased_at: float) -> None:
        for id in ids:
            if held := self._held.get(id):
                held.leased_at = leased_at

    def give_up(self, ids: Iterable[str], reply: Reply) -> None:
        """`reply` is for those whose request was written. The others are given back."""
        for id in ids:
            held = self._held.get(id)
            if held and not held.is_finished:
                if held.task:
                    held.task.cancel()
                self._finish(held, reply if held.is_written else None)

    def _start_some(self) -> None:
        for _ in range(min(STARTS_PER_PASS, len(self._unstarted))):
            held = self._unstarted.popleft()
            if not held.is_finished:
                held.task = asyncio.create_task(self._make(held))
        if len(self._unstarted) <= TURN_SIZE:
            self._sender_keeps_up.set()
        if self._unstarted:
            asyncio.get_running_loop().call_soon(self._start_some)

    async def _make(self, held: _Held) -> None:
        claim, moment = held.claim, held.moment
        now = monotonic()
        slot = moment.answered_at + claim.wait_ms / 1000
        while now < slot:  # a timer may fire a little early
            await asyncio.sleep(max(slot - now, 0.001))
            now = monotonic()
        if claim.lateness_ms is not None:
            self._observe_lateness(claim.project_id, claim.lateness_ms / 1000 + now - slot)
        real_now = moment.real_now / 1000 + now - moment.answered_at
        try:
            reply = await self._sender.send(claim.call, real_now, held.may_write)
        except ShortageError as shortage:
            self._short_at = monotonic()
            self._obstacles.note(
                "resources", f"This node cannot make calls that are due, because {shortage}."
            )
            reply = None
        self._finish(held, reply)

    def _finish(self, held: _Held, reply: Reply | None) -> None:
        if held.is_finished:
            return
        held.is_finished, held.task = True, None
        lease = held.claim.lease
        self._open[lease.endpoint_id] -= 1
        if not self._open[lease.endpoint_id]:
            self._open.pop(lease.endpoint_id)
        self.reports.append(Report(lease, reply))
        self.on_report()
