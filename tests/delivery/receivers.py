"""Loopback receivers that answer with raw bytes, so that they can misbehave."""

import asyncio
import contextlib
import ssl
import time
from base64 import b64encode
from dataclasses import dataclass, field
from ipaddress import ip_network

from duebell.delivery.guard import AddressGuard
from duebell.delivery.sender import Call, Sender
from duebell.rules.endpoints.masking import Secrets

SECRET = "whsec_" + b64encode(bytes(range(32))).decode()
LOOPBACK = AddressGuard([ip_network("127.0.0.1/32")])


@dataclass
class Request:
    line: str
    headers: dict
    body: bytes


@dataclass
class Receiver:
    port: int = 0
    connections: int = 0
    requests: list = field(default_factory=list)
    hung_up: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"


def response(status=200, body=b"", headers=""):
    return f"HTTP/1.1 {status} X\r\n{headers}Content-Length: {len(body)}\r\n\r\n".encode() + body


OK = response()


@contextlib.asynccontextmanager
async def receiver(answer=OK, tls=None):
    """`answer` is the bytes for every request, or an async function of the connection's writer."""
    seen = Receiver()
    tasks = []

    async def serve(reader, writer):
        seen.connections += 1
        tasks.append(asyncio.current_task())
        with contextlib.suppress(OSError, EOFError, asyncio.CancelledError):
            while not writer.is_closing():
                seen.requests.append(await read_request(reader))
                if isinstance(answer, bytes):
                    writer.write(answer)
                else:
                    await answer(writer)
        seen.hung_up.set()
        writer.transport.abort()

    server = await asyncio.start_server(serve, "127.0.0.1", 0, ssl=tls, backlog=512)
    seen.port = server.sockets[0].getsockname()[1]
    try:
        yield seen
    finally:
        server.close()
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks)


async def read_request(reader):
    line, *fields = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
    headers = {name.lower(): value.strip() for name, _, value in (text.partition(":") for text in fields)}
    assert len(headers) == len(fields), "a header was sent twice"
    return Request(line, headers, await reader.readexactly(int(headers.get("content-length", 0))))


async def forever(_writer=None):
    await asyncio.Event().wait()


def call(url, secrets=(SECRET,), **changes):
    usual = {"method": "POST", "headers": (), "webhook_id": "occ_1", "attempt": 1, "has_retry_to_spare": True}
    usual["content_type"] = "application/json"
    usual["secrets"] = Secrets(url, "{}", "{}", secrets)
    return Call(**{**usual, "url": url, "body": b'{"user":42}', "timeout_seconds": 20, **changes})


async def send(url, guard=LOOPBACK, ca_file=None, **changes):
    async with Sender(guard, ca_file) as sender:
        return await sender.send(call(url, **changes), time.time())


def verdict(reply):
    return reply.outcome, reply.status, reply.error


def tls(authority, name="127.0.0.1", **validity):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(name, **validity).configure_cert(context)
    return context
