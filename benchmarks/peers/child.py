"""A peer's side of the conversation with the benchmark, one line at a time over its standard streams."""

import asyncio
import json
import sys
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass

from benchmarks.peers.call import Caller


@dataclass(frozen=True)
class Scheduler:
    # Stores one job for each instant; a job's number is its place in the list.
    load: Callable[[list[int]], Awaitable[None]]
    # How many jobs the peer's own records show as done.
    count_done: Callable[[], Awaitable[int]]


Starter = Callable[[Caller, str], AbstractAsyncContextManager[Scheduler]]


async def converse(start: Starter, sink_url: str, database_url: str) -> None:
    async with start(Caller(sink_url), database_url) as scheduler:
        print("ready", flush=True)
        await scheduler.load(json.loads(await asyncio.to_thread(sys.stdin.readline)))
        print("loaded", flush=True)
        while await asyncio.to_thread(sys.stdin.readline):
            print(await scheduler.count_done(), flush=True)
