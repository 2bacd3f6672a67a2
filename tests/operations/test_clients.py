"""Clients that send too much, too slowly, or do not listen."""

import asyncio
import json
import socket
import threading
import time
from contextlib import suppress

import pytest

from duebell.server import connections
from duebell.store.connections.backend import READERS
from tests.operations.probes import status
from tests.support.api import ADMIN_KEY
from tests.support.marks import only_sqlite
from tests.support.waiting import eventually

pytestmark = only_sqlite

HEAD = f"HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {ADMIN_KEY}\r\n"
HEALTH = f"GET /healthz {HEAD}\r\n"


def connect(server, sending: str = "") -> socket.socket:
    client = socket.socket()
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    client.settimeout(30)
    client.connect(("127.0.0.1", server.http.base_url.port))
    client.sendall(sending.encode())
    return client


def read_until_closed(client: socket.socket) -> bytes:
    received = b""
    with client, suppress(ConnectionError):
        while chunk := client.recv(1 << 20):
            received += chunk
    return received


@pytest.fixture
def short_patience(monkeypatch):
    for name in ("HEADER_SECONDS", "BODY_SECONDS", "ANSWER_SECONDS"):
        monkeypatch.setattr(connections, name, 0.5)


def test_a_key_over_its_rate_gets_429_and_others_do_not(start_server):
    server = start_server(rate_limit=3)
    busy = server.with_key()

    refusal = eventually(lambda: (answer := busy.http.get("/v1/clock")).is_error and answer)

    assert (refusal.status_code, refusal.json()["code"]) == (429, "rate_limited")
    assert refusal.headers["retry-after"] == "1"
    assert (status(server, "/v1/clock"), status(busy, "/healthz")) == (200, 200)
    eventually(lambda: status(busy, "/v1/clock") == 200)


def test_slow_queries_hold_up_neither_calls_nor_readiness(start_server, receiver):
    server, finish = start_server(clock=None), threading.Event()
    server.put("job", delaySeconds=1, url=receiver.url())

    try:
        for _ in range(2 * READERS):
            asyncio.run_coroutine_threadsafe(server.node.database.read(lambda _: finish.wait()), server.loop)
        assert status(server, "/readyz") == 200
        receiver.wait_for(1, seconds=10)
    finally:
        finish.set()


def test_clients_that_stall_are_dropped_while_others_are_served(server, short_patience, caplog):
    stalls = [
        "",
        "GET /healthz HT",
        f"POST /v1/schedules {HEAD}Content-Length: 100\r\n\r\n{{",
        f"POST /v1/schedules {HEAD}Transfer-Encoding: chunked\r\n\r\n5\r\n{{",
        "POST /v1/schedules HTTP/1.1\r\nHost: test\r\nContent-Length: 100\r\n\r\n",  # refused at once
    ]
    clients = [connect(server, each) for each in stalls * 20]
    kept_alive = connect(server, HEALTH)
    assert kept_alive.recv(12) == b"HTTP/1.1 200"
    kept_alive.sendall(b"\r\n")

    assert status(server, "/readyz") == 200
    for client in (*clients, kept_alive):
        read_until_closed(client)
    assert "ERROR" not in caplog.text


@pytest.mark.parametrize(
    "start", ["GET / HTTP/1.1\r\nX: ", f"POST /v1/preview {HEAD}Content-Length: 9999\r\n\r\n"]
)
def test_dripping_does_not_keep_a_request_alive(start, server, short_patience):
    with connect(server, start) as client, pytest.raises(ConnectionError):
        for _ in range(1000):
            client.sendall(b" ")
            time.sleep(0.02)


def test_an_idle_connection_is_kept_for_the_next_request(server, short_patience):
    client = connect(server, HEALTH)
    time.sleep(0.8)
    client.sendall(f"GET /healthz {HEAD}Connection: close\r\n\r\n".encode())

    assert read_until_closed(client).count(b"200 OK") == 2


def test_endless_headers_are_refused(server):
    with connect(server, "GET / HTTP/1.1\r\nX: ") as client, pytest.raises(ConnectionError):
        for _ in range(1000):
            client.sendall(b"x" * 65_536)


def test_the_rest_of_a_refused_body_is_not_taken_for_headers(server, monkeypatch):
    monkeypatch.setattr(connections, "MAX_HEAD_BYTES", 1000)
    client = connect(server, "POST /v1/schedules HTTP/1.1\r\nHost: test\r\nContent-Length: 2000\r\n\r\n")
    assert client.recv(12) == b"HTTP/1.1 401"

    client.sendall(b"x" * 2000)
    assert status(server, "/healthz") == 200  # by now the server has read it
    client.sendall(f"GET /healthz {HEAD}Connection: close\r\n\r\n".encode())

    assert b"200 OK" in read_until_closed(client)


def test_a_client_that_does_not_read_is_dropped(server, receiver, short_patience):
    large = {"delaySeconds": 60, "url": receiver.url(), "data": "x" * 65_000}
    server.put_many({f"job-{number}": large for number in range(150)})  # more than the kernel buffers
    client = connect(server, f"GET /v1/schedules?limit=1000 {HEAD}\r\n")
    assert client.recv(12) == b"HTTP/1.1 200"

    with client, pytest.raises(ConnectionError):
        for _ in range(1000):
            client.sendall(HEALTH.encode())
            time.sleep(0.02)


def test_an_offer_to_upgrade_to_http2_is_ignored_and_the_body_is_read(server):
    """Java's HttpClient makes this offer by default, and so does curl --http2."""
    body = json.dumps({"everySeconds": 60, "count": 1})
    offer = "Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABk\r\n"
    request = f"POST /v1/preview {HEAD}{offer}Content-Length: {len(body)}\r\n\r\n{body}"

    answers = read_until_closed(connect(server, f"{request * 2}GET /healthz {HEAD}Connection: close\r\n\r\n"))

    assert answers.count(b"200 OK") == 3
    assert answers.count(b'"2027-01-01T00:01:00.000Z"') == 2
