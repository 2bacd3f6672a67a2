"""Random pauses, edits, outages, failures and replays, against a model that shares no code with the server.

RANDOM_HISTORIES sets how many are tried on each database.
"""

import os
import random
from dataclasses import dataclass, field

import pytest

from tests.explaining.asking import ONE_TRY, at, explain, owed, replay, set_paused, settle

HISTORIES = int(os.environ.get("RANDOM_HISTORIES", 1))
STEPS = 20  # of at most 40 minutes, so that a history fits in a day
GRID = 5  # every time is a multiple of this many minutes, and no action is
PERIODS = (10, 15, 30)


def instant(minute: int) -> str:
    return at(f"{minute // 60:02}:{minute % 60:02}")


@dataclass
class World:
    is_failing: bool = False
    is_endpoint_paused: bool = False
    now: int = 0


@dataclass
class Model:
    """One schedule, as the manual describes it. Times are minutes."""

    world: World
    policy: str
    period: int = 10
    status: str = "active"
    stopped_at: int = 0
    waiting: int | None = None
    replaying: set[int] = field(default_factory=set)
    causes: dict[int, str] = field(default_factory=dict)
    holds: dict[int, str] = field(default_factory=dict)
    stops: dict[int, int] = field(default_factory=dict)
    expected: set[int] = field(default_factory=set)  # what the receiver has a right to

    @property
    def owed(self) -> set[int]:
        ended_badly = {time for time, cause in self.causes.items() if cause in ("failed", "skipped_late")}
        return (ended_badly & self.expected) - self.replaying

    def cause(self, time: int) -> str:
        return "waiting" if time in self.replaying else self.causes[time]

    def pass_time(self, start: int, end: int, is_outage: bool) -> None:
        times = []
        for time in (each for each in range(start + 1, end + 1) if each % GRID == 0):
            if time % self.period:
                self.causes[time] = "not_a_time"
            elif self.status != "active":
                self.causes[time], self.stops[time] = self.status, self.stopped_at
            else:
                times.append(time)
        for time in times[:1] if is_outage else times:
            self._come(time, "server" if is_outage else None)
            if is_outage and times[1:]:
                self.causes |= dict.fromkeys(times[1:], "passed_over")
                if self.policy == "skipAhead":
                    self._end_waiting("skipped_late")
            self.call(end if is_outage else time)

    def call(self, now: int) -> None:
        if self.world.is_endpoint_paused:
            return
        outcome = "failed" if self.world.is_failing else "ran"
        if self.waiting is not None:
            is_overtaken = self.policy == "skipAhead" and now // self.period > self.waiting // self.period
            self._end_waiting("skipped_late" if is_overtaken else outcome)
        for time in self.replaying:
            self.causes[time] = outcome
            self.holds.pop(time, None)
        self.replaying = set()

    def stop(self, status: str) -> None:
        if self.status != status:
            self.status, self.stopped_at = status, self.world.now
        self._withdraw(status)
        if status == "cancelled":
            self.replaying = set()

    def edit(self, period: int) -> None:
        self.period, self.status = period, "paused" if self.status == "paused" else "active"
        if self.waiting is not None and self.waiting % period:
            self._withdraw("replaced")

    def _come(self, time: int, hold: str | None) -> None:
        self.expected.add(time)
        if hold := "endpoint_paused" if self.world.is_endpoint_paused else hold:
            self.holds[time] = hold
        if self.waiting is not None and self.policy == "catchUp":
            self.causes[time] = "skipped_late"
            return
        self._end_waiting("skipped_late")
        self.waiting, self.causes[time] = time, "waiting"

    def _withdraw(self, cause: str) -> None:
        if self.waiting is not None:
            self.expected.remove(self.waiting)
            self._end_waiting(cause)

    def _end_waiting(self, cause: str) -> None:
        if self.waiting is not None:
            self.causes[self.waiting], self.waiting = cause, None


class History:
    def __init__(self, server, receiver, endpoint: str, seed: int) -> None:
        self.server, self.receiver, self.endpoint = server, receiver, endpoint
        self.random, self.world = random.Random(seed), World()
        self.models = {policy: Model(self.world, policy) for policy in ("skipAhead", "catchUp")}
        self.received: set[tuple[str, str]] = set()
        receiver.answer = self._answer
        for key in self.models:
            self._put(key)

    def step(self) -> None:
        start, is_outage = self.world.now, self.random.random() < 0.2
        self.world.now = end = start - start % GRID + GRID * self.random.randint(1, 8) + 2
        self.server.advance(instant(end), outage=is_outage)
        for model in self.models.values():
            model.pass_time(start, end, is_outage)
        self._change_world()
        for key, model in self.models.items():
            self._change_schedule(key, model)
            settle(self.server)
            model.call(end)

    def _change_world(self) -> None:
        world = self.world
        if self.random.random() < 0.3:
            world.is_failing = not world.is_failing
        if self.random.random() < 0.3:
            world.is_endpoint_paused = not world.is_endpoint_paused
            set_paused(self.server, self.endpoint, world.is_endpoint_paused)
            settle(self.server)
            for model in self.models.values():
                model.call(world.now)

    def _change_schedule(self, key: str, model: Model) -> None:
        server, may_run = self.server, model.status != "cancelled"
        actions = ("pause", "cancel", "resume", "edit", "replay", "replay all", "dismiss")
        [action] = self.random.choices(actions, (1, 1, 4, 3, 3, 1, 1))
        if action == "cancel" or (action == "pause" and may_run):
            server.control(key, action)
            model.stop("paused" if action == "pause" else "cancelled")
        elif action == "resume":
            server.control(key, action)
            model.status = "active"
        elif action == "edit":
            model.edit(self.random.choice(PERIODS))
            self._put(key)
        elif action == "replay all":
            count = server.post("/v1/bulk/replay", {"owed": True, "schedule": key})["count"]
            assert count == (len(model.owed) if may_run else 0)
            model.replaying |= model.owed if may_run else set()
        elif model.owed and (action == "dismiss" or (action == "replay" and may_run)):
            time = self.random.choice(sorted(model.owed))
            [row] = (each for each in owed(server, schedule=key) if each["plannedFor"] == instant(time))
            if action == "replay":
                replay(server, row, ifOwed=True)
                model.replaying.add(time)
            else:
                server.post(f"/v1/occurrences/{row['id']}/dismiss")
                model.expected.remove(time)

    def _put(self, key: str) -> None:
        timing = {"cron": f"*/{self.models[key].period} * * * *", "lateness": {"policy": key}}
        self.server.put(key, **timing, **ONE_TRY, endpoint=self.endpoint, data=self.world.now)

    def _answer(self, call) -> int:
        if self.world.is_failing:
            return 500
        self.received.add((call.json["schedule"]["key"], call.planned_for))
        return 200


@pytest.mark.parametrize("seed", range(HISTORIES))
def test_explain_gives_the_true_cause_and_owed_is_what_the_receiver_lacks(
    server, receiver, endpoint, database, seed
):
    history = History(server, receiver, endpoint, 2 * seed + database.startswith("sqlite"))
    for _ in range(STEPS):
        history.step()
        for key, model in history.models.items():
            lacking = model.expected - model.replaying - {model.waiting}
            lacking = [
                instant(time) for time in sorted(lacking) if (key, instant(time)) not in history.received
            ]
            assert [each["plannedFor"] for each in owed(server, schedule=key)] == lacking

    assert server.get("/v1/counts")["owed"] == sum(len(model.owed) for model in history.models.values())
    for key, model in history.models.items():
        for time in model.causes:
            answer = explain(server, key, instant(time))
            assert answer["code"] == model.cause(time), (key, answer)
            assert (answer["code"] == "ran") == ((key, instant(time)) in history.received)
            if time in model.holds and time not in model.replaying:
                assert answer["occurrence"]["heldBy"] == model.holds[time], (key, answer)
            if time in model.stops:
                assert answer["event"]["createdAt"] == instant(model.stops[time]), (key, answer)
