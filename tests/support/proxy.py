"""A TCP proxy in front of PostgreSQL, which fails in the ways that networks do."""

import asyncio
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import uvloop


class Proxy:
    """`url` reaches the same database as the URL that it was given."""

    def __init__(self, database_url: str) -> None:
        self._port = urlsplit(database_url).port
        self._links: set[asyncio.StreamWriter] = set()
        self._silenced: set[asyncio.StreamWriter] = set()
        self._is_down = False
        self._commit_to_lose: bytes | None = None
        self._loop = uvloop.new_event_loop()
        self._server = self._loop.run_until_complete(asyncio.start_server(self._link, "127.0.0.1", 0))
        own_port = self._server.sockets[0].getsockname()[1]
        self.url = database_url.replace(f":{self._port}/", f":{own_port}/")
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def drop_connections(self) -> None:
        asyncio.run_coroutine_threadsafe(self._drop(), self._loop).result()

    @contextmanager
    def down(self) -> Iterator[None]:
        self._is_down = True
        self.drop_connections()
        try:
            yield
        finally:
            self._is_down = False

    def lead_to(self, port: int) -> None:
        """As when a name moves: connections that are open stay with the old server."""
        self._port = port

    def silence_connections(self) -> None:
        """Those open now stay open, and carry nothing more."""
        self._silenced = self._links.copy()

    def lose_the_answer_to_a_commit(self, containing: bytes) -> None:
        """The next transaction that sends these bytes commits, and its client is cut off before it hears."""
        self._commit_to_lose = containing

    async def _drop(self) -> None:
        for link in self._links:
            link.transport.abort()

    async def _close(self) -> None:
        self._is_down = True
        self._server.close()
        await self._drop()
        await asyncio.gather(*(asyncio.all_tasks() - {asyncio.current_task()}))

    async def _link(self, from_client: asyncio.StreamReader, client: asyncio.StreamWriter) -> None:
        try:
            from_server, server = await asyncio.open_connection("127.0.0.1", self._port)
        except OSError:
            client.transport.abort()
            return
        self._links.add(client)
        is_doomed = False

        async def carry(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
            nonlocal is_doomed
            with suppress(OSError, RuntimeError):
                while not self._is_down and (data := await source.read(1 << 20)):
                    if sink is server and self._commit_to_lose and self._commit_to_lose in data:
                        is_doomed, self._commit_to_lose = True, None
                    if is_doomed and sink is client and b"COMMIT" in data:
                        break
                    if client not in self._silenced:
                        sink.write(data)
            client.transport.abort()
            server.transport.abort()

        await asyncio.gather(carry(from_client, server), carry(from_server, client))
        self._links.discard(client)
