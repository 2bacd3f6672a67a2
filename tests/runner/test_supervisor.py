"""Real supervisors and their records, with no server."""

import time

import psutil
import pytest

from duebell.runner.jobs_file import Job
from duebell.runner.launches import launch_of
from duebell.runner.records import KEPT_SECONDS, Result
from duebell.runner.state_folder import StateFolder, default_folder
from duebell.runner.supervisor import start_supervisor
from tests.runner.machine import is_alive
from tests.support.waiting import eventually


@pytest.fixture
def state(tmp_path):
    with StateFolder(tmp_path / "state") as folder:
        folder.records.claim("occ", "job", {}, "first", 60)
        yield folder


@pytest.fixture
def start(state, tmp_path):
    def run(command, files=(), **settings):
        launch = launch_of(Job(command, folder=str(tmp_path), **settings), files, {})._replace(kill_after=0.2)
        with state.lock_run("occ") or state.lock_run("second") as lock:
            return start_supervisor(state.records.path, "occ", launch, lock)

    return run


@pytest.fixture
def result(state, start):
    def run(command, **settings):
        assert start(command, **settings).wait(60) == 0
        return state.records.read("occ").result

    return run


def test_the_time_limit_kills_a_group_that_ignores_the_request_to_stop(result, tmp_path):
    ended = result("(trap '' TERM; exec sleep 600) & echo $! > child; trap 'exit 0' TERM; wait", time_limit=1)
    assert ended == Result(False, "Stopped at its time limit of 1 s.")
    eventually(lambda: not is_alive((tmp_path / "child").read_text()))


def test_endless_output_leaves_its_end_and_takes_no_memory(start, state, tmp_path):
    supervisor = start("yes | head -c 100000000; echo end; touch done; until [ -e go ]; do sleep 0.05; done")
    eventually((tmp_path / "done").exists)
    resident = psutil.Process(supervisor.pid).memory_info().rss
    (tmp_path / "go").touch()
    supervisor.wait(60)

    message = state.records.read("occ").result.message
    assert (message[-22:], len(message) < 8192, resident < 50e6) == ("y\ny\nend\nExit status 0.", True, True)


def test_a_child_left_in_the_background_lives_on_and_may_print(result, state, tmp_path):
    ended = result("(until [ -e go ]; do sleep 0.05; done; echo late; touch lived) & echo left")
    with state.lock_run("occ"):
        (tmp_path / "go").touch()
    assert ended == Result(True, "left\nExit status 0.")
    eventually((tmp_path / "lived").exists)


def test_input_that_is_never_read_holds_nothing_up(result):
    assert result("printf 'a\\377'", stdin="x" * 1_000_000) == Result(True, "a\ufffd\nExit status 0.")


def test_secrets_are_masked_even_where_the_output_is_cut(result, tmp_path):
    (tmp_path / "env").write_text('# A=1\r\n export DATABASE="postgres://ops:pa55word@db"\r\nPATH=/x\r\n')
    command = "printf $API_TOKEN; printf '%7000s'; echo $DATABASE $PATH $A"
    ended = result(command, files=[str(tmp_path / "env"), "/missing"], environment={"API_TOKEN": "z" * 2000})
    assert ended.message.startswith("***")
    assert ended.message.strip("* ") == "postgres://ops:********@db /usr/bin:/bin\nExit status 0."


def test_of_two_supervisors_one_runs_the_command(start, tmp_path):
    assert [each.wait(60) for each in [start("echo ran >> runs") for _ in range(2)]] == [0, 0]
    assert (tmp_path / "runs").read_text() == "ran\n"


@pytest.mark.parametrize("is_repeated_first", [False, True])
@pytest.mark.parametrize(("may_run", "then"), [(True, "claimed"), (False, "ended")])
def test_a_repeated_call_may_overtake_the_answer_to_a_report(state, is_repeated_first, may_run, then):
    records = state.records
    records.start("occ", 1)
    records.end("occ", Result(False, "failed", retry=True))
    steps = [
        lambda: records.close_attempt("occ", "first", may_run),
        lambda: records.claim("occ", "job", {"A": "2"}, "second", 60),
    ]
    for step in reversed(steps) if is_repeated_first else steps:
        step()
    assert records.read("occ")[:4] == (then, "job", {"A": "2"}, "second")


def test_records_are_where_systemd_or_the_user_keeps_state(monkeypatch):
    monkeypatch.delenv("STATE_DIRECTORY", raising=False)
    monkeypatch.setenv("XDG_STATE_HOME", "/state")
    assert str(default_folder("box")) == "/state/duebell-runner/box"
    monkeypatch.setenv("STATE_DIRECTORY", "/var/lib/a:/var/lib/b")
    assert str(default_folder("box")) == "/var/lib/a"


def test_only_records_that_were_reported_long_ago_are_pruned(state):
    records = state.records
    records.claim("waiting", "job", {}, "first", 60)
    records.end("occ", Result(True, "done"))
    records.close_attempt("occ", "first", may_run=False)
    records.prune(time.time() + KEPT_SECONDS - 60)
    assert records.read("occ").state == "reported"

    records.prune(time.time() + KEPT_SECONDS + 60)
    records.claim("occ", "job", {}, "second", 60)
    assert records.unreported() == {"occ": "claimed", "waiting": "claimed"}
    assert {path.stat().st_mode & 0o077 for path in (state.path, *state.path.iterdir())} == {0}
