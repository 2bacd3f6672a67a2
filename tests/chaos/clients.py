"""Clients that follow the script, repeat each request until a node answers, and note what was promised."""

import time
import uuid
from collections import deque
from dataclasses import dataclass, field

import httpx

from duebell.timing.instants import parse_instant
from tests.chaos.fleet import Fleet
from tests.chaos.script import Step

GIVE_UP_SECONDS = 120
TICK_SECONDS = 0.2
LONGEST_LEAD_MS = 400  # as guarantees.md states

Run = tuple[str, int]  # a schedule's key, and a planned time


@dataclass
class Promises:
    must_run: set[Run] = field(default_factory=set)
    may_run: set[Run] = field(default_factory=set)  # withdrawn once their time had come, or in flight
    silent_after: dict[str, float] = field(default_factory=dict)  # cancelled, with nothing in flight
    triggered: set[str] = field(default_factory=set)  # ids, which must run too
    deleted: set[str] = field(default_factory=set)  # keys, whose history has gone


class Client:
    def __init__(self, fleet: Fleet, keys: dict[str, str], promises: Promises, first_node: int) -> None:
        self.lag = self.worst_lag = 0.0  # seconds behind the script
        self.is_dismissed = False
        self._fleet = fleet
        self._keys = keys  # by project
        self._promises = promises
        self._node = first_node
        self._times: dict[str, tuple[int, ...]] = {}

    def follow(self, steps: list[Step]) -> None:
        waiting = deque(steps)
        with httpx.Client(timeout=3, trust_env=False, verify=False) as self._http:
            while waiting and not self.is_dismissed:
                time.sleep(TICK_SECONDS)
                due = []
                while waiting and waiting[0].when <= time.time() * 1000 and len(due) < 200:
                    due.append(waiting.popleft())
                # Steps at 0 are to be taken at once, and so are never behind.
                self.lag = next((time.time() - step.when / 1000 for step in due if step.when), 0)
                self.worst_lag = max(self.worst_lag, self.lag)
                for project in self._keys:
                    self._create([step for step in due if (step.action, step.project) == ("create", project)])
                for step in due:
                    if step.action != "create":
                        self._change(step)
        self.lag = 0

    def _create(self, steps: list[Step]) -> None:
        if not steps:
            return
        operations = [{"op": "put", "ref": step.key, "schedule": step.definition} for step in steps]
        results = self._send(steps[0].project, "POST", "/v1/batch", {"operations": operations}).json()[
            "results"
        ]
        for step, result in zip(steps, results, strict=True):
            assert result.get("result") == "created", result
            times = step.times
            if "startsAt" in step.definition:  # accepted late, it begins at a later time of its grid
                first = parse_instant(result["schedule"]["nextRunAt"], "nextRunAt")
                times = tuple(each - times[0] + first for each in times)
            self._promise(step.key, times)

    def _change(self, step: Step) -> None:
        path = f"/v1/schedules/{step.key}"
        method, path = {
            "cancel": ("POST", f"{path}/cancel"),
            "trigger": ("POST", f"{path}/trigger"),
            "delete": ("DELETE", path),
        }.get(step.action, ("PUT", path))
        response = self._send(step.project, method, path, step.definition)
        if step.action == "cancel" and response.status_code == 409:
            return  # it had completed, so the promise to run it stands
        answer = response.raise_for_status().json()
        if step.action == "trigger":
            self._promises.triggered.add(answer["occurrence"]["id"])
            return
        if step.action == "delete":
            self._promises.deleted.add(step.key)
        if not step.times and not answer["inFlight"]:
            self._promises.silent_after[step.key] = time.time()
        self._promise(step.key, step.times, LONGEST_LEAD_MS if answer["inFlight"] else 0)

    def _promise(self, key: str, times: tuple[int, ...], lead_ms: int = 0) -> None:
        """A run is claimed a moment before its time, and a change that comes after lists it in flight."""
        for withdrawn in set(self._times.get(key, ())) - set(times):
            self._promises.must_run.remove((key, withdrawn))
            if withdrawn <= time.time() * 1000 + lead_ms:
                self._promises.may_run.add((key, withdrawn))
        self._promises.must_run.update((key, each) for each in times)
        self._times[key] = times

    def _send(self, project: str, method: str, path: str, body: dict | None = None) -> httpx.Response:
        headers = {"Authorization": f"Bearer {self._keys[project]}", "Idempotency-Key": uuid.uuid4().hex}
        deadline = time.monotonic() + GIVE_UP_SECONDS
        while time.monotonic() < deadline:
            url = self._fleet.nodes[self._node % len(self._fleet.nodes)].url + path
            try:
                response = self._http.request(method, url, json=body, headers=headers)
            except httpx.TransportError:
                pass
            else:
                if response.status_code != 503:
                    assert response.status_code < 500, response.text
                    return response
            self._node += 1
            time.sleep(TICK_SECONDS / 4)
        raise AssertionError(f"no node answered {method} {path} in {GIVE_UP_SECONDS} s")
