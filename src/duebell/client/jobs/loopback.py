"""Serve an app's jobs on a loopback port, for tests."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIServer, make_server

from duebell.client.jobs.app import Jobs


class _Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True
    request_queue_size = 128  # an endpoint gets up to 100 calls at once


@contextmanager
def served_on_loopback(jobs: Jobs) -> Iterator[str]:
    """Gives the URL."""
    with make_server("127.0.0.1", 0, jobs.wsgi(), _Server) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
