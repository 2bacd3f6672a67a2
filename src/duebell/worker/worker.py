"""Start the loops together, watch them, and stop them without losing a result."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from time import monotonic

from duebell.delivery.sender import Sender
from duebell.rules.occurrences.attempts import SHUTDOWN
from duebell.store.database import Database
from duebell.timing.instants import Instant
from duebell.worker.alerting import alert_once
from duebell.worker.calls import Calls
from duebell.worker.dispatcher import Dispatcher
from duebell.worker.lease_keeper import LeaseKeeper
from duebell.worker.loop import Loop
from duebell.worker.pruning import prune_once
from duebell.worker.recompute import Recompute
from duebell.worker.replanning import replan_once
from duebell.worker.setting_aside import SettingAside
from duebell.worker.sweeping import sweep_once

# A stopping node claims nothing for this long: more than a call's default time limit, and less than the
# minute after which a waiting run can be overtaken by its schedule's next time.
LONGEST_PAUSE_SECONDS = 45.0
RESULTS_SECONDS = 25.0  # for the database to come back, if it is away when the last call ends
LAST_WRITE_SECONDS = 5.0
WATCH_SECONDS = 1.0

log = logging.getLogger("duebell.worker")


class Worker:
    def __init__(
        self,
        database: Database,
        sender: Sender,
        most_open: int,
        observe_lateness: Callable[[str, float], None],
    ) -> None:
        self.calls = Calls(sender, most_open, observe_lateness, database.obstacles)
        self.recompute = Recompute(database)
        self._setting_aside = SettingAside(database)
        self._dispatcher = Dispatcher(database, self.calls, self._setting_aside)
        keeper = LeaseKeeper(database, self.calls, self._setting_aside)
        new_loop = partial(Loop, obstacles=database.obstacles)
        self._dispatch_loop = new_loop("dispatch", self._dispatcher.run_once)
        self.loops = [
            self._dispatch_loop,
            new_loop("lease", keeper.renew),
            new_loop("rescue", keeper.rescue),
            new_loop("deadline", keeper.give_up_unrenewed),
            new_loop("recompute", self.recompute.run_once),
            new_loop("replan", partial(replan_once, database)),
            new_loop("alert", partial(alert_once, database)),
            new_loop("prune", partial(prune_once, database)),
            new_loop("sweep", partial(sweep_once, database)),
            new_loop("watch", self._watch),
        ]
        self.calls.on_report = self._dispatch_loop.wake
        database.on_wake = self._note_work
        database.on_clock_move.append(self._wake_all)

    def start(self) -> None:
        for loop in self.loops:
            loop.start()

    def stalled_loops(self) -> list[str]:
        now = monotonic()
        return [loop.name for loop in self.loops if not loop.is_healthy(now)]

    async def stop(self, grace_seconds: float | None, hurry: asyncio.Event) -> None:
        """With no grace period, each open call has the rest of its own time limit."""
        self._dispatcher.is_claiming = False
        if grace_seconds is None:
            await self._let_calls_end(hurry)
            grace_seconds = RESULTS_SECONDS
        await _wait_until(lambda: hurry.is_set() or self._has_nothing_in_hand(), grace_seconds)
        await _wait_until(self._wind_up, LAST_WRITE_SECONDS)
        if unrecorded := len(self.calls.held_ids):
            log.warning("%d results could not be written; their attempts will count as ambiguous", unrecorded)
        for loop in self.loops:
            loop.stop()
        self._dispatcher.stop()

    async def _let_calls_end(self, hurry: asyncio.Event) -> None:
        def have_ended() -> bool:
            return hurry.is_set() or not (self.calls.open_count or self._dispatcher.is_in_turn)

        def have_all_ended(ids: set[str]) -> bool:
            return hurry.is_set() or ids.isdisjoint(self.calls.open_ids)

        await _wait_until(have_ended, LONGEST_PAUSE_SECONDS)
        while not have_ended():
            long_calls = self.calls.open_ids
            # This may be the only node, and other schedules must not miss their runs for one long job.
            log.info("Making calls again until %d long ones have ended", len(long_calls))
            self._dispatcher.is_claiming = True
            await _wait_until(partial(have_all_ended, long_calls))
            self._dispatcher.is_claiming = False
            await _wait_until(have_ended, LONGEST_PAUSE_SECONDS)

    async def _watch(self) -> float:
        for loop in self.loops:
            loop.note_if_stuck(monotonic())
        self.calls.clear_past_obstacles()
        self._setting_aside.clear_if_past()
        return WATCH_SECONDS

    def _wind_up(self) -> bool:
        self.calls.give_up(self.calls.held_ids, SHUTDOWN)
        return self._has_nothing_in_hand()

    def _has_nothing_in_hand(self) -> bool:
        return not self.calls.held_ids and not self._dispatcher.is_in_turn

    def _note_work(self, wake_at: Instant) -> None:
        if wake_at < self._dispatcher.resting_until:
            self._dispatch_loop.wake()

    def _wake_all(self) -> None:
        for loop in self.loops:
            loop.wake()


async def _wait_until(condition: Callable[[], bool], seconds: float | None = None) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while not condition():
                await asyncio.sleep(0.02)
