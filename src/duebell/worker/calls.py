"""The calls that this node has claimed, from their start until their results are recorded."""

import asyncio
import logging
import math
from collections import Counter
from collections.abc import Callable, Iterable
from time import monotonic

from duebell.delivery.sender import Sender
from duebell.delivery.shortage import ShortageError
from duebell.obstacles import Obstacles
from duebell.rules.endpoints.node_slots import NodeSlots
from duebell.rules.occurrences.attempts import Reply
from duebell.store.queries.installation import Moment
from duebell.worker.claims import Claim
from duebell.worker.recording import Report
from duebell.worker.starts import HOLD_SECONDS, HeldClaim, Starts

# A call that was claimed ahead is given back after this long without a slot: its endpoint has slowed down.
LONGEST_WAIT_FOR_SLOT_SECONDS = 1.0
# After a shortage the node claims nothing for this long, which also lets other nodes take the calls.
SHORTAGE_PAUSE_SECONDS = 0.5
# A shortage shows only when a call is tried, so it is taken to be over when none has met it for this long.
SHORTAGE_MEMORY_SECONDS = 3.0
# Slots free up and fill again many times a second, and the log should not tell of each.
FULL_MEMORY_SECONDS = 10.0

_RAISE_FILES = "Raise its limit on open files (ulimit -n, LimitNOFILE)"

log = logging.getLogger("duebell.worker")


class Calls:
    def __init__(
        self,
        sender: Sender,
        most_open: int,
        observe_lateness: Callable[[str, float], None],
        obstacles: Obstacles,
    ) -> None:
        self.reports: dict[str, list[Report]] = {}  # by project: finished, and waiting to be recorded
        self.reserved = 0  # slots that a turn in progress may take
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
        self._held: dict[str, HeldClaim] = {}
        self._starts = Starts(self._start)

    @property
    def open_count(self) -> int:
        return self._starts.by_project.total()

    @property
    def held_ids(self) -> set[str]:
        return set(self._held)

    @property
    def open_ids(self) -> set[str]:
        return {id for id, held in self._held.items() if not held.is_finished}

    def slots(self) -> NodeSlots:
        is_paused = monotonic() - self._short_at < SHORTAGE_PAUSE_SECONDS
        free = 0 if is_paused else max(0, self._most_open - self.open_count - self.reserved)
        return NodeSlots(free, self._starts.by_project.copy(), self._starts.by_endpoint, free)

    def leases_sure_until(self) -> float:
        return min((held.leased_at for held in self._held.values()), default=math.inf) + HOLD_SECONDS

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
        await self._starts.keeps_up.wait()

    def start(self, claims: list[Claim], moment: Moment) -> None:
        held = {claim.lease.id: HeldClaim(claim, moment, moment.asked_at) for claim in claims}
        self._held.update(held)
        self._starts.add(list(held.values()))

    def give_back(self, claims: list[Claim], moment: Moment) -> None:
        """For claims that will not be started. Should they not be in the database, this changes nothing."""
        for claim in claims:
            self._held[claim.lease.id] = HeldClaim(claim, moment, moment.asked_at, is_finished=True)
            self.reports.setdefault(claim.lease.project_id, []).append(Report(claim.lease, None))

    def forget(self, recorded: list[Report]) -> None:
        """These are the first of their projects' reports. Those projects go to the back."""
        for project_id, count in Counter(report.lease.project_id for report in recorded).items():
            if rest := self.reports.pop(project_id)[count:]:
                self.reports[project_id] = rest
        for report in recorded:
            del self._held[report.lease.id]

    def give_back_those_without_slots(self) -> None:
        for id in self._starts.without_slots_since(monotonic() - LONGEST_WAIT_FOR_SLOT_SECONDS):
            if held := self._held.get(id):
                self._finish(held, None)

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

    def _start(self, held: HeldClaim) -> None:
        held.task = asyncio.create_task(self._make(held))

    async def _make(self, held: HeldClaim) -> None:
        claim, moment = held.claim, held.moment
        now = monotonic()
        slot = moment.answered_at + claim.wait_ms / 1000
        while now < slot:  # a timer may fire a little early
            await asyncio.sleep(max(slot - now, 0.001))
            now = monotonic()
        if held.slot_wanted_at is not None:
            claim.lease.started_at += int((now - slot) * 1000)
        if claim.lateness_ms is not None:
            self._observe_lateness(claim.lease.project_id, claim.lateness_ms / 1000 + now - slot)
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

    def _finish(self, held: HeldClaim, reply: Reply | None) -> None:
        if held.is_finished:
            return
        held.is_finished, held.task = True, None
        self._starts.finish(held)
        lease = held.claim.lease
        self.reports.setdefault(lease.project_id, []).append(Report(lease, reply))
        self.on_report()
