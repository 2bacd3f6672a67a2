"""A real server on the test clock, a runner, and real commands."""

import json
import os
import signal

import pytest

from tests.runner.machine import is_alive
from tests.support.terminal import run_duebell
from tests.support.waiting import eventually

WAITS = "echo $$ >> runs; until [ -e go ]; do sleep 0.05; done"


def test_a_command_gets_its_settings_and_its_call_and_nothing_of_the_runners(machine, monkeypatch):
    monkeypatch.setenv("DUEBELL_API_KEY", machine.key)
    monkeypatch.setenv("LEAK", "1")
    data = {"job": "a", "text": "'; touch injected; $(touch injected) é\0", "big": 10**30}
    command = 'env -0 > seen; echo "$# ${BASH_VERSION:+bash}"; cat; echo oops >&2'
    machine.write(a={"command": command, "shell": "/bin/bash", "stdin": "in\n", "environment": {"A": "b c"}})
    machine.call("a", data=data)
    machine.start()

    assert machine.wait_for("a") == ("succeeded", ["0 bash\nin\noops\nExit status 0."])
    seen = dict(each.split("=", 1) for each in (machine.folder / "seen").read_text().split("\0")[:-1])
    assert json.loads(seen.pop("DUEBELL_DATA")) == data
    assert seen.pop("DUEBELL_OCCURRENCE_ID") == machine.server.history("a")[0]["id"]
    assert (seen.pop("DUEBELL_PLANNED_FOR"), seen.pop("DUEBELL_ATTEMPT")) == ("2027-01-01T00:00:00.000Z", "1")
    assert (seen.pop("A"), seen.pop("PATH"), seen.pop("PWD")) == ("b c", "/usr/bin:/bin", str(machine.folder))
    assert seen.keys() - {"_", "SHLVL"} == {"HOME", "LOGNAME", "SHELL"}
    assert not (machine.folder / "injected").exists()


def test_every_kind_of_failure_is_final_and_says_why(machine):
    machine.write(
        fails="echo bad; exit 3",
        killed="kill -9 $$",
        lost={"command": "true", "folder": "/no/such/folder"},
        no_shell={"command": "true", "shell": "/no/such/shell"},
    )
    causes = {
        "fails": "bad\nExit status 3.",
        "killed": "Killed by signal 9.",
        "lost": "cannot enter the folder /no/such/folder",
        "no_shell": "/no/such/shell",
        "unknown": "has no job 'unknown'",
    }
    for job in causes:
        machine.call(job)
    machine.call("nameless", data=["touch injected"])
    machine.start()

    for job, cause in (causes | {"nameless": "names no job"}).items():
        state, [message] = machine.wait_for(job)
        assert (state, cause in message) == ("terminal_failed", True), message


def test_a_job_that_asks_for_retries_runs_again_after_a_failure(machine):
    machine.write(a={"command": "echo $DUEBELL_ATTEMPT; [ $DUEBELL_ATTEMPT = 2 ]", "retry": True})
    machine.call("a")
    machine.start()
    machine.wait_for("a", "retry_wait")
    machine.server.advance("2027-01-01T00:00:10Z")

    assert machine.wait_for("a") == ("succeeded", ["1\nExit status 1.", "2\nExit status 0."])


def test_it_claims_only_what_it_has_room_for(machine):
    machine.write(max_jobs=2, a=WAITS)
    for key in "xyz":
        machine.call("a", key)
    machine.start()
    eventually(lambda: len(machine.lines("runs")) == 2)

    assert sorted(map(machine.state_of, "xyz")) == ["dispatching", "dispatching", "due"]
    machine.let_go()
    assert [machine.wait_for(key)[0] for key in "xyz"] == ["succeeded"] * 3


def test_heartbeats_keep_a_long_command_alive_and_a_cancel_ends_its_whole_group(machine):
    machine.write(a=f"trap 'exit 0' TERM; sleep 600 & echo $! > child; {WAITS}")
    machine.call("a")
    machine.start()
    eventually(lambda: machine.lines("runs"))
    for time in ("00:00:50", "00:01:40"):
        machine.server.advance(f"2027-01-01T{time}Z")
        eventually(lambda time=time: time in machine.last_heartbeat("a"))
    machine.server.control("a", "cancel")

    state, [message] = machine.wait_for("a")
    assert (state, message.endswith("Stopped before it had finished.")) == ("cancelled", True)
    assert not is_alive(machine.lines("child")[0])


def test_a_full_runner_takes_the_new_report_url_of_a_repeated_call(machine):
    machine.write(max_jobs=1, a=WAITS)
    machine.call("a")
    machine.start()
    eventually(lambda: machine.lines("runs"))
    machine.server.advance("2027-01-01T01:00:00Z")  # its attempt cannot outlast this
    machine.server.advance("2027-01-01T01:00:10Z")
    eventually(lambda: machine.last_heartbeat("a"))
    machine.let_go()

    state, messages = machine.wait_for("a")
    assert (state, len(messages) > 1, len(machine.lines("runs"))) == ("succeeded", True, 1)


def test_a_command_whose_attempt_has_ended_for_good_is_stopped(machine, monkeypatch):
    monkeypatch.setattr("duebell.runner.run.HANDOVER_SECONDS", 0.1)
    machine.write(a=WAITS)
    machine.call("a", retry={"maxAttempts": 1})
    runner = machine.start()
    [shell] = eventually(lambda: machine.lines("runs"))
    machine.server.advance("2027-01-01T02:00:00Z")

    eventually(lambda: not runner.folder.records.unreported())
    assert (is_alive(shell), machine.state_of("a")) == (False, "ambiguous")


def test_a_result_outlives_an_outage_and_a_restart_of_the_runner(machine, start_server):
    machine.write(a=WAITS)
    machine.call("a")
    runner = machine.start()
    eventually(lambda: machine.lines("runs"))
    machine.server.stop()
    machine.let_go()
    runner.runner.stop()
    runner.stop()

    machine.server = start_server()
    machine.start()
    assert (machine.wait_for("a"), len(machine.lines("runs"))) == (("succeeded", ["Exit status 0."]), 1)


def test_signals_reload_the_file_let_commands_finish_and_then_stop_them(machine):
    machine.write(a=WAITS)
    machine.call("a")
    runner = machine.spawn()
    eventually(lambda: machine.lines("runs"))
    machine.file.write_text("jobs: [")
    runner.send_signal(signal.SIGHUP)
    eventually(lambda: "The jobs stay as they were." in machine.lines("log"))
    machine.write(max_jobs=2, b="echo $$ >> runs; sleep 600")
    runner.send_signal(signal.SIGHUP)
    eventually(lambda: any("again" in line for line in machine.lines("log")))
    machine.call("b")
    eventually(lambda: len(machine.lines("runs")) == 2)

    runner.terminate()
    eventually(lambda: any("Claiming no more" in line for line in machine.lines("log")))
    machine.call("b", "later")
    machine.let_go()
    assert machine.wait_for("a")[0] == "succeeded"
    assert (runner.poll(), machine.state_of("b")) == (None, "dispatching")
    runner.terminate()

    assert runner.wait(60) == 0
    assert (machine.wait_for("b")[0], machine.state_of("later")) == ("terminal_failed", "due")
    assert not any(secret in "".join(machine.lines("log")) for secret in (machine.key, "/reports/"))


def test_a_runner_that_stopped_claiming_raises_an_alert(machine, receiver):
    machine.server.call("PUT", "/v1/alerts", {"endpoint": machine.server.add_endpoint(receiver.url())})
    machine.call("a")
    machine.server.advance("2027-01-01T00:10:00Z")

    eventually(lambda: [call.json["type"] for call in receiver.calls] == ["alert.endpoint.down"])


def test_a_second_runner_and_a_wrong_key_are_refused(machine):
    machine.write(a="true")
    machine.start()
    env = {"DUEBELL_URL": machine.server.url, "DUEBELL_API_KEY": "wrong"}
    second = run_duebell("runner", machine.file, "--state-dir", machine.state, env=env)
    assert (second.code, "another runner is using" in second.err) == (1, True)

    machine.state, machine.key = machine.folder / "other", "wrong"
    assert machine.spawn().wait(60) == 4


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
def test_a_job_runs_as_its_user_with_that_users_groups_alone(machine):
    machine.write(
        a={"command": "id -un; id -G", "user": "mail", "folder": "/"}, b={"command": "ls", "user": "mail"}
    )
    machine.folder.chmod(0o700)
    machine.call("a")
    machine.call("b")
    machine.start()

    assert machine.wait_for("a") == ("succeeded", ["mail\n8\nExit status 0."])
    assert "cannot enter the folder" in machine.wait_for("b")[1][0]
