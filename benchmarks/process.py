"""Child processes that listen on loopback."""

import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from benchmarks.timing import RoundFailed

START_SECONDS = 900  # a start may have to migrate a large store
STOP_SECONDS = 10


def accepts_connections(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(
    command: Sequence[str], log: Path, ready: Callable[[], bool], env: Mapping[str, str] | None = None
) -> Iterator[subprocess.Popen[bytes]]:
    """Run a command from when `ready` first holds until the block ends. Errors gain the end of its log."""
    with log.open("wb") as output:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, env=env)
    try:
        deadline = time.monotonic() + START_SECONDS
        while not ready():
            if process.poll() is not None or time.monotonic() > deadline:
                raise RoundFailed(f"{' '.join(command)} did not become ready")
            time.sleep(0.02)
        yield process
    except Exception as error:
        if tail := log.read_text(errors="replace")[-3000:]:
            error.add_note(f"{log.name} ends:\n{tail}")
        raise
    finally:
        process.terminate()
        try:
            process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
