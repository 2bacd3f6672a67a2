"""The ceiling: bare aiohttp on uvloop. It stores nothing and records nothing."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager

from benchmarks.peers.call import CONNECTIONS, Caller
from benchmarks.peers.child import Scheduler
from benchmarks.timing import now_ms, rfc3339


@asynccontextmanager
async def start(caller: Caller, _database_url: str) -> AsyncIterator[Scheduler]:
    done = 0

    async def send(numbers: Iterator[int], due_ms: int) -> None:
        nonlocal done
        planned_for = rfc3339(due_ms)
        while (wait_ms := due_ms - now_ms()) > 0:
            await asyncio.sleep(wait_ms / 1000)
        for number in numbers:
            await caller.call(number, planned_for)
            done += 1

    async def load(instants: list[int]) -> None:
        (due_ms,) = set(instants)
        numbers = iter(range(len(instants)))
        for _ in range(CONNECTIONS):
            senders.create_task(send(numbers, due_ms))

    async def count_done() -> int:
        return done

    async with asyncio.TaskGroup() as senders:
        yield Scheduler(load, count_done)
