"""The benchmark's side of the conversation with a peer."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from benchmarks.calls import RECORDING_SECONDS
from benchmarks.sink import Route
from benchmarks.stores import Store
from benchmarks.timing import RoundFailed


class Peer:
    def __init__(self, name: str, process: subprocess.Popen[str], route: Route) -> None:
        assert process.stdin and process.stdout
        self._name = name
        self._requests = process.stdin
        self._answers = process.stdout
        self._route = route
        self._read_answer()

    def load(self, instants: Sequence[int]) -> float:
        """Store one job for each instant, and return the seconds that it took."""
        started = time.perf_counter()
        self._ask(json.dumps(list(instants)))
        return time.perf_counter() - started

    def confirmed_arrivals(self, count: int) -> dict[str, int]:
        """Wait for `count` calls, and check that each came once and that the peer counts it as done."""
        self._route.wait_for(count)
        deadline = time.monotonic() + RECORDING_SECONDS
        while (done := int(self._ask("count"))) < count and time.monotonic() < deadline:
            time.sleep(0.05)
        arrivals = self._route.take_arrivals()
        if not count == len(arrivals) == done:
            raise RoundFailed(f"{count} calls were due, {len(arrivals)} arrived, {done} were recorded")
        return arrivals

    def _ask(self, request: str) -> str:
        print(request, file=self._requests, flush=True)
        return self._read_answer()

    def _read_answer(self) -> str:
        if not (answer := self._answers.readline()):
            raise RoundFailed(f"{self._name} stopped")
        return answer


@contextmanager
def running_peer(name: str, store: Store, route: Route) -> Iterator[Peer]:
    """Run the module `with_NAME` of this package."""
    database_url = store.url or f"sqlite:///{store.folder / 'jobs.db'}"
    command = [sys.executable, "-m", "benchmarks.peers", name, route.url, database_url]
    root = Path(__file__).parents[2]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd=root
    ) as process:
        try:
            yield Peer(name, process, route)
        finally:
            process.kill()
