"""pytest fixtures for an app's tests. Every pytest run loads this, so the SDK is imported only on use."""

import os
import re
import secrets
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from duebell.client import Client

_START_SECONDS = 60


@pytest.fixture
def duebell_start() -> str:
    """Where the test clock starts. Override or parametrize this to choose another instant."""
    return "2027-01-01T00:00:00Z"


@pytest.fixture
def duebell(
    duebell_start: str, tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch
) -> Iterator["Client"]:
    """A client of a new, empty server on the test clock, which DUEBELL_URL and DUEBELL_API_KEY name too."""
    from duebell.client import Client

    folder, key = tmp_path_factory.mktemp("duebell"), secrets.token_urlsafe()
    command = [sys.executable, "-m", "duebell", "serve", "--port", "0", "--data-dir", str(folder)]
    command += ["--test-clock", str(duebell_start), "--retention-days", "36500"]
    command += ["--allow-destination", "127.0.0.0/8", "--allow-destination", "::1"]
    # A developer's own DUEBELL_DATABASE must never be the one that a test uses.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("DUEBELL_")}
    log = folder / "server.log"
    with log.open("wb") as output:
        server = subprocess.Popen(
            command, env=environment | {"DUEBELL_ADMIN_KEY": key}, stdout=output, stderr=output
        )
    try:
        url = _announced_url(server, log)
        monkeypatch.setenv("DUEBELL_URL", url)
        monkeypatch.setenv("DUEBELL_API_KEY", key)
        with Client(url, key) as client:
            yield client
    finally:
        server.kill()
        server.wait()


def _announced_url(server: "subprocess.Popen[bytes]", log: Path) -> str:
    deadline = time.monotonic() + _START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        if found := re.search(rb"serving at (http://\S+) ", log.read_bytes()):
            return found[1].decode()
        time.sleep(0.02)
    pytest.fail(f"Duebell did not start: {log.read_text(errors='replace')}", pytrace=False)
