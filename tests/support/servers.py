"""Real servers on loopback: on a thread, which starts quickly, or as a process, which takes signals."""

import asyncio
import os
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import Future
from ipaddress import ip_network
from pathlib import Path

import uvloop

from duebell.server.node import running
from duebell.server.options import Options
from duebell.timing.instants import parse_instant
from tests.support.api import ADMIN_KEY, Api
from tests.support.waiting import eventually

START = "2027-01-01T00:00:00Z"  # a Friday
LOOPBACK = "127.0.0.0/8"
DUEBELL = (sys.executable, "-m", "duebell")


def clean_environment(**variables: str | None) -> dict[str, str]:
    """This process's variables without Duebell's own. None removes one."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("DUEBELL_")}
    return {name: value for name, value in (inherited | variables).items() if value is not None}


class ThreadServer(Api):
    """`clock=None` keeps real time; `options` are fields of Options. Raises StartupError."""

    def __init__(self, database: str, data_dir: Path, clock: str | None = START, **options) -> None:
        defaults = {
            "port": 0,
            "data_dir": data_dir,
            "database": database,
            "admin_key": ADMIN_KEY,
            "allowed_destinations": (ip_network(LOOPBACK),),
            "test_clock": clock and parse_instant(clock, "clock"),
            "shutdown_grace_seconds": 0,
        }
        self.options = Options(**defaults | options)
        self._stopping = threading.Event()
        started = Future()
        self._thread = threading.Thread(target=lambda: uvloop.run(self._serve(started)), daemon=True)
        self._thread.start()
        self.node = started.result()
        super().__init__(self.node.url)

    def stop(self) -> None:
        self.http.close()
        self._stopping.set()
        self._thread.join()

    def stop_working(self) -> None:
        """Begin to stop, and wait only for the worker. The HTTP server sleeps for up to 0.2 s more."""
        self._stopping.set()
        if worker := self.node.worker:
            eventually(lambda: len(worker.stalled_loops()) == len(worker.loops))

    async def _serve(self, started: Future) -> None:
        try:
            async with running(self.options) as node:
                self.loop = asyncio.get_running_loop()
                started.set_result(node)
                await asyncio.to_thread(self._stopping.wait)
        except Exception as error:
            if started.done():
                raise
            started.set_exception(error)


class ProcessServer(Api):
    """`duebell serve`. `wrapper` goes before the command, as faketime does."""

    def __init__(
        self, database: str, data_dir: Path, *flags: str, clock: str | None = START, env=None, wrapper=()
    ) -> None:
        command = [*wrapper, *DUEBELL, "serve", "--port", "0", "--data-dir", data_dir, "--database", database]
        command += ["--allow-destination", LOOPBACK, *(["--test-clock", clock] if clock else []), *flags]
        data_dir.mkdir(parents=True, exist_ok=True)
        self._log = data_dir / f"serve-{len(list(data_dir.glob('serve-*.log')))}.log"
        with self._log.open("w") as log:
            environment = clean_environment(**{"DUEBELL_ADMIN_KEY": ADMIN_KEY} | (env or {}))
            self.process = subprocess.Popen(
                command, env=environment, stdout=log, stderr=log, start_new_session=True
            )
        try:
            super().__init__(eventually(self._announced_url, 60))
        except BaseException:
            self.kill()
            raise

    def log(self) -> str:
        return self._log.read_text()

    def kill(self) -> None:
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def stop(self) -> int:
        """SIGTERM, and the exit code."""
        self.process.terminate()
        return self.process.wait(60)

    def _announced_url(self) -> str | None:
        assert self.process.poll() is None, self.log()
        found = re.search(r"serving at (http://\S+) ", self.log())
        return found and found[1]
