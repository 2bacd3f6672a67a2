"""One request and its response."""

import asyncio

import httptools

# A response up to this size, headers included, is read to its end, which keeps the connection usable.
_MAX_RESPONSE_BYTES = 32 * 1024


class Exchange:
    """After `run`, holds as much of the response as came, and in `fault` the reason it is not whole."""

    def __init__(self) -> None:
        self.status: int | None = None
        self.headers: dict[bytes, bytes] = {}
        self.body = b""
        self.fault: str | None = None
        self.closed_by: Exception | None = None
        self.keeps_alive = False
        self._room = _MAX_RESPONSE_BYTES
        self._in_body = False
        self._complete = False

    @property
    def is_whole(self) -> bool:
        return self._complete and not self.fault

    async def run(self, transport: asyncio.Transport, request: bytes, timeout_seconds: float) -> None:
        loop = asyncio.get_running_loop()
        self._ended: asyncio.Future[None] = loop.create_future()
        self._parser = httptools.HttpResponseParser(self)
        # As browsers do, put up with bare line feeds and odd characters in headers.
        self._parser.set_dangerous_leniencies(lenient_headers=True, lenient_optional_cr_before_lf=True)
        timer = loop.call_later(timeout_seconds, self._time_out)
        try:
            transport.write(request)
            await self._ended
        finally:
            timer.cancel()
            del self._parser  # it refers back to us, and would wait for the garbage collector

    def _end(self, fault: str | None) -> None:
        if fault:
            self.fault = self.fault or fault
            self._room = 0
        if not self._ended.done():
            self._ended.set_result(None)

    def _time_out(self) -> None:
        if not self._ended.done():
            self._end("body_timeout" if self.status else "response_timeout")

    # Called by the connection.

    def receive(self, data: bytes) -> None:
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

    def note_closed(self, error: Exception | None) -> None:
        if self._ended.done():
            return
        if not self._in_body:
            self.closed_by = error
            self._end("connection_reset")
        elif error or b"content-length" in self.headers or b"transfer-encoding" in self.headers:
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
        self.keeps_alive = self.status != 101 and self._parser.should_keep_alive()
        self._end(None)
