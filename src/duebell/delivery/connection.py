"""One connection to a receiver."""

import asyncio
import errno
import socket
import ssl
from collections.abc import Callable
from typing import NamedTuple

from duebell.delivery.exchange import Exchange

# Probes keep a NAT or firewall from forgetting a long, silent call, and end one whose receiver has vanished.
_TCP_KEEPALIVE = (
    (socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1),
    (socket.IPPROTO_TCP, getattr(socket, "TCP_KEEPIDLE", None) or vars(socket)["TCP_KEEPALIVE"], 30),  # macOS
    (socket.IPPROTO_TCP, socket.TCP_KEEPINTVL, 15),
    (socket.IPPROTO_TCP, socket.TCP_KEEPCNT, 8),
)


class Origin(NamedTuple):
    """Calls with the same origin can share connections."""

    host: str
    port: int
    is_tls: bool
    allowed_destinations: str | None = None
    client_certificate: str | None = None


class Connection(asyncio.Protocol):
    """Passes what arrives to its exchange. Between exchanges, whatever arrives spoils it."""

    transport: asyncio.Transport

    def __init__(self, origin: Origin) -> None:
        self.origin = origin
        self.exchange: Exchange | None = None
        self.is_spoiled = False
        self.is_reused = False
        self.on_spoiled: Callable[[Connection], None] | None = None
        self._error: Exception | None = None

    def require_unspoiled(self) -> None:
        if isinstance(self._error, ssl.SSLError):
            raise self._error
        if self.is_spoiled or self.transport.is_closing():
            raise ConnectionResetError(errno.ECONNRESET, "closed before the request was written")

    def turn_on_keepalive(self) -> None:
        raw = self.transport.get_extra_info("socket")
        for option in _TCP_KEEPALIVE:
            raw.setsockopt(*option)

    def data_received(self, data: bytes) -> None:
        if self.exchange:
            self.exchange.receive(data)
        else:
            self._spoil()

    def eof_received(self) -> None:
        self.connection_lost(None)

    def connection_lost(self, exc: Exception | None) -> None:
        self._error = exc
        if self.exchange:
            self.exchange.note_closed(exc)
        self._spoil()

    def _spoil(self) -> None:
        self.is_spoiled = True
        if self.on_spoiled:
            self.on_spoiled(self)
