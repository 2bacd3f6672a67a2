"""Random histories of one server, checked against its promises after every step."""

import os
from itertools import count

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from tests.scheduling.model import MINUTE, Watched, read, write

HISTORIES = int(os.environ.get("RANDOM_HISTORIES", 2))
CATCH_UP = {"policy": "catchUp"}
LONG = {"maxDurationSeconds": 60}

names = st.sampled_from("ab")
timings = st.sampled_from(
    [
        {"cron": "*/10 * * * *"},
        {"cron": "*/15 * * * *"},
        {"everySeconds": 600},
        {"delaySeconds": 0},
        {"delaySeconds": 600},
        {"minutes": -10},
        {"minutes": 10},
    ]
)
details = st.fixed_dictionaries(
    {
        "data": st.integers(0, 3),
        "spreadSeconds": st.sampled_from([0, 0, 0, 900]),
        "lateness": st.sampled_from([{}, CATCH_UP, CATCH_UP | {"maxStalenessSeconds": 300}]),
        "delivery": st.sampled_from([{}, {}, LONG, LONG | {"onOverlap": "queue"}]),
        "retry": st.just({"maxAttempts": 3, "initialDelaySeconds": 240}),
    }
)


class Scheduler(RuleBasedStateMachine):
    """Histories share a server, each with keys of its own."""

    runs = count()

    def __init__(self, server, receiver) -> None:
        super().__init__()
        self.server, self.receiver = server, receiver
        receiver.answer = 500  # so that changes meet waiting retries from the start
        receiver.calls.clear()
        self.prefix = f"run{next(self.runs)}:"
        self.endpoint = server.add_endpoint(receiver.url(), circuitBreaker=False)
        self.now = read(server.get("/v1/clock")["now"])
        self.is_held = False
        self.watched: dict[str, Watched] = {}

    def teardown(self) -> None:
        for name in self.watched:
            self.server.call("DELETE", f"/v1/schedules/{self.prefix}{name}")

    @initialize(first=timings, second=timings, extra=details)
    def create(self, first, second, extra) -> None:
        self.replace("a", first, extra)
        self.replace("b", second, extra)
        self.run(15)

    @rule(name=names, timing=timings, extra=details)
    def replace(self, name, timing, extra) -> None:
        if "minutes" in timing:
            timing = {"at": write(self.now + timing["minutes"] * MINUTE)}
        self._put(name, timing | extra)

    @rule(name=names)
    def edit(self, name) -> None:
        definition = self.watched[name].definition
        self._put(name, definition | {"data": definition["data"] + 1})

    @rule(name=names)
    def cancel(self, name) -> None:
        self.control(name, "cancel")

    @rule(name=names, action=st.sampled_from(["resume", "pause", "trigger", "resume"]))
    def control(self, name, action) -> None:
        watched = self.watched[name]
        response = self.server.http.post(f"/v1/schedules/{self.prefix}{name}/{action}")
        assert response.status_code in (200, 409)
        if response.is_success and action != "trigger":
            watched.is_paused, watched.is_cancelled = action == "pause", action == "cancel"
        if response.is_success and action == "cancel":
            assert response.json()["inFlight"] == []
            watched.made_before_cancel = len(watched.calls)

    @rule(status=st.sampled_from([200, 500, 500, 410]), is_held=st.sampled_from([False, False, True]))
    def change_the_receiver(self, status, is_held) -> None:
        self.receiver.answer, self.is_held = status, is_held
        self.server.post(f"/v1/endpoints/{self.endpoint}/{'pause' if is_held else 'resume'}")

    @rule(minutes=st.sampled_from([1, 5, 10, 25]))
    def run(self, minutes) -> None:
        self.now += minutes * MINUTE
        expected = {
            name: watched.times_between(self.server.schedule(self.prefix + name), self.now)
            for name, watched in self.watched.items()
        }
        self.server.advance(write(self.now))
        for name, times in expected.items():
            history = self.server.history(self.prefix + name)
            come = [each for each in history if each["origin"] == "schedule" and read(each["dueAt"]) in times]
            if self.is_held or self.watched[name].definition["delivery"]:
                assert {read(each["dueAt"]) for each in come} == set(times), "a time left no trace"
            else:
                assert [read(each["dueAt"]) for each in come if each["attemptCount"]] == times, (
                    "a run was lost"
                )

    @rule(minutes=st.sampled_from([7, 10, 35, 3000]))
    def suffer_an_outage(self, minutes) -> None:
        self.now += minutes * MINUTE
        self.server.advance(write(self.now), outage=True)

    @invariant()
    def the_contract_holds(self) -> None:
        self.server.advance(write(self.now))
        while self.receiver.calls:
            call = self.receiver.calls.pop(0)
            started_at = self.server.attempts(call.webhook_id)[0]["startedAt"]
            assert call.planned_for <= call.json["timestamp"] <= started_at <= write(self.now), (
                "started early"
            )
            self.watched[call.json["schedule"]["key"].removeprefix(self.prefix)].calls.append(call)
        for schedule in self.server.items("/v1/schedules", keyPrefix=self.prefix):
            watched = self.watched[schedule["key"].removeprefix(self.prefix)]
            watched.check(self.now, schedule, self.server.history(schedule["id"]))

    def _put(self, name: str, definition: dict) -> None:
        answer = self.server.put(self.prefix + name, endpoint=self.endpoint, **definition)
        watched = self.watched.setdefault(name, Watched(definition))
        watched.definition = definition
        watched.is_cancelled &= answer["result"] == "unchanged"


def test_any_history_keeps_the_invariants(start_server, receiver):
    server = start_server(retention_days=36_500)
    run_state_machine_as_test(
        lambda: Scheduler(server, receiver),
        # Ids, spread and jitter are the server's own randomness, so a failure cannot be shrunk.
        settings=settings(
            max_examples=HISTORIES,
            stateful_step_count=25,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
