"""Three `duebell serve` processes on one database."""

import resource
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Self

import psutil

from tests.support.servers import ProcessServer
from tests.support.waiting import eventually

SIZE = 3


class Fleet:
    def __init__(self, database_url: str, folder: Path) -> None:
        self.nodes: list[ProcessServer] = []
        self._database_url = database_url
        self._folder = folder
        self._all_started: list[ProcessServer] = []

    def __enter__(self) -> Self:
        try:
            with ThreadPoolExecutor(SIZE) as threads:  # together, so that they race to make the tables
                self.nodes = list(threads.map(self._start, range(SIZE)))
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_) -> None:
        for node in self._all_started:
            node.kill()

    def count_connections(self, addresses: set[tuple[str, int]]) -> list[int]:
        """By node: how many of these local addresses are its own."""
        sockets = (psutil.Process(node.process.pid).net_connections() for node in self.nodes)
        return [sum(each.laddr in addresses for each in own) for own in sockets]

    def kill_and_restart(self, number: int) -> None:
        self.nodes[number].kill()
        self.nodes[number] = self._start(number)

    def stop_and_restart(self, number: int) -> None:
        assert self.nodes[number].stop() == 0, self.nodes[number].log()
        self.nodes[number] = self._start(number)

    def freeze(self, number: int) -> None:
        self.nodes[number].process.send_signal(signal.SIGSTOP)

    def thaw(self, number: int) -> None:
        self.nodes[number].process.send_signal(signal.SIGCONT)

    def starve_of_files(self, number: int, seconds: float) -> None:
        pid = self.nodes[number].process.pid
        limits = resource.prlimit(pid, resource.RLIMIT_NOFILE)
        resource.prlimit(pid, resource.RLIMIT_NOFILE, (3, limits[1]))
        time.sleep(seconds)
        resource.prlimit(pid, resource.RLIMIT_NOFILE, limits)

    def logged_errors(self) -> list[str]:
        lines = (line for node in self._all_started for line in node.log().splitlines())
        return [line for line in lines if " ERROR " in line]

    def _start(self, number: int) -> ProcessServer:
        node = eventually(lambda: self._start_unless_recovering(number), 60)
        self._all_started.append(node)
        return node

    def _start_unless_recovering(self, number: int) -> ProcessServer | None:
        """PostgreSQL can crash by itself, probably from libfaketime, and a starting node then exits."""
        try:
            return ProcessServer(self._database_url, self._folder / f"node-{number}", clock=None)
        except AssertionError as error:
            if "FATAL: the database system is" not in str(error):
                raise
            return None
