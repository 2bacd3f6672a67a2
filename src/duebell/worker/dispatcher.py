"""The main loop. It takes turns for the projects that have work, and never waits for a project's lock.

A project whose lock was taken gets a second kind of turn, which does wait, on a connection of its own.
"""

import asyncio
import logging
import math
from functools import partial
from time import monotonic

from duebell.store.database import Database
from duebell.store.errors import Unavailable
from duebell.store.locks import Locks
from duebell.store.queries.installation import Moment, read_moment_and_wake
from duebell.worker.calls import Calls
from duebell.worker.claiming import TURN_SIZE
from duebell.worker.lead import Lead
from duebell.worker.recording import record
from duebell.worker.setting_aside import SettingAside
from duebell.worker.turn import Turn
from duebell.worker.turn_size import MOST_PROJECTS, TurnSize, next_most_projects

# Bounds how late this node notices what another node has written.
POLL_SECONDS = 0.25
# The pause grows while a lock stays taken, as each try for it costs a transaction.
HELD_UP_SECONDS, LONGEST_HELD_UP_SECONDS = 0.01, 0.04

log = logging.getLogger("duebell.worker")


class Dispatcher:
    def __init__(self, database: Database, calls: Calls, setting_aside: SettingAside) -> None:
        self.is_claiming = True
        self.resting_until: float = math.inf  # scheduling time; earlier work should wake it
        self._database = database
        self._calls = calls
        self._setting_aside = setting_aside
        self._lead = Lead()
        self._moment: Moment | None = None
        self._most_projects = MOST_PROJECTS
        self._turn_size = TurnSize()
        self._held_up_seconds = HELD_UP_SECONDS
        self._open_turns = 0
        self._passed_over: dict[str, None] = {}  # projects whose lock was taken, the longest so first
        self._waiting_turn: tuple[str, asyncio.Task[bool]] | None = None
        self._has_claims_in_doubt = False

    @property
    def is_in_turn(self) -> bool:
        return self._open_turns > 0

    async def run_once(self) -> float:
        self.resting_until = math.inf
        await self._calls.wait_for_sender()
        if self._waiting_turn and (task := self._waiting_turn[1]).done():
            self._waiting_turn = None
            task.result()
        if self._calls.reports and self._moment:
            moment = self._moment
        else:
            moment, wake_at = await self._database.read_promptly(read_moment_and_wake)
            self._moment = moment
            if not self._database.check_installation(moment) or wake_at is None or not self.is_claiming:
                return POLL_SECONDS
            rest_ms = wake_at - self._horizon(moment)
            if rest_ms > 0:
                self.resting_until = wake_at
                return POLL_SECONDS if moment.test_clock else min(rest_ms / 1000, POLL_SECONDS)
        # Work that is ready may have to wait for a lock, for this node's slots or for real time.
        if await self._take_free_projects(moment):
            self._held_up_seconds = HELD_UP_SECONDS
        elif self._waiting_turn:
            await asyncio.wait([self._waiting_turn[1]], timeout=self._held_up_seconds)
            self._held_up_seconds = min(2 * self._held_up_seconds, LONGEST_HELD_UP_SECONDS)
        else:
            await asyncio.sleep(HELD_UP_SECONDS)
        return 0

    def stop(self) -> None:
        if self._waiting_turn:
            self._waiting_turn[1].cancel()

    def _horizon(self, moment: Moment) -> int:
        """The instant up to which a turn that began now would look."""
        if moment.test_clock:
            return moment.now
        return moment.now + int((monotonic() - moment.answered_at) * 1000) + self._lead.milliseconds

    async def _take_free_projects(self, moment: Moment) -> bool:
        """Says whether anything was done."""
        # The waiting turn has its own copy of that project's results and leases, which must stay true.
        left_out = [self._waiting_turn[0]] if self._waiting_turn else []
        turn, most = self._new_turn(), self._most_projects
        turn.most_projects = most
        loop = asyncio.get_running_loop()
        turn.on_locks_taken = lambda itself: loop.call_soon_threadsafe(self._note_locks, itself)
        choose = partial(turn.choose_projects, self._horizon(moment), left_out)
        if not await self._take(turn, Locks(try_for=choose, most_taken=most)):
            return True
        self._most_projects = next_most_projects(
            most, len(turn.held), len(turn.passed_over), turn.calls or turn.size, turn.most_claimed
        )
        return turn.size > 0

    def _note_locks(self, turn: Turn) -> None:
        self._passed_over.update(dict.fromkeys(turn.passed_over))
        for project_id in turn.held:
            self._passed_over.pop(project_id, None)
        if turn.passed_over and self._waiting_turn is None:
            self._start_waiting_turn()

    def _start_waiting_turn(self) -> None:
        """Only waiting gets the lock of a project that is written to without a pause, or by a frozen node."""
        project_id = next(iter(self._passed_over))
        del self._passed_over[project_id]
        turn = self._new_turn()
        reserved = 0
        if turn.slots:
            reserved = turn.slots.most_taken = min(TURN_SIZE, (turn.slots.free + 1) // 2)
        self._calls.reserved = reserved

        def note_end(_: object) -> None:
            self._calls.reserved = 0
            self._calls.on_report()

        task = asyncio.create_task(self._take(turn, Locks(wait_for=project_id)))
        task.add_done_callback(note_end)
        self._waiting_turn = project_id, task

    def _new_turn(self) -> Turn:
        calls = self._calls
        # Claims in doubt are settled first, or they would pile up while every commit fails.
        slots = calls.slots() if self.is_claiming and not self._has_claims_in_doubt else None
        reports = {project_id: list(each) for project_id, each in calls.reports.items()}
        size = self._turn_size.occurrences(self._database.client_wrote_at)
        return Turn(reports, slots, calls.leases_sure_until(), self._lead.milliseconds, size)

    async def _take(self, turn: Turn, locks: Locks) -> bool:
        """Says whether it was committed."""
        self._open_turns += 1
        began_at = monotonic()
        try:
            await self._database.write_at_once(turn.take, locks)
        except Unavailable:
            if turn.claims:  # the commit may have gone through
                self._calls.give_back(turn.claims, turn.moment)
                self._has_claims_in_doubt = True
            raise
        except Exception:
            if not turn.held:
                raise
            await self._isolate_failure(turn)
            return False
        finally:
            self._open_turns -= 1
        self._lead.note_turn(monotonic() - began_at)
        self._turn_size.note_turn(turn.most_claimed, turn.size, self._lead.milliseconds)
        self._moment = turn.moment
        if turn.slots is None:
            self._has_claims_in_doubt = False
        self._calls.forget(turn.recorded)
        self._calls.start(turn.claims, turn.moment)
        if turn.claiming and turn.claiming.lacks_slots:
            self._calls.note_lack_of_slots()
        return True

    async def _isolate_failure(self, turn: Turn) -> None:
        if suspect := turn.suspect:
            await self._setting_aside.set_aside(suspect)
        elif not turn.recorded:
            log.exception("A turn failed, so its projects will be taken one at a time")
            self._most_projects = 1
        for report in turn.recorded:
            await self._setting_aside.record_alone(report.lease, partial(record, reports=[report]))
            self._calls.forget([report])
