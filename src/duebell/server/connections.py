"""Drop clients that stall, which uvicorn alone would wait on for ever.

This builds on uvicorn's internals, so pyproject.toml allows only the release that is tested.
"""

import asyncio
import math
from collections.abc import Callable
from time import monotonic

import httptools
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

HEADER_SECONDS = 10
BODY_SECONDS = 60
ANSWER_SECONDS = 30
MAX_HEAD_BYTES = 64 * 1024


class TimeLimitedProtocol(HttpToolsProtocol):
    on_lost: Callable[["TimeLimitedProtocol"], None]
    waiting_since = math.inf  # for the client; infinity while the node is working on a request
    _read_timer: asyncio.TimerHandle | None = None
    _write_timer: asyncio.TimerHandle | None = None
    _head_bytes: int | None = 0  # None while a body is arriving

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.waiting_since = monotonic()
        self._read_within(HEADER_SECONDS)

    def connection_lost(self, exc: Exception | None) -> None:
        self._read_within(None)
        if self._write_timer:
            self._write_timer.cancel()
        super().connection_lost(exc)
        self.on_lost(self)

    def data_received(self, data: bytes) -> None:
        is_idle = self.cycle is None or self.cycle.response_complete
        if self._read_timer is None and is_idle:  # even a blank line stops uvicorn's keep-alive timer
            self._read_within(HEADER_SECONDS)
        cycle, began_in_head = self.cycle, self._head_bytes is not None
        self._parse(data)
        if began_in_head and self._head_bytes is not None and self.cycle is cycle:
            self._head_bytes += len(data)
            if self._head_bytes > MAX_HEAD_BYTES and self._read_timer:
                self.send_400_response("The request's headers are too large.")

    def on_headers_complete(self) -> None:
        if self._offers_upgrade():
            return
        self._head_bytes = None
        self.waiting_since = monotonic()
        self._read_within(BODY_SECONDS)
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        if self._offers_upgrade():
            return
        self._head_bytes = 0
        # With the answer already sent, the rest of a refused body has stopped the keep-alive timer.
        self._read_within(HEADER_SECONDS if self.cycle.response_complete else None)
        if not self.cycle.response_complete:
            self.waiting_since = math.inf
        super().on_message_complete()

    def on_response_complete(self) -> None:
        if not self.pipeline:
            self.waiting_since = monotonic()
        super().on_response_complete()

    def pause_writing(self) -> None:
        self.waiting_since = monotonic()
        self._write_timer = self.loop.call_later(ANSWER_SECONDS, self.transport.abort)
        super().pause_writing()

    def resume_writing(self) -> None:
        if self._write_timer:
            self._write_timer.cancel()
        if self.cycle and not self.cycle.response_complete:
            self.waiting_since = math.inf
        super().resume_writing()

    def _parse(self, data: bytes) -> None:
        """The parser drops the body after an offer to upgrade, which Java's HttpClient makes by default."""
        self._unset_keepalive_if_required()
        while True:
            try:
                self.parser.feed_data(data)
                return
            except httptools.HttpParserUpgrade as stop:
                if not self._offers_upgrade():  # CONNECT
                    return
                data = self._head_without_offer() + data[stop.args[0] :]
                self.parser = httptools.HttpRequestParser(self)
            except httptools.HttpParserError:
                self.send_400_response("This is not a valid HTTP request.")
                return

    def _offers_upgrade(self) -> bool:
        return self.parser.should_upgrade() and any(name == b"upgrade" for name, _ in self.headers)

    def _head_without_offer(self) -> bytes:
        line = b"%s %s HTTP/%s" % (
            self.parser.get_method(),
            self.url,
            self.parser.get_http_version().encode(),
        )
        fields = (b"%s: %s" % field for field in self.headers if field[0] != b"upgrade")
        return b"\r\n".join((line, *fields, b"", b""))

    def _read_within(self, seconds: float | None) -> None:
        if self._read_timer:
            self._read_timer.cancel()
        self._read_timer = None if seconds is None else self.loop.call_later(seconds, self.transport.abort)
