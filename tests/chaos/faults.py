"""Rounds of faults. Each round has every kind, in an order and on nodes drawn from the seed."""

import threading
import time
from collections import Counter
from collections.abc import Callable
from random import Random

from tests.chaos.database import Database
from tests.chaos.fleet import SIZE, Fleet

FREEZE_SECONDS = 16  # past the lease, and into the attempts that replace the frozen node's
CALM_SECONDS = 25  # about as long as a round, so that its backlog has gone before the next
BRIEF_SECONDS = 1.5
# The receiver goes on holding a call that its node has given up.
AFTERMATH_SECONDS = 1.5
LONG_OUTAGE_SECONDS = 14  # past the lease
CALLS_TO_CUT = 4  # some may end before the signal, or belong to schedules that are being withdrawn


class Faults:
    def __init__(self, random: Random, fleet: Fleet, database: Database) -> None:
        self.counts: Counter[str] = Counter()
        self.unhealthy: list[tuple[float, float]] = []  # from and to, in Unix seconds
        self.dismissed = threading.Event()
        self._random = random
        self._fleet = fleet
        self._database = database

    def kill_with_calls_open(self, callers: set[tuple[str, int]], until: float) -> None:
        """A round's faults come by chance, and may all miss the open calls."""
        while max(counts := self._fleet.count_connections(callers)) < CALLS_TO_CUT and time.time() < until:
            if self.dismissed.wait(0.1):
                return
        began = time.time()
        self._fleet.kill_and_restart(counts.index(max(counts)))
        self.counts["kill -9"] += 1
        self.unhealthy.append((began, time.time() + AFTERMATH_SECONDS))

    def inflict_until(self, end: Callable[[], float]) -> None:
        """At least one round. Every third one has a long outage."""
        rounds = 0
        while not rounds or time.time() + CALM_SECONDS + FREEZE_SECONDS < end():
            if self.dismissed.wait(CALM_SECONDS if rounds else 0):
                return
            began, rounds = time.time(), rounds + 1
            self._round(outage_seconds=0 if rounds % 3 else LONG_OUTAGE_SECONDS)
            self.unhealthy.append((began, time.time() + AFTERMATH_SECONDS))

    def _round(self, outage_seconds: float) -> None:
        frozen, killed, stopped = self._random.sample(range(SIZE), SIZE)
        mode = self._random.choice(["fast", "immediate"])
        faults = [
            ("kill -9", lambda: self._fleet.kill_and_restart(killed)),
            ("SIGTERM", lambda: self._fleet.stop_and_restart(stopped)),
            ("no files", lambda: self._fleet.starve_of_files(killed, BRIEF_SECONDS)),
            ("PostgreSQL restart", lambda: self._database.restart(mode, outage_seconds)),
            ("failover", self._database.fail_over),
            ("clock a year ahead", lambda: self._database.step_clock(365 * 86_400, BRIEF_SECONDS)),
            ("clock an hour back", lambda: self._database.step_clock(-3600, BRIEF_SECONDS)),
            *[("dropped connections", self._database.drop_connections)] * 3,
        ]
        self._random.shuffle(faults)
        self._fleet.freeze(frozen)
        self.counts["SIGSTOP"] += 1
        thaw = threading.Timer(FREEZE_SECONDS, self._fleet.thaw, [frozen])
        thaw.start()
        for name, inflict in faults:
            time.sleep(self._random.uniform(0.1, 0.8))
            inflict()
            if name == "failover":  # or the next fault would be taken for a slow recovery
                time.sleep(BRIEF_SECONDS)
            self.counts[name] += 1
        thaw.join()
