"""`duebell listen`, as a real process."""

import contextlib
import os
import socket
import subprocess
import sys

import pytest
import typer
from typer.testing import CliRunner

from duebell.cli.listen.command import listen
from tests.delivery.receivers import SECRET, send

pytestmark = pytest.mark.anyio
PROGRAM = "import typer; from duebell.cli.listen.command import listen; typer.run(listen)"


@contextlib.contextmanager
def listening(*arguments, **environment):
    """Yields the receiver's URL and its output."""
    inherited = {name: value for name, value in os.environ.items() if name != "DUEBELL_SECRET"}
    command = [sys.executable, "-c", PROGRAM, "--port", "0", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=inherited | environment) as process:
        try:
            yield process.stdout.readline().split()[2], process.stdout
        finally:
            process.terminate()


def lines_through(output, last):
    printed = ""
    for line in output:
        printed += line
        if last in line:
            break
    return printed


def run(*arguments):
    app = typer.Typer()
    app.command()(listen)
    return CliRunner().invoke(app, arguments)


async def test_signatures_are_verified_and_calls_printed_safely():
    with listening(DUEBELL_SECRET=f" {SECRET}\n") as (url, output):
        body = "\x1b[2J\nZoë\u202e".encode() + b"\xffend"
        good = await send(f"{url}/hook?token=hush", headers=(("X-Token", "hush"),), body=body)
        printed = lines_through(output, "end")
        forged = await send(url, secrets=("whsec_" + "A" * 32,))
        assert "401, signature refused" in output.readline()
    assert (good.status, forged.status) == (200, 401)
    assert "POST /hook -> 200, signature verified" in printed
    assert "webhook-id: occ_1" in printed
    assert "x-token: (hidden)" in printed
    assert "hush" not in printed
    assert "\\x1b[2J\\nZoë\\u202e\ufffdend" in printed


async def test_without_a_secret_it_answers_with_the_chosen_status():
    with listening("--status", "503") as (url, output):
        assert (await send(url, method="GET", body=b"")).status == 503
        assert "GET / -> 503, signature not checked" in output.readline()


@pytest.mark.parametrize(
    "secret", ["", "hush", "whsec_", "whsec_=", "whsec_hush!", "whsec_hushh", "whsec_hüsh"]
)
def test_a_malformed_secret_is_refused_in_one_line(secret):
    result = run("--port", "0", "--secret", secret)
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert "whsec_ followed by base64" in result.stderr
    assert "hush" not in result.output


def test_a_busy_port_is_refused_in_one_line(monkeypatch):
    monkeypatch.undo()  # the address is numeric, so the real resolver asks nobody
    with socket.create_server(("127.0.0.1", 0)) as busy:
        result = run("--port", str(busy.getsockname()[1]))
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert "already in use" in result.stderr
