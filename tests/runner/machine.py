"""A machine with commands: its runner's file and records, and runners on a thread or as a process."""

import json
import subprocess
import threading
from contextlib import ExitStack
from pathlib import Path

import psutil

from duebell.client import Client
from duebell.runner.jobs_file import read_jobs_file
from duebell.runner.runner import Runner
from duebell.runner.state_folder import StateFolder
from tests.support.servers import DUEBELL, START, clean_environment
from tests.support.waiting import eventually

SETTLED = ("succeeded", "terminal_failed", "ambiguous", "cancelled")


def is_alive(pid):
    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class ThreadRunner:
    def __init__(self, file: Path, state: Path, url: str, key: str) -> None:
        self.folder = StateFolder(state)
        client = Client(url, key, retries=0)
        self.runner = Runner(read_jobs_file(file), self.folder, client)

        def serve() -> None:
            with self.folder, client:
                self.runner.serve()

        self._thread = threading.Thread(target=serve, daemon=True)
        self._thread.start()

    def interrupt(self) -> None:
        self.runner.stop()
        self.runner.stop()

    def stop(self) -> None:
        self._thread.join(60)
        assert not self._thread.is_alive()


class Machine(ExitStack):
    """Commands run in `folder`. Those that wait for the file `go` are let go at the end."""

    def __init__(self, server, folder: Path, stopper, endpoint: str | None = "box") -> None:
        super().__init__()
        self.server, self.folder, self._stopper = server, folder, stopper
        self.file, self.state = folder / "jobs.yaml", folder / "state"
        self.key = server.key
        if endpoint:
            server.post("/v1/endpoints", {"name": endpoint, "mode": "pull"})
            self.key = server.post("/v1/keys", {"scopes": ["endpoints:claim"], "endpoint": endpoint})[
                "secret"
            ]
        self.callback(self.let_go)

    def write(self, max_jobs: int = 10, **jobs: str | dict) -> None:
        full = {name: {"command": job} if isinstance(job, str) else job for name, job in jobs.items()}
        placed = {name: {"folder": str(self.folder)} | job for name, job in full.items()}
        self.file.write_text(json.dumps({"endpoint": "box", "maxJobs": max_jobs, "jobs": placed}))

    def start(self) -> ThreadRunner:
        runner = ThreadRunner(self.file, self.state, self.server.url, self.key)
        self.callback(self._stopper, runner)
        self.callback(runner.interrupt)
        return runner

    def spawn(self, program=DUEBELL) -> subprocess.Popen:
        with (self.folder / "log").open("a") as log:
            process = subprocess.Popen(
                [*program, "runner", self.file, "--state-dir", self.state],
                env=clean_environment(DUEBELL_URL=self.server.url, DUEBELL_API_KEY=self.key),
                stderr=log,
            )
        self.callback(process.wait)
        self.callback(process.kill)
        return process

    def call(self, job: str, key: str | None = None, **definition) -> None:
        """A run that is due at once. Unless told otherwise it has ten attempts."""
        self.server.put(key or job, **{"at": START, "endpoint": "box", "data": {"job": job}} | definition)

    def state_of(self, key: str) -> str:
        return self.server.history(key)[0]["state"]

    def last_heartbeat(self, key: str) -> str:
        return (self.server.history(key)[0]["openAttempt"] or {}).get("lastHeartbeatAt") or ""

    def wait_for(self, key: str, *states: str) -> tuple[str, list[str | None]]:
        """The run's state, and the message of each of its attempts."""
        eventually(lambda: self.state_of(key) in (states or SETTLED))
        run = self.server.history(key)[0]
        return run["state"], [each["message"] for each in self.server.attempts(run["id"])]

    def lines(self, name: str) -> list[str]:
        path = self.folder / name
        return path.read_text().splitlines() if path.exists() else []

    def let_go(self) -> None:
        (self.folder / "go").touch()
