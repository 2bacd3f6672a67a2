"""What a receiver gets."""

import asyncio
import time
from importlib.metadata import version

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from duebell.delivery.sender import Sender
from tests.delivery.receivers import LOOPBACK, OK, SECRET, call, receiver, response, send, verdict

pytestmark = pytest.mark.anyio
OTHER_SECRET = "whsec_" + "A" * 32


@pytest.mark.parametrize("method", ["POST", "PUT", "PATCH", "GET", "DELETE"])
async def test_the_standard_library_verifies_every_method(method):
    body = b"" if method in ("GET", "DELETE") else '{"name":"Zoë 🔔"}'.encode()
    async with receiver() as server:
        reply = await send(server.url, method=method, body=body, attempt=3)
    assert (*verdict(reply), reply.detail) == ("succeeded", 200, None, None)
    [request] = server.requests
    assert (request.line, request.body) == (f"{method} / HTTP/1.1", body)
    assert request.headers["host"] == f"127.0.0.1:{server.port}"
    assert request.headers["webhook-id"] == "occ_1"
    assert request.headers["duebell-attempt"] == "3"
    assert request.headers.get("content-type") == ("application/json" if body else None)
    assert request.headers["user-agent"] == f"Duebell/{version('duebell')}"
    Webhook(SECRET).verify(request.body, request.headers, json_parse=False)
    with pytest.raises(WebhookVerificationError):
        Webhook(OTHER_SECRET).verify(request.body, request.headers, json_parse=False)


@pytest.mark.parametrize("method", ["POST", "PUT", "PATCH"])
async def test_a_call_with_no_body_is_not_labelled_json(method):
    async with receiver() as server:
        await send(server.url, method=method, body=b"")
        await send(server.url, method=method, body=b"", headers=(("Content-Type", "text/plain"),))
    assert [request.headers.get("content-type") for request in server.requests] == [None, "text/plain"]
    assert server.requests[0].headers["content-length"] == "0"


async def test_after_a_rotation_either_secret_verifies():
    async with receiver() as server:
        await send(server.url, secrets=(OTHER_SECRET, SECRET))
    [request] = server.requests
    for secret in (SECRET, OTHER_SECRET):
        assert Webhook(secret).verify(request.body, request.headers) == {"user": 42}


async def test_the_timestamp_is_the_given_clocks():
    async with receiver() as server, Sender(LOOPBACK) as sender:
        await sender.send(call(server.url), 1_800_000_000.9)
    assert server.requests[0].headers["webhook-timestamp"] == "1800000000"


async def test_a_large_body_arrives_whole():
    body = b'"' + b"x" * 400_000 + b'"'
    async with receiver() as server:
        await send(server.url, body=body)
    assert server.requests[0].body == body


async def test_an_endpoints_headers_replace_the_defaults():
    headers = (("content-type", "text/plain"), ("USER-AGENT", "Mine"), ("Cookie", 'a="b c"; d'))
    async with receiver() as server:
        await send(server.url, headers=headers)
    assert server.requests[0].headers.items() >= {(name.lower(), value) for name, value in headers}


async def test_a_header_cannot_smuggle_another():
    async with receiver() as server:
        reply = await send(server.url, headers=(("x-token", "hush\r\nx-other: 1"),))
    assert verdict(reply) == ("failed", None, "request_invalid")
    assert "hush" not in reply.detail
    assert server.requests == []


@pytest.mark.parametrize(
    ("given", "sent"),
    [
        ("/a%2fb/../%7Ec//d?x=%2F%3a&y=a+b&z=[1]|{}&&%zz", "/a%2fb/../%7Ec//d?x=%2F%3a&y=a+b&z=[1]|{}&&%zz"),
        ("/hook?", "/hook?"),
        ("//hook", "//hook"),
        ("?next=http://x/y", "/?next=http://x/y"),
        ("/hook#part", "/hook"),
        ("/café?q=a b\r\n", "/caf%C3%A9?q=a%20b%0D%0A"),
    ],
)
async def test_path_and_query_go_out_as_given(given, sent):
    async with receiver() as server:
        await send(server.url + given)
    assert server.requests[0].line == f"POST {sent} HTTP/1.1"


async def test_an_international_host_name_is_encoded(dns):
    dns["xn--bcher-kva.test"] = lambda: ["127.0.0.1"]
    async with receiver() as server:
        await send(f"HTTP://Bücher.TEST:{server.port}")
    assert server.requests[0].headers["host"] == f"xn--bcher-kva.test:{server.port}"


async def test_cookies_are_not_kept(dns):
    dns["hooks.test"] = lambda: ["127.0.0.1"]
    async with receiver(response(headers="Set-Cookie: a=b\r\n")) as server, Sender(LOOPBACK) as sender:
        for _ in range(2):
            await sender.send(call(f"http://hooks.test:{server.port}"), time.time())
    assert ["cookie" in request.headers for request in server.requests] == [False, False]


async def test_proxies_in_the_environment_are_ignored(monkeypatch):
    async with receiver() as proxy, receiver() as server:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        await send(server.url)
    assert (len(server.requests), proxy.connections) == (1, 0)


@pytest.mark.parametrize("method", ["POST", "PUT", "GET", "DELETE"])
@pytest.mark.parametrize("earlier_calls", [0, 1])
async def test_a_dropped_request_is_never_resent(method, earlier_calls):
    async def drop_the_last(writer):
        if len(server.requests) > earlier_calls:
            writer.close()
        else:
            writer.write(OK)

    async with receiver(drop_the_last) as server, Sender(LOOPBACK) as sender:
        for _ in range(earlier_calls + 1):
            reply = await sender.send(call(server.url, method=method, body=b""), time.time())
    assert verdict(reply) == ("ambiguous", None, "connection_reset")
    assert len(server.requests) == earlier_calls + 1


async def test_there_is_no_hidden_limit_on_connections():
    everyone = asyncio.Barrier(120)

    async def answer_together(writer):
        await everyone.wait()
        writer.write(OK)

    async with receiver(answer_together) as server, Sender(LOOPBACK) as sender:
        replies = await asyncio.gather(*(sender.send(call(server.url), time.time()) for _ in range(120)))
    assert {reply.outcome for reply in replies} == {"succeeded"}


@pytest.mark.parametrize("first_bytes", [b"", response(body=b"unfinished")[:-1]])
async def test_cancelling_a_call_raises_and_hangs_up(first_bytes):
    arrived = asyncio.Event()

    async def stall(writer):
        writer.write(first_bytes)
        await asyncio.sleep(0.02)
        arrived.set()

    async with receiver(stall) as server, Sender(LOOPBACK) as sender:
        task = asyncio.create_task(sender.send(call(server.url), time.time()))
        await arrived.wait()
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        await asyncio.wait_for(server.hung_up.wait(), 10)
