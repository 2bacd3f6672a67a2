"""Clients that follow the script, and note what they were promised."""

import asyncio
import time
from collections import defaultdict, deque
from dataclasses import dataclass, field

from duebell.timing.instants import parse_instant
from tests.chaos.routes import PROJECTS, ROUTES
from tests.chaos.script import Step, definition_after
from tests.chaos.sender import TICK_SECONDS, Sender, seconds_until_tick

BATCH_SECONDS = 1.0
BATCH_SIZE = 400
# Each waits for its answers, so too few would fall behind on a busy machine and miss the faults.
CHANGERS = 150
LONGEST_LEAD_MS = 400  # as guarantees.md states

Run = tuple[str, int]  # a schedule's key, and a planned time


@dataclass
class Promises:
    must_run: set[Run] = field(default_factory=set)
    may_run: set[Run] = field(default_factory=set)  # withdrawn once their time had come, or in flight
    silent_after: dict[str, float] = field(default_factory=dict)  # cancelled, with nothing in flight
    triggered: set[str] = field(default_factory=set)  # ids, which must run too
    deleted: set[str] = field(default_factory=set)  # keys, whose history has gone


class Clients:
    """Schedules are created in batches. Each change that races with a call is a request of its own."""

    def __init__(self, sender: Sender, keys: dict[str, str], endpoints: dict[str, str]) -> None:
        self.promises = Promises()
        self.worst_lag = 0.0
        self._sender = sender
        self._keys = keys  # by project
        self._endpoints = endpoints  # by path
        self._lags = dict.fromkeys([*PROJECTS, "changes"], 0.0)
        self._times: dict[str, tuple[int, ...]] = {}

    @property
    def lag(self) -> float:
        """Seconds behind the script."""
        return max(self._lags.values())

    async def follow(self, steps: list[Step]) -> None:
        creates, changes = defaultdict(deque), deque()
        for step in steps:
            is_create = step.action in ("create", "repeat")
            (creates[ROUTES[step.path].project] if is_create else changes).append(step)
        async with asyncio.TaskGroup() as tasks:
            for project, line in creates.items():
                tasks.create_task(self._create_all(project, line))
            for _ in range(CHANGERS):
                tasks.create_task(self._change_all(changes))

    async def _create_all(self, project: str, waiting: deque[Step]) -> None:
        while waiting:
            await self._wait_for(waiting[0], BATCH_SECONDS, project)
            due = [waiting.popleft()]
            while waiting and waiting[0].when <= time.time() * 1000 and len(due) < BATCH_SIZE:
                due.append(waiting.popleft())
            await self._create(project, due)
        self._lags[project] = 0

    async def _change_all(self, waiting: deque[Step]) -> None:
        while waiting:
            step = waiting.popleft()
            await self._wait_for(step, TICK_SECONDS, "changes")
            while step.key not in self._times:
                await asyncio.sleep(TICK_SECONDS)
            await self._change(step)
        self._lags["changes"] = 0

    async def _wait_for(self, step: Step, tick_seconds: float, line: str) -> None:
        ahead = seconds_until_tick(step.when / 1000, tick_seconds)
        # Steps at 0 are to be taken at once, and so are never behind.
        self._lags[line] = max(0, -ahead) if step.when else 0
        self.worst_lag = max(self.worst_lag, self._lags[line])
        await asyncio.sleep(max(0, ahead))

    async def _create(self, project: str, steps: list[Step]) -> None:
        operations = [
            {"op": "put", "ref": step.key, "schedule": definition_after(step, self._endpoints)}
            for step in steps
        ]
        lane = PROJECTS.index(project) + 1  # so that another node than the changes' wants the project's lock
        body = {"operations": operations}
        status, answer = await self._sender.send(lane, "POST", "/v1/batch", body, self._keys[project])
        assert status == 200, answer
        for step, result in zip(steps, answer["results"], strict=True):
            assert result.get("result") == "created", result
            times = step.times
            if step.action == "repeat":  # accepted late, it begins at a later time of its grid
                first = parse_instant(result["schedule"]["nextRunAt"], "nextRunAt")
                times = tuple(each - times[0] + first for each in times)
            self._promise(step.key, times)

    async def _change(self, step: Step) -> None:
        path = f"/v1/schedules/{step.key}"
        method, path = {
            "cancel": ("POST", f"{path}/cancel"),
            "trigger": ("POST", f"{path}/trigger"),
            "delete": ("DELETE", path),
        }.get(step.action, ("PUT", path))
        body = definition_after(step, self._endpoints) if method == "PUT" else None
        project = ROUTES[step.path].project
        status, answer = await self._sender.send(
            PROJECTS.index(project), method, path, body, self._keys[project]
        )
        if step.action == "cancel" and status == 409:
            return  # it had completed, so the promise to run it stands
        assert status < 300, answer
        if step.action == "trigger":
            self.promises.triggered.add(answer["occurrence"]["id"])
            return
        if step.action == "delete":
            self.promises.deleted.add(step.key)
        if not step.times and not answer["inFlight"]:
            self.promises.silent_after[step.key] = time.time()
        self._promise(step.key, step.times, LONGEST_LEAD_MS if answer["inFlight"] else 0)

    def _promise(self, key: str, times: tuple[int, ...], lead_ms: int = 0) -> None:
        """A run is claimed a moment before its time, and a change that comes after lists it in flight."""
        for withdrawn in set(self._times.get(key, ())) - set(times):
            self.promises.must_run.remove((key, withdrawn))
            if withdrawn <= time.time() * 1000 + lead_ms:
                self.promises.may_run.add((key, withdrawn))
        self.promises.must_run.update((key, each) for each in times)
        self._times[key] = times
