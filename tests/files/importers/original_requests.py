"""What the sample's commands really send: sh, curl and wget run them against a receiver on loopback."""

import json
import os
import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import pytest

needs_curl_and_wget = pytest.mark.skipif(
    not all(shutil.which(program) for program in ("sh", "/usr/bin/curl", "wget", "timeout")),
    reason="needs sh, curl, wget and timeout",
)
_TRANSPORT_HEADERS = ("host", "content-length", "connection", "accept-encoding")


class Received(NamedTuple):
    method: str
    target: str
    headers: dict
    body: bytes

    @property
    def line(self):
        """The crontab line that this request belongs to."""
        return int(self.target.partition("?")[0].split("/")[2])

    def essence(self):
        """What must be equal whoever sends it: no client's own headers, and JSON as a value."""
        headers = {name.lower(): value for name, value in self.headers.items()}
        headers = {
            name: value
            for name, value in headers.items()
            if name not in _TRANSPORT_HEADERS
            and not name.startswith(("webhook-", "duebell-"))
            and (name, value) != ("accept", "*/*")
            and not (name == "user-agent" and value.lower().startswith(("curl/", "wget/", "duebell")))
        }
        is_json = self.body and headers.get("content-type", "").startswith("application/json")
        # Releases of curl differ in the letter case of the percent escapes that they make.
        target = self.target.replace("%2f", "%2F")
        return self.method, target, headers, json.loads(self.body) if is_json else self.body


@contextmanager
def receiver():
    """Yields its base URL, and the list to which it adds each request."""
    received = []

    class Handler(BaseHTTPRequestHandler):
        def record(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            received.append(Received(self.command, self.path, dict(self.headers), body))
            self.send_response(200)
            self.send_header("Content-Length", "0")
            self.end_headers()

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = record

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 512

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", received
        finally:
            server.shutdown()


def run_command(command, home, stdin="", variables=None):
    """Run it as cron would. `home` is an empty folder, so that no .curlrc or .wgetrc applies."""
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), **(variables or {})}
    return subprocess.run(
        ["sh", "-c", command], input=stdin.encode(), env=environment, cwd=home, capture_output=True
    )


def run_originals(lines, home):
    """Run each `call` line once."""

    def run(line):
        run_command(line.command, home, line.stdin, line.environment).check_returncode()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(run, [line for line in lines if line.kind == "call"]))
