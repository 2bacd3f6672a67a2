"""One request and its response, on a connection borrowed from aiohttp's pool.

aiohttp's own response handling is not used. It loses the status when a malformed body shares its packet,
which would repeat a call that succeeded, and it takes a stray answer on an idle connection for the next
call's. It also costs several times the CPU.
"""

import asyncio

import httptools
from aiohttp.connector import Connection

# A response up to this size, headers included, is read to its end, which keeps the connection usable.
_MAX_RESPONSE_BYTES = 32 * 1024


class Exchange(asyncio.Protocol):
    """After `run`, holds as much of the response as came, and in `fault` the reason it is not whole."""

    def __init__(self, connection: Connection) -> None:
        transport = connection.transport
        if transport is None or transport.is_closing():
            connection.close()
            raise ConnectionError("closed before the request was written")
        self.status: int | None = None
        self.headers: dict[bytes, bytes] = {}
        self.body = b""
        self.fault: str | None = None
        self._connection = connection
        self._transport = transport
        self._pool_protocol = transport.get_protocol()
        self._room = _MAX_RESPONSE_BYTES
        self._in_body = False
        self._complete = False
        self._keep_alive = False

    async def run(self, request: bytes, timeout_seconds: float) -> None:
        loop = asyncio.get_running_loop()
        self._ended: asyncio.Future[None] = loop.create_future()
        self._parser = httptools.HttpResponseParser(self)
        # As browsers do, put up with bare line feeds and odd characters in headers.
        self._parser.set_dangerous_leniencies(lenient_headers=True, lenient_optional_cr_before_lf=True)
        timer = loop.call_later(timeout_seconds, self._time_out)
        transport = self._transport
        try:
            transport.set_protocol(self)
            transport.write(request)
            await self._ended
        finally:
            timer.cancel()
            self._room = 0
            del self._parser  # it refers back to us, and would wait for the garbage collector
            if self._keep_alive and not transport.is_closing() and not transport.get_write_buffer_size():
                transport.set_protocol(self._pool_protocol)
                self._connection.release()
            else:
                transport.abort()  # close() would go on sending, and wait for the receiver
                self._connection.close()

    def _end(self, fault: str | None) -> None:
        if fault:
            self.fault = self.fault or fault
            self._keep_alive = False
            self._room = 0
        if not self._ended.done():
            self._ended.set_result(None)

    def _time_out(self) -> None:
        if not self._ended.done():
            self._end("body_timeout" if self.status else "response_timeout")

    # Called by the transport.

    def data_received(self, data: bytes) -> None:
        if not self._room:
            return
        data = data[: self._room]
        self._room -= len(data)
        try:
            self._parser.feed_data(data)
        except (httptools.HttpParserError, httptools.HttpParserUpgrade):
            self._end("body_broken" if self._in_body else "response_invalid")
        if not self._room and not self._complete:
            self._end("body_too_large" if self._in_body else "headers_too_large")

    def connection_lost(self, exc: Exception | None) -> None:
        self._pool_protocol.connection_lost(exc)
        if self._ended.done():
            return
        if not self._in_body:
            self._end("connection_reset")
        elif exc or b"content-length" in self.headers or b"transfer-encoding" in self.headers:
            self._end("body_broken")
        else:
            self._end(None)  # a body of no stated length ends with its connection

    # Called by the parser.

    def on_message_begin(self) -> None:
        if self._complete:
            raise ValueError("bytes follow the response")

    def on_status(self, _reason: bytes) -> None:
        status = self._parser.get_status_code()
        if status >= 200 or status == 101:  # any other 1xx precedes the real status
            self.status = status

    def on_header(self, name: bytes, value: bytes) -> None:
        self.headers[name.lower()] = value

    def on_headers_complete(self) -> None:
        if self.status is None:
            self.on_status(b"")  # the parser skips that call when there is no reason phrase
        self._in_body = self.status is not None

    def on_body(self, part: bytes) -> None:
        self.body += part

    def on_message_complete(self) -> None:
        if self.status is None:
            self.headers.clear()
            return
        self._complete = True
        self._keep_alive = self.status != 101 and self._parser.should_keep_alive()
        self._end(None)
