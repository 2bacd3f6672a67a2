"""A server in a child process, for an app's tests and for `duebell dev`. It may call loopback addresses."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from duebell.distribution import is_light

_START_SECONDS = 60


class NoServer(Exception):
    """Says why, and what to do."""


@contextmanager
def local_server(folder: Path, *flags: str, variables: Mapping[str, str] | None = None) -> Iterator[str]:
    """Gives its URL. Its data and its log are in `folder`."""
    command = [*_program(), "serve", "--data-dir", str(folder), *flags]
    command += ["--allow-destination", "127.0.0.0/8", "--allow-destination", "::1"]
    # A developer's own DUEBELL_DATABASE must never be the one that this uses.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("DUEBELL_")}
    log = folder / "server.log"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with log.open("ab") as output:  # another server may be writing to it
            start = output.tell()
            server = subprocess.Popen(
                command, env={**environment, **(variables or {})}, stdout=output, stderr=output
            )
    except OSError as error:
        raise NoServer(f"Duebell did not start: {error}") from None
    try:
        yield _announced_url(server, log, start)
    finally:
        server.kill()
        server.wait()


def _program() -> list[str]:
    if program := os.environ.get("DUEBELL_SERVER_PROGRAM", "").strip():
        return [str(Path(program).expanduser())]
    if is_light():
        raise NoServer(
            "This starts a server, which duebell-client lacks. Install duebell in its place, or in "
            "another environment with DUEBELL_SERVER_PROGRAM set to the path of that `duebell` command."
        )
    return [sys.executable, "-m", "duebell"]


def _announced_url(server: "subprocess.Popen[bytes]", log: Path, start: int) -> str:
    deadline = time.monotonic() + _START_SECONDS
    with log.open("rb") as output:
        output.seek(start)
        said = b""
        while server.poll() is None and time.monotonic() < deadline:
            said += output.read()
            if found := re.search(rb"serving at (http://\S+) ", said):
                return found[1].decode()
            time.sleep(0.02)
        raise NoServer(f"Duebell did not start: {(said + output.read()).decode(errors='replace').strip()}")
