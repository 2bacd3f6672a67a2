"""A receiver on loopback that keeps every call, and answers as a test tells it to."""

import json
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.waiting import eventually


@dataclass(frozen=True)
class Call:
    method: str
    path: str  # with the query
    headers: dict[str, str]  # names in lower case
    body: bytes
    arrived_at: float  # Unix seconds

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def webhook_id(self) -> str:
        return self.headers["webhook-id"]

    @property
    def planned_for(self) -> str:
        return self.json["occurrence"]["plannedFor"]


class Receiver(ThreadingHTTPServer):
    """Set `answer` to a status, to (status, headers, body), or to a function of the call giving either."""

    request_queue_size = 1024

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.calls: list[Call] = []
        self.answer = 200
        self._released = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_) -> None:
        self.release()
        self.shutdown()
        self.server_close()

    def url(self, path: str = "/") -> str:
        return f"http://127.0.0.1:{self.server_port}{path}"

    def hold(self, then=200) -> None:
        """Keep calls open until `release`, and then give this answer."""
        released = self._released = threading.Event()
        self.answer = lambda call: released.wait() and then

    def release(self) -> None:
        self._released.set()

    def wait_for(self, count: int, seconds: float = 30) -> list[Call]:
        eventually(lambda: len(self.calls) >= count, seconds)
        return self.calls

    def times(self) -> list[str]:
        return [call.planned_for for call in self.calls]

    def handle_error(self, request, client_address) -> None:
        """A sender that was killed or gave up is part of many tests."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1  # one write for an answer, so that Nagle's algorithm holds nothing back

    def _answer(self) -> None:
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        call = Call(self.command, self.path, headers, body, time.time())
        answer = self.server.answer
        self.server.calls.append(call)
        answer = answer(call) if callable(answer) else answer
        status, extra, content = (answer, {}, b"") if isinstance(answer, int) else answer
        self.send_response(status)
        for name, value in {**extra, "Content-Length": len(content)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _answer

    def log_message(self, *_) -> None:
        pass
