"""uvicorn, set up to stop when the node says so."""

import asyncio
import socket
from contextlib import AbstractContextManager, nullcontext, suppress

import uvicorn
from starlette.types import ASGIApp, Receive, Scope, Send

from duebell.server.accepting import Acceptor
from duebell.server.connections import TimeLimitedProtocol

# Longer than the idle limit of common load balancers, so that they are the ones to close.
KEEP_ALIVE_SECONDS = 75
LAST_ANSWERS_SECONDS = 3


class HttpServer(uvicorn.Server):
    def __init__(self, app: ASGIApp, listener: socket.socket, most_connections: int) -> None:
        async def until_hung_up(scope: Scope, receive: Receive, send: Send) -> None:
            with suppress(asyncio.CancelledError):
                await app(scope, receive, send)

        config = uvicorn.Config(
            until_hung_up,
            http=TimeLimitedProtocol,
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=2 * LAST_ANSWERS_SECONDS + 1,  # should hanging up not be enough
        )
        super().__init__(config)
        self._acceptor = Acceptor(
            listener, most_connections, lambda: TimeLimitedProtocol(config, self.server_state, {})
        )

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup([])  # uvicorn listens on nothing itself
        self._acceptor.start()

    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        return nullcontext()  # the node must keep answering while its calls finish

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await self._acceptor.stop()
        timer = asyncio.get_running_loop().call_later(LAST_ANSWERS_SECONDS, self._hang_up)
        await super().shutdown(sockets)
        timer.cancel()

    def _hang_up(self) -> None:
        """Clients retry a dropped connection. uvicorn would answer 500, and log each request as a crash."""
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        for task in self.server_state.tasks:
            asyncio.get_running_loop().call_soon(task.cancel)  # once its connection is known to be lost
