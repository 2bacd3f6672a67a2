"""Creating schedules one at a time over many connections, and in batches."""

import asyncio
import re
import sys
import time
from collections.abc import Iterator
from functools import partial

import msgspec
import uvloop

from benchmarks.bench import Bench, Scenario, Turn
from benchmarks.calls import one_shot
from benchmarks.loader import FAR_FUTURE
from benchmarks.process import accepts_connections, running
from benchmarks.report import Baseline, Row, Target
from benchmarks.scenarios.rush import NO_DATABASE, plain_turns
from benchmarks.server import ADMIN_KEY, serving
from benchmarks.timing import RoundFailed
from tests.support.postgres import free_port

CONNECTIONS = 64
COUNT = 5_000
WARM_UP = 2 * CONNECTIONS
CONTENT_LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)


async def _creates_per_second(port: int, endpoint: str, count: int) -> float:
    """Speaks HTTP over bare streams: a client library would be slower than the route that only validates."""
    body = msgspec.json.encode(one_shot(endpoint, FAR_FUTURE, 42))
    request = (
        f"POST /v1/schedules HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nAuthorization: Bearer {ADMIN_KEY}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
    ).encode() + body

    async def create(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, todo: Iterator[int]) -> None:
        for _ in todo:
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            answer = await reader.readexactly(int(CONTENT_LENGTH.findall(head)[0]))
            if not head.startswith(b"HTTP/1.1 201"):
                raise RoundFailed(f"a create was refused: {answer[:500]!r}")

    async def seconds_for(creates: int) -> float:
        todo, started = iter(range(creates)), time.perf_counter()
        await asyncio.gather(*(create(reader, writer, todo) for reader, writer in connections))
        return time.perf_counter() - started

    connections = [await asyncio.open_connection("127.0.0.1", port) for _ in range(CONNECTIONS)]
    try:
        await seconds_for(WARM_UP)
        return count / await seconds_for(count)
    finally:
        for _, writer in connections:
            writer.close()


def _duebell(bench: Bench, database: str) -> None:
    count = bench.scaled(COUNT)
    with bench.stores.empty(database) as store, serving(store) as server:
        rate = uvloop.run(
            _creates_per_second(server.port, server.add_endpoint(bench.sink.route().url), count)
        )
        if (stored := sum(1 for _ in server.items("/v1/schedules", {}))) != WARM_UP + count:
            raise RoundFailed(f"{WARM_UP + count} creates were accepted but {stored} were stored")
    bench.results.record("creates", database, rate)


def _validate_only(bench: Bench) -> None:
    port = free_port()
    command = [sys.executable, "-m", "uvicorn", "benchmarks.peers.validate_only:app", "--port", str(port)]
    command += [
        "--host=127.0.0.1",
        "--loop=uvloop",
        "--http=httptools",
        "--no-access-log",
        "--log-level=warning",
    ]
    with running(command, bench.scratch / "fastapi.log", lambda: accepts_connections(port)):
        rate = uvloop.run(_creates_per_second(port, f"ep_{0:026}", bench.scaled(COUNT)))
    bench.results.record("validate only", NO_DATABASE, rate)


def turns(bench: Bench) -> list[Turn]:
    """The rate in batches is that of loading the plain rush."""
    return [
        *plain_turns(bench),
        *(Turn(f"creates/{database}", partial(_duebell, bench, database)) for database in bench.databases),
        *([Turn("validate only", partial(_validate_only, bench))] if bench.with_peers else []),
    ]


def rows(_: Bench) -> list[Row]:
    beside = Baseline("FastAPI, validating only", "validate only", NO_DATABASE)
    return [
        Row(
            f"creates over {CONNECTIONS} connections", "creates", "a second", beside, Target("at least", 0.4)
        ),
        Row("creates in batches", "batch creates", "a second", target=Target("at least", 5000)),
    ]


CREATES = Scenario(rows, turns)
