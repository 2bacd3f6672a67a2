"""A relay in front of PostgreSQL. It is a process, or every statement would wait behind the receiver."""

import asyncio
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import uvloop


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


class _End(asyncio.Protocol):
    """One end of a link. Streams would spend a task's turn on every message."""

    def __init__(self, other: asyncio.Transport) -> None:
        self._other = other

    def data_received(self, data: bytes) -> None:
        if not self._other.is_closing():
            self._other.write(data)

    def connection_lost(self, error: Exception | None) -> None:
        self._other.abort()


async def _relay(database_url: str) -> None:
    loop, port, links = asyncio.get_running_loop(), urlsplit(database_url).port, {}

    class Newcomer(asyncio.Protocol):
        def connection_made(self, client: asyncio.Transport) -> None:
            self._early = b""
            links[client] = loop.create_task(self._link(client))

        def data_received(self, data: bytes) -> None:
            self._early += data

        async def _link(self, client: asyncio.Transport) -> None:
            try:
                server, _ = await loop.create_connection(lambda: _End(client), "127.0.0.1", port)
            except OSError:
                client.abort()
                return
            if client.is_closing():
                server.abort()
                return
            server.write(self._early)
            client.set_protocol(_End(server))

    own_port = (await loop.create_server(Newcomer, "127.0.0.1", 0)).sockets[0].getsockname()[1]
    print(database_url.replace(f":{port}/", f":{own_port}/"), flush=True)
    while line := await asyncio.to_thread(sys.stdin.readline):
        if line == "drop\n":
            while links:
                links.popitem()[0].abort()
        else:
            port = int(line)  # as when a name moves: open connections stay with the old server
        print("done", flush=True)


if __name__ == "__main__":
    uvloop.run(_relay(sys.argv[1]))
