import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.servers import DUEBELL, clean_environment
from tests.support.terminal import run_duebell


def test_the_admin_key_is_found_beside_a_local_server(start_server, tmp_path, receiver):
    server = start_server(admin_key=None)
    folder, port = tmp_path / "data", server.url.rpartition(":")[2]
    key = (folder / "admin-key").read_text().strip()

    def keys(*flags, **env):
        proxies = {"http_proxy": receiver.url(""), "no_proxy": ""}
        return run_duebell("keys", "list", *flags, env=proxies | env)

    assert keys("--url", f"http://localhost:{port}/", "--data-dir", folder).code == 0
    assert keys(DUEBELL_PORT=port, DUEBELL_DATA_DIR=str(folder)).code == 0
    assert keys(DUEBELL_URL=server.url, DUEBELL_ADMIN_KEY=f"{key}\r\n").code == 0
    wrong = keys("--data-dir", folder, DUEBELL_URL=server.url, DUEBELL_API_KEY="wr0ng")
    assert (wrong.code, wrong.err.count("\n"), "wr0ng" in wrong.err) == (4, 1, False)
    assert "came from DUEBELL_API_KEY" in wrong.err
    missing = keys("--data-dir", tmp_path, DUEBELL_URL=server.url)
    assert (missing.code, "admin-key: No such file" in missing.err) == (4, True)
    assert receiver.calls == []


@pytest.mark.parametrize(
    "url", ["http://duebell.invalid", "http://127.0.0.1.invalid", "http://localhost.invalid"]
)
def test_the_admin_key_is_never_sent_to_another_machine(url, tmp_path, monkeypatch):
    monkeypatch.setattr("duebell.client.Client", lambda *_, **__: pytest.fail("a client was made"))
    (tmp_path / "admin-key").write_text("found")

    ran = run_duebell("clock", "show", "--url", url, "--data-dir", tmp_path, env={"DUEBELL_ADMIN_KEY": "set"})

    assert (ran.code, ran.err.count("\n"), "Set DUEBELL_API_KEY" in ran.err) == (4, 1, True)


def test_a_server_that_is_not_there_is_one_line(monkeypatch):
    monkeypatch.setattr("duebell.cli.connection._RETRIES", 1)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        ran = run_duebell("schedules", "list", "--url", url, env={"DUEBELL_API_KEY": "key"})

    assert (ran.code, ran.out, ran.err.count("\n")) == (5, "", 1)
    assert ran.err.startswith(f"Cannot reach Duebell at {url}")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["serve", "--prot", "1"], "--port"),
        (["serve", "--port", "many"], "--port"),
        (["schedule"], "schedules"),
        (["apply"], "FILE"),
        (["schedules", "list", "--limit"], "--limit"),
        (["schedules", "create", "--every", "5 fortnights"], "90m"),
        (["next", "0", "9", "README.md", "src", "tests", "docs", "1"], "in quotes"),
        (["next", "@daily", "--time-zone", "EST"], "America/New_York"),
        (["next", "@daily", "--time-zone", ""], "is empty"),
        (["schedules", "create", "--every", "1M"], "minutes or months"),
        (["schedules", "list", "--url", "localhost:8470"], "--url"),
        (["next", "@daily", "--after", "01/02/2027"], "day and month"),
        (["next", "@daily", "--\x1b[2J\nx"], "No such option"),
    ],
)
def test_a_bad_flag_is_one_line(arguments, cause):
    code, out, err = run_duebell(*arguments)

    assert (code, out, err[:-1].isprintable()) == (2, "", True)
    assert cause in err


def test_output_that_cannot_be_written_gives_no_traceback(cli, server, receiver):
    server.put("a", cron="@daily", url=receiver.url(), description="日本")
    command, env = (
        [*DUEBELL, "schedules", "show", "a"],
        clean_environment(PYTHONIOENCODING="cp1252", **cli.env),
    )

    narrow = subprocess.run(command, env=env, capture_output=True, text=True)
    with Path("/dev/full").open("w") as disk:
        full = subprocess.run(command, env=env, stdout=disk, stderr=subprocess.PIPE, text=True)

    assert (narrow.returncode, "\\u65e5\\u672c" in narrow.stdout) == (0, True)
    assert full.returncode != 0
    assert full.stderr == "Stopped: [Errno 28] No space left on device\n"


def test_help_loads_nothing_slow_and_completion_works():
    timed = [sys.executable, "-X", "importtime", *DUEBELL[1:], "--help"]
    done = subprocess.run(timed, env=clean_environment(), capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    completing = {
        "_DUEBELL_COMPLETE": "complete_bash",
        "COMP_WORDS": "duebell schedules tr",
        "COMP_CWORD": "2",
    }
    completed = subprocess.run(DUEBELL, env=clean_environment(**completing), capture_output=True, text=True)

    assert "typer" in loaded
    assert not loaded & {
        "httpx",
        "rich",
        "pydantic",
        "msgspec",
        "sqlalchemy",
        "aiohttp",
        "asyncio",
        "cronsim",
    }
    assert completed.stdout.split() == ["trigger"]
    assert run_duebell("--version").out.startswith("duebell 0.")
