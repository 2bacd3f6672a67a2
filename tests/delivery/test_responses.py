"""What each kind of answer comes to."""

import asyncio
import gzip
import socket
import struct
import time

import pytest

from duebell.delivery.replies import retry_after_ms
from duebell.delivery.sender import Sender
from tests.delivery.receivers import LOOPBACK, OK, call, forever, receiver, response, send, tls, verdict

pytestmark = pytest.mark.anyio
CHUNKED = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
BOMB = gzip.compress(bytes(5_000_000))
NOW = 1_800_000_000  # Friday 15 January 2027, 08:00:00 UTC


def then_close(*parts):
    async def answer(writer):
        for part in parts:
            writer.write(part)
            await asyncio.sleep(0.02)
        writer.close()

    return answer


def without_end(head, part, pause=0):
    async def answer(writer):
        writer.write(head)
        while not writer.is_closing():
            writer.write(part)
            await writer.drain()
            await asyncio.sleep(pause)

    return answer


async def reset(writer):
    writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    writer.transport.abort()


ANSWERS = {
    "no content": (b"HTTP/1.1 204 No Content\r\n\r\n", "succeeded", 204, None),
    "early hints": (b"HTTP/1.1 103 Early Hints\r\n\r\n" + OK, "succeeded", 200, None),
    "body ended by closing": (then_close(b"HTTP/1.0 200 OK\r\n\r\nfine"), "succeeded", 200, None),
    "long header": (response(headers=f"X: {'x' * 12_000}\r\n"), "succeeded", 200, None),
    "gone": (response(410), "failed", 410, "http_status"),
    "upgrade": (
        response(101, headers="Connection: upgrade\r\nUpgrade: websocket\r\n"),
        "failed",
        101,
        "http_status",
    ),
    "error with an endless body": (
        without_end(b"HTTP/1.1 500 X\r\n\r\n", b"x" * 4096),
        "failed",
        500,
        "http_status",
    ),
    "endless body": (
        without_end(CHUNKED, b"fff\r\n" + b"x" * 0xFFF + b"\r\n"),
        "succeeded",
        200,
        "body_too_large",
    ),
    "short body": (then_close(response(body=b"unfinished")[:-1]), "succeeded", 200, "body_broken"),
    "bad chunk": (then_close(CHUNKED, b"nonsense\r\n"), "succeeded", 200, "body_broken"),
    "bad chunk with the head": (CHUNKED + b"nonsense\r\n", "succeeded", 200, "body_broken"),
    "body past its length": (response(body=b"ok") + b"and more\r\n", "succeeded", 200, "body_broken"),
    "bomb": (response(200, BOMB, "Content-Encoding: gzip\r\n"), "succeeded", 200, "body_compressed"),
    "binary body": (response(body=bytes(range(256))), "succeeded", 200, "body_binary"),
    "huge header": (response(headers=f"X: {'x' * 100_000}\r\n"), "succeeded", 200, "headers_too_large"),
    "endless headers": (
        without_end(b"HTTP/1.1 200 OK\r\n", b"X: y\r\n" * 50),
        "succeeded",
        200,
        "headers_too_large",
    ),
    "endless hints": (
        without_end(b"", b"HTTP/1.1 103 X\r\n\r\n" * 50),
        "ambiguous",
        None,
        "headers_too_large",
    ),
    "hints, then nothing": (
        then_close(b"HTTP/1.1 100 Continue\r\n\r\n"),
        "ambiguous",
        None,
        "connection_reset",
    ),
    "no reason phrase": (b"HTTP/1.1 204\r\n\r\n", "succeeded", 204, None),
    "bare line feeds": (b"HTTP/1.1 200 OK\nContent-Length: 2\n\nok", "succeeded", 200, None),
    "chunks": (CHUNKED + b"2\r\nok\r\n0\r\nX: y\r\n\r\n", "succeeded", 200, None),
    "two answers": (response(500) + OK, "failed", 500, "http_status"),
    "status alone": (then_close(b"HTTP/1.1 200 OK\r\n"), "succeeded", 200, "connection_reset"),
    "four-digit status": (response(2000), "ambiguous", None, "response_invalid"),
    "not HTTP": (bytes(range(256)), "ambiguous", None, "response_invalid"),
    "reset": (reset, "ambiguous", None, "connection_reset"),
    "half a status": (then_close(b"HTTP/1.1 2"), "ambiguous", None, "connection_reset"),
}
SLOW_ANSWERS = {
    "hang": (forever, "ambiguous", None, "response_timeout"),
    "dripping hints": (
        without_end(b"", b"HTTP/1.1 102 X\r\n\r\n", 0.02),
        "ambiguous",
        None,
        "response_timeout",
    ),
    "dripping body": (without_end(CHUNKED, b"1\r\nx\r\n", 0.02), "succeeded", 200, "body_timeout"),
}


@pytest.mark.parametrize("name", ANSWERS)
@pytest.mark.parametrize("scheme", ["http", "https"])
async def test_each_answer_has_its_outcome_and_code(name, scheme, authority, ca_file):
    answer, *expected = ANSWERS[name]
    async with receiver(answer, tls(authority) if scheme == "https" else None) as server:
        url = f"{scheme}://127.0.0.1:{server.port}/?token=hush"
        reply = await send(url, ca_file=ca_file, headers=(("x-token", "hush"),))
    assert list(verdict(reply)) == expected
    assert (reply.detail is None) == (reply.error is None)
    assert "hush" not in repr(reply)
    assert reply.duration_ms < 19_000
    assert len(server.requests) == 1


async def test_the_timeout_bounds_the_whole_attempt():
    async def check(answer, *expected):
        async with receiver(answer) as server:
            reply = await sender.send(call(server.url, timeout_seconds=1), time.time())
        assert verdict(reply) == expected
        assert reply.duration_ms >= 900

    async with Sender(LOOPBACK) as sender:
        await asyncio.gather(*(check(*case) for case in SLOW_ANSWERS.values()))


async def test_a_redirect_is_not_followed():
    async with receiver(response(307, headers="Location: /elsewhere\r\n")) as server:
        reply = await send(server.url)
    assert verdict(reply) == ("failed", 307, "http_status")
    assert "redirects are not followed" in reply.detail
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("body", "kept"),
    [
        (b"x" * 5000, "x" * 1024),
        ("Zoë".encode(), "Zoë"),
        (b"a\x00b\xff\xed\xa0\x80", "a\ufffdb" + "\ufffd" * 4),
        (b"x" * 1023 + "ë".encode(), "x" * 1023 + "\ufffd"),
    ],
    ids=["long", "UTF-8", "NUL and a surrogate", "cut character"],
)
async def test_the_start_of_the_body_is_kept_as_storable_text(body, kept):
    async with receiver(response(500, body)) as server:
        assert (await send(server.url)).body == kept


async def test_a_failure_carries_its_retry_after():
    answer = response(429, headers="Retry-After: Fri, 15 Jan 2027 08:02:00 GMT\r\n")
    async with receiver(answer) as server, Sender(LOOPBACK) as sender:
        reply = await sender.send(call(server.url), NOW)
    assert reply.retry_after_ms == 120_000


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("120", 120_000),
        (" 1.5\x1c", 1500),
        ("0", 0),
        pytest.param("9" * 5000, 365 * 86_400_000, id="huge"),
        ("Friday, 15-Jan-27 08:00:30 GMT", 30_000),
        ("Fri Jan 15 08:00:30 2027", 30_000),
        ("fri, 15 jan 2027 09:00:30 +0100", 30_000),
        ("Thu, 01 Jan 1970 00:00:00 GMT", 0),
        ("Fri, 31 Dec 9999 23:59:59 -2300", 365 * 86_400_000),
        *((garbage, None) for garbage in ("", "soon", "-5", "nan", "1e9", "²", "1 Jan 99999999999 0:0")),
    ],
)
def test_retry_after_is_read_in_every_spelling_and_bounded(header, expected):
    assert retry_after_ms(header, NOW) == expected
