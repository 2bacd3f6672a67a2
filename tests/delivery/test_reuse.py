"""Which calls get a kept connection, and which receivers stop getting them."""

import asyncio
import time

import pytest

from duebell.delivery import pool
from duebell.delivery.sender import Sender
from tests.delivery.receivers import LOOPBACK, OK, call, forever, receiver, response

pytestmark = pytest.mark.anyio


async def outcomes(sender, server, count, **changes):
    return [(await sender.send(call(server.url, **changes), time.time())).outcome for _ in range(count)]


def on_reuse(misbehave):
    """Answers a connection's first request properly."""
    answered = set()

    async def answer(writer):
        if writer in answered:
            await misbehave(writer)
        else:
            answered.add(writer)
            writer.write(OK)

    return answer


async def close(writer):
    writer.close()


async def say_408(writer):
    writer.write(response(408))


async def test_a_call_with_no_retry_to_spare_gets_a_new_connection_and_asks_the_receiver_to_close_it():
    async with receiver(on_reuse(close)) as server, Sender(LOOPBACK) as sender:
        await outcomes(sender, server, 1)
        assert await outcomes(sender, server, 3, has_retry_to_spare=False) == ["succeeded"] * 3
    assert [request.headers.get("connection") for request in server.requests] == [None, *["close"] * 3]


@pytest.mark.parametrize("misbehave", [close, say_408, forever])
async def test_a_receiver_that_mishandles_kept_connections_costs_one_attempt(misbehave):
    async with receiver(on_reuse(misbehave)) as server, Sender(LOOPBACK) as sender:
        rounds = await asyncio.gather(*(outcomes(sender, server, 4, timeout_seconds=1) for _ in range(10)))
        later = await outcomes(sender, server, 4)
    assert [outcome for each in (*rounds, later) for outcome in each].count("succeeded") == 43


async def test_a_receiver_that_answers_before_the_body_and_stops_reading_costs_one_attempt():
    async def answer_early(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(OK)
        writers.append(writer)

    writers = []
    async with await asyncio.start_server(answer_early, "127.0.0.1", 0) as server, Sender(LOOPBACK) as sender:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        large = call(url, body=b"x" * 60_000, timeout_seconds=0.5)
        replies = [await sender.send(large, time.time()) for _ in range(10)]
        for writer in writers:
            writer.transport.abort()
    assert [reply.error for reply in replies if reply.error] == ["response_timeout"]


@pytest.mark.parametrize("spoil", [close, say_408])
async def test_an_idle_connection_that_is_closed_or_sent_anything_ends_reuse_at_no_cost(spoil):
    async def answer_then_spoil(writer):
        writer.write(OK)
        if len(server.requests) == 1:
            await asyncio.sleep(0.02)
            await spoil(writer)

    async with receiver(answer_then_spoil) as server, Sender(LOOPBACK) as sender:
        await outcomes(sender, server, 1)
        await asyncio.wait_for(server.hung_up.wait(), 1)
        await asyncio.sleep(0.02)
        assert await outcomes(sender, server, 3) == ["succeeded"] * 3
    assert server.connections == 4


async def test_reuse_is_tried_again_later(monkeypatch):
    monkeypatch.setattr(pool, "DISTRUST_SECONDS", 0)

    async def drop_the_second(writer):
        writer.close() if len(server.requests) == 2 else writer.write(OK)

    async with receiver(drop_the_second) as server, Sender(LOOPBACK) as sender:
        await outcomes(sender, server, 6)
    assert server.connections == 2


async def test_once_reuse_has_worked_calls_side_by_side_all_reuse():
    together = asyncio.Barrier(10)

    async def answer_together(writer):
        await together.wait()
        writer.write(OK)

    async with receiver(answer_together) as server, Sender(LOOPBACK) as sender:
        for _ in range(5):
            await asyncio.gather(*(outcomes(sender, server, 1) for _ in range(10)))
    assert server.connections == 19  # nine more while the first reuse was on trial
