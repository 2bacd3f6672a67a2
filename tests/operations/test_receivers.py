"""Awkward receivers, all at once and through a server. tests/delivery has each fault in detail."""

import asyncio
import gzip
import socket
from contextlib import AsyncExitStack

import pytest
import trustme

from tests.delivery.receivers import OK, forever, receiver, response, tls
from tests.operations.probes import outcomes, status

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


async def drip(writer):
    writer.write(b"HTTP/1.1 200 X\r\nContent-Length: 9999\r\n\r\n")
    while not writer.is_closing():
        writer.write(b".")
        await asyncio.sleep(0.1)


async def endless(writer):
    writer.write(b"HTTP/1.1 200 X\r\n\r\n")
    while True:
        writer.write(b"." * 65_536)
        await writer.drain()
        await asyncio.sleep(0)


async def reset(writer):
    writer.transport.abort()


async def test_each_awkward_receiver_costs_only_its_own_attempt(start_server, tmp_path, monkeypatch):
    resolve = socket.getaddrinfo

    def without_dns(host, *arguments, **options):
        if host == "missing.test":
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", without_dns)
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    bomb = response(body=gzip.compress(bytes(20_000_000)), headers="Content-Encoding: gzip\r\n")
    cases = {
        ("succeeded", None): (OK, tls(authority)),
        ("failed", "certificate_untrusted"): (OK, tls(trustme.CA())),
        ("ambiguous", "response_timeout"): (forever, None),
        ("succeeded", "body_timeout"): (drip, None),
        ("succeeded", "body_too_large"): (endless, None),
        ("succeeded", "body_compressed"): (bomb, None),
        ("succeeded", "headers_too_large"): (response(headers=f"X: {'x' * 100_000}\r\n"), None),
        ("ambiguous", "connection_reset"): (reset, None),
        ("succeeded", "body_binary"): (response(body=bytes(range(256))), None),
    }
    server = start_server(ca_file=tmp_path / "ca.pem")
    async with AsyncExitStack() as stack:
        urls = {("failed", "dns_failed"): "http://missing.test/"}
        for expected, (answer, context) in cases.items():
            port = (await stack.enter_async_context(receiver(answer, context))).port
            urls[expected] = f"{'https' if context else 'http'}://127.0.0.1:{port}/"
        ids = {}
        for expected, url in urls.items():
            seconds = 1 if "timeout" in str(expected) else 30
            request = {"delaySeconds": 1, "url": url, "delivery": {"maxDurationSeconds": seconds}}
            ids[expected] = server.post("/v1/schedules", request)["occurrence"]["id"]

        await asyncio.to_thread(server.advance, "2027-01-01T00:00:01Z")

    assert {expected: outcomes(server, id) for expected, id in ids.items()} == {each: [each] for each in ids}
    assert status(server, "/readyz") == 200
