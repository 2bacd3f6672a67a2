"""The proxy, as a process. Beside the receiver's threads, it would wait for the GIL at every statement."""

import subprocess
import sys
from contextlib import closing
from pathlib import Path

from tests.support.proxy import Proxy


class Network:
    def __init__(self, database_url: str) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-m", __name__, database_url],
            cwd=Path(__file__).parents[2],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        self.url = self._process.stdout.readline().strip()

    def drop_connections(self) -> None:
        self._command("drop")

    def lead_to(self, port: int) -> None:
        self._command(str(port))

    def _command(self, line: str) -> None:
        print(line, file=self._process.stdin, flush=True)
        assert self._process.stdout.readline() == "done\n"

    def close(self) -> None:
        self._process.communicate()


if __name__ == "__main__":
    with closing(Proxy(sys.argv[1])) as proxy:
        print(proxy.url, flush=True)
        for line in sys.stdin:
            if line == "drop\n":
                proxy.drop_connections()
            else:
                proxy.lead_to(int(line))
            print("done", flush=True)
