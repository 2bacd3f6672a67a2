"""Wherever a runner is killed, no command runs twice and no failure passes for a success."""

import os
import random
import signal
import sys
import time
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from tests.runner.machine import SETTLED
from tests.support.waiting import eventually

KILLED_RUNNER = (sys.executable, Path(__file__).with_name("killed_runner.py"))
RANDOM_KILLS = int(os.environ.get("DUEBELL_RUNNER_KILLS", "1"))
JOBS = {
    name: f"echo $DUEBELL_OCCURRENCE_ID >> runs; sleep 0.1; exit {code}"
    for name, code in (("good", 0), ("bad", 1))
}


def finish(machine):
    """With a new runner. The clock moves only for a call that died with the old one."""
    records = machine.start().folder.records

    def is_over():
        if records.unreported():
            return False
        if all(run["state"] in SETTLED for run in machine.server.items("/v1/occurrences")):
            return True
        now = datetime.fromisoformat(machine.server.get("/v1/clock")["now"])
        machine.server.advance((now + timedelta(seconds=35)).isoformat())
        time.sleep(0.1)
        return False

    eventually(is_over, 120)
    return machine.server.items("/v1/occurrences")


@pytest.mark.parametrize(
    ("when", "step", "calls"),
    [
        ("before", "duebell.runner.records:Records.claim", 1),
        ("after", "duebell.runner.records:Records.claim", 2),
        ("before", "duebell.runner.supervisor:_feed", 1),
        ("after", "duebell.runner.supervisor:_feed", 1),
        ("before", "duebell.runner.run:Run._report", 1),
        ("before", "duebell.runner.records:Records.close_attempt", 1),
    ],
)
def test_a_kill_at_each_step(machine, when, step, calls):
    machine.write(**JOBS)
    for job in JOBS:
        machine.call(job)
    assert machine.spawn((*KILLED_RUNNER, when, step, str(calls))).wait(60) == -signal.SIGKILL

    runs = finish(machine)

    assert sorted(machine.lines("runs")) == sorted(run["id"] for run in runs)
    assert [machine.state_of(job) for job in JOBS] == ["succeeded", "terminal_failed"]


def test_kills_at_random_moments(machine):
    chance = random.Random(1)
    machine.write(max_jobs=3, **JOBS)
    keys = {f"{job}-{number}": job for job in JOBS for number in range(2 * RANDOM_KILLS)}
    for key, job in keys.items():
        machine.call(job, key)
    for _ in range(RANDOM_KILLS):
        logged = len(machine.lines("log"))
        runner = machine.spawn()
        eventually(lambda logged=logged: len(machine.lines("log")) > logged)
        time.sleep(chance.uniform(0, 0.4))
        runner.kill()
        runner.wait()

    runs = finish(machine)

    assert sorted(machine.lines("runs")) == sorted(run["id"] for run in runs)
    assert {(job, machine.state_of(key)) for key, job in keys.items()} == {
        ("good", "succeeded"),
        ("bad", "terminal_failed"),
    }


def test_results_that_came_while_the_runner_was_dead_answer_the_repeated_calls(machine):
    waits = "echo $PPID >> runs; until [ -e go ]; do sleep 0.05; done"
    machine.write(good=waits, bad=f"{waits}; false")
    for job in ("good", "bad"):
        machine.call(job)
    runner = machine.spawn()
    eventually(lambda: len(machine.lines("runs")) == 2)
    runner.kill()
    runner.wait()
    machine.server.advance("2027-01-01T00:01:10Z")
    machine.let_go()
    machine.start()

    assert [machine.wait_for(job)[0] for job in ("good", "bad")] == ["succeeded", "terminal_failed"]
    assert len(machine.lines("runs")) == 2


def test_a_command_whose_supervisor_died_is_not_run_again_even_if_it_asks_for_retries(machine):
    machine.write(a={"command": "echo ran >> runs; kill -9 $PPID", "retry": True})
    machine.call("a")
    machine.start()

    state, [message] = machine.wait_for("a")
    assert (state, "outcome is unknown" in message, machine.lines("runs")) == (
        "terminal_failed",
        True,
        ["ran"],
    )


def test_an_old_claim_that_was_cancelled_meanwhile_is_not_started(machine):
    machine.write(**JOBS)
    machine.call("good")
    machine.spawn((*KILLED_RUNNER, "before", "duebell.runner.run:start_supervisor", "1")).wait(60)
    machine.server.control("good", "cancel")
    machine.start()

    assert machine.wait_for("good") == ("cancelled", ["Not run: its schedule was cancelled."])
    assert machine.lines("runs") == []
