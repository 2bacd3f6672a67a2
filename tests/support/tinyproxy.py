"""Debian's tinyproxy, as a company's way out."""

import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from benchmarks.process import accepts_connections
from tests.support.postgres import free_port
from tests.support.waiting import eventually

USER, PASSWORD = "duebell", "proxy-pass-7391"


@dataclass(frozen=True)
class Tinyproxy:
    port: int
    log: Path

    @property
    def url(self) -> str:
        return f"http://{USER}:{PASSWORD}@127.0.0.1:{self.port}"

    def requests(self) -> list[str]:
        """Each as its method and target."""
        return re.findall(r"Request \(file descriptor \d+\): (\S+ \S+)", self.log.read_text())


@contextmanager
def tinyproxy(folder: Path, more_settings: str = "") -> Iterator[Tinyproxy]:
    """It wants a login, and tunnels to any port unless the settings have a ConnectPort."""
    program = shutil.which("tinyproxy")
    if program is None:
        pytest.skip("tinyproxy is not installed")
    proxy, settings = Tinyproxy(free_port(), folder / "tinyproxy.log"), folder / "tinyproxy.conf"
    settings.write_text(
        f'Port {proxy.port}\nListen 127.0.0.1\nLogFile "{proxy.log}"\nLogLevel Connect\nTimeout 60\n'
        f"MaxClients 200\nBasicAuth {USER} {PASSWORD}\n{more_settings}\n"
    )
    with subprocess.Popen([program, "-d", "-c", settings]) as process:
        try:
            eventually(lambda: proxy.log.exists() and accepts_connections(proxy.port))
            yield proxy
        finally:
            process.kill()
