"""The process that runs one command and records its result. It outlives a runner that is killed.

It inherits the run's lock, which shows that it lives. SIGTERM makes it stop the command. One is started for
every run, so it loads only the standard library.
"""

import json
import os
import select
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

from duebell.runner.records import Records, Result

KILL_AFTER_SECONDS = 10
_KEPT_BYTES = 8000  # leaves room for the status in a report's 8,192
_POLL_SECONDS = 0.1
_CHUNK_BYTES = 65_536
_CHUNKS_IN_A_PIPE = 17  # at its largest
_TRIES_TO_RECORD = 3600


class Launch(NamedTuple):
    arguments: list[str]
    folders: list[str]  # the first that can be entered
    environment: dict[str, str]
    stdin: str
    identity: tuple[int, int, list[int]] | None  # user, group and groups
    time_limit: int | None
    retry: bool
    secrets: list[str]
    kill_after: float = KILL_AFTER_SECONDS


def start_supervisor(records: Path, id: str, launch: Launch, lock: IO[bytes]) -> subprocess.Popen[bytes]:
    """The launch goes through a pipe, since anybody can read a process's arguments."""
    process = subprocess.Popen(
        [sys.executable, "-P", "-X", "utf8", "-m", __name__, records, id],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        env={name: value for name, value in os.environ.items() if not name.startswith("DUEBELL_")},
        pass_fds=[lock.fileno()],
        start_new_session=True,
    )
    _feed(process, json.dumps(launch).encode())
    return process


def _feed(process: subprocess.Popen[bytes], content: bytes) -> None:
    assert process.stdin
    with suppress(BrokenPipeError), process.stdin:
        process.stdin.write(content)


class _Output:
    """The end of what a command prints."""

    def __init__(self, pipe: int, secrets: list[str]) -> None:
        self.is_open = True
        self._pipe = pipe
        self._secrets = sorted(map(os.fsencode, secrets), key=len, reverse=True)
        # Enough to see the whole of a secret that the kept part begins inside.
        self._window = _KEPT_BYTES + max(map(len, self._secrets), default=0)
        self._end = b""

    def read(self, seconds: float) -> None:
        if select.select([self._pipe] if self.is_open else [], [], [], seconds)[0]:
            chunk = os.read(self._pipe, _CHUNK_BYTES)
            self._end = (self._end + chunk)[-self._window :]
            self.is_open = bool(chunk)

    def finish(self) -> str:
        for _ in range(_CHUNKS_IN_A_PIPE):
            self.read(0)
        if self.is_open:
            # Children left in the background live on, as under cron, and a closed pipe would kill them.
            with suppress(OSError):
                subprocess.Popen(
                    ["cat"], stdin=self._pipe, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
                )
        end = self._end
        for secret in self._secrets:
            end = end.replace(secret, b"*" * len(secret))
        return end[-_KEPT_BYTES:].decode(errors="replace").rstrip()


class _Supervisor:
    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self._is_told_to_stop = False
        signal.signal(signal.SIGTERM, self._note_stop)

    def run(self) -> Result:
        launch = self._launch
        try:
            process = self._start()
        except subprocess.SubprocessError:
            return Result(False, f"Not run: cannot enter the folder {launch.folders[0]}.", launch.retry)
        except (OSError, ValueError) as error:
            return Result(False, f"Not run: {error}.", launch.retry)
        assert process.stdout
        threading.Thread(target=_feed, args=(process, launch.stdin.encode()), daemon=True).start()
        output = _Output(process.stdout.fileno(), launch.secrets)
        # A command that was cut short has not succeeded, whatever it exits with.
        if status := self._wait(process, output):
            self._end_group(process, output)
            succeeded = False
        else:
            code = process.returncode
            status = f"Exit status {code}." if code >= 0 else f"Killed by signal {-code}."
            succeeded = code == 0
        return Result(succeeded, f"{output.finish()}\n{status}".lstrip("\n"), launch.retry and not succeeded)

    def _note_stop(self, *_: object) -> None:
        self._is_told_to_stop = True

    def _start(self) -> subprocess.Popen[bytes]:
        user, group, groups = self._launch.identity or (None, None, None)
        return subprocess.Popen(
            self._launch.arguments,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=self._launch.environment,
            user=user,
            group=group,
            extra_groups=groups,
            start_new_session=True,
            preexec_fn=self._enter_folder,  # `cwd` would be entered as the runner's user, not the job's
        )

    def _enter_folder(self) -> None:
        *preferred, last = self._launch.folders
        for folder in preferred:
            with suppress(OSError):
                return os.chdir(folder)
        return os.chdir(last)

    def _wait(self, process: subprocess.Popen[bytes], output: _Output) -> str | None:
        """Why the command must be stopped, or None once it has ended by itself."""
        began, limit = time.monotonic(), self._launch.time_limit
        while process.poll() is None:
            if self._is_told_to_stop:
                return "Stopped before it had finished."
            if limit and time.monotonic() - began >= limit:
                return f"Stopped at its time limit of {limit:,} s."
            if output.is_open:
                output.read(_POLL_SECONDS)
            else:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_SECONDS)
        return None

    def _end_group(self, process: subprocess.Popen[bytes], output: _Output) -> None:
        kill_at = time.monotonic() + self._launch.kill_after
        # Raised once the group is empty, or holds only processes that have become another user's.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGTERM)
            while time.monotonic() < kill_at:
                output.read(_POLL_SECONDS)
                process.poll()
                os.killpg(process.pid, 0)
            os.killpg(process.pid, signal.SIGKILL)


def _record(records: Records, id: str, result: Result) -> None:
    """The result exists nowhere else, so a full disk is given an hour to clear."""
    for _ in range(_TRIES_TO_RECORD):
        with suppress(sqlite3.OperationalError):
            return records.end(id, result)
        time.sleep(1)
    return records.end(id, result)


def _main(path: str, id: str) -> None:
    supervisor = _Supervisor(Launch(*json.load(sys.stdin)))
    records = Records(Path(path))
    if records.start(id, os.getpid()):
        _record(records, id, supervisor.run())


if __name__ == "__main__":
    _main(*sys.argv[1:])
