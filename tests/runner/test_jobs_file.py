import subprocess
import sys

import pytest

from duebell.runner.jobs_file import Job, JobsFile, read_jobs_file
from tests.support.terminal import run_duebell

HEAD = "endpoint: box\njobs:\n  a:\n    command: echo s3cr3t\n"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "jobs.yaml"


def test_values_mean_what_was_typed(path):
    text = HEAD + "    timeLimit: 1h 30m\n    retry: Yes\n    environment: {A: 010, B: no, C: ~, D: }\n"
    path.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    environment = {"A": "010", "B": "no", "C": "~", "D": ""}
    job = Job("echo s3cr3t", environment=environment, time_limit=5400, retry=True)
    assert read_jobs_file(path) == JobsFile("box", {"a": job})
    assert run_duebell("runner", path, "--check")[:2] == (0, f"{path} has 1 job for the endpoint box.\n")


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", ": must hold one YAML document"),
        ("jobs: {}", ":1: the file has no endpoint"),
        ("endpoint: box\njobs: [a]", ":2: jobs: must be a mapping"),
        ("endpoint: box\njobs: {a: echo s3cr3t}", ":2: a has no command"),
        ("endpoint: box\njobs: {a b: {command: x}}", ":2: a job's name must be"),
        ("endpoint: box\njobs: {a: {command: [echo, s3cr3t]}}", ":2: command: must be text"),
        (HEAD + "  a: {command: x}", ":5: 'a' is repeated"),
        (HEAD + "maxJobs: 0", ":5: maxJobs: must be a whole number"),
        (HEAD + "    time_limit: 5", ":5: 'time_limit' is not a setting of a. Use timeLimit."),
        (HEAD + "    timeLimit: 0", ":5: timeLimit: must be from 1 second"),
        (HEAD + "    retry: 3", ":5: retry: must be true or false"),
        (HEAD + "    folder: ~/app", ":5: folder: must be a whole path"),
        (HEAD + "    environment: [A=s3cr3t]", ":5: environment: must be a mapping"),
        (HEAD + '    stdin: "s3cr3t\\0"', ":5: stdin: cannot hold a NUL"),
        (HEAD + "    user: no-such-user", ":5: user: this machine has no user"),
        (HEAD + "    user:", ":5: user: this machine has no user"),
    ],
)
def test_a_fault_is_named_with_its_line(path, text, problem):
    path.write_text(text)
    ran = run_duebell("runner", path)
    assert (ran.code, f"{path}{problem}" in ran.err, "s3cr3t" in ran.err) == (1, True, False), ran.err


def test_a_file_that_anybody_may_change_is_refused(path):
    path.write_text(HEAD)
    path.chmod(0o666)
    assert "chmod o-w" in run_duebell("runner", path).err


def test_a_runner_that_is_not_root_refuses_another_users_job(path, monkeypatch):
    monkeypatch.setattr("os.geteuid", lambda: 12345)
    path.write_text(HEAD + "    user: root")
    assert "only root can run a command as root" in run_duebell("runner", path).err


def test_the_runner_loads_no_server_code():
    code = "import sys, duebell.runner.runner; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    heavy = ("pydantic", "sqlalchemy", "aiohttp", "duebell.rules", "duebell.definition", "duebell.timing")
    assert [name for name in loaded if name.startswith(heavy)] == []
