"""pgqueuer on uvloop, with an asyncpg pool, batches of 200 and its default, durable tables.

It logs each job's changes of status. It keeps neither the response nor, once the job is done, the payload.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import asyncpg  # type: ignore[import-untyped]
import msgspec
from pgqueuer import AsyncpgDriver, AsyncpgPoolDriver, Job, Queries, QueueManager

from benchmarks.peers.call import Caller
from benchmarks.peers.child import Scheduler
from benchmarks.timing import rfc3339, to_datetime

BATCH_SIZE = 200


@asynccontextmanager
async def start(caller: Caller, database_url: str) -> AsyncIterator[Scheduler]:
    pool = await asyncpg.create_pool(database_url)
    queries = Queries(AsyncpgPoolDriver(pool))
    await queries.install()
    queue = QueueManager(queries)

    @queue.entrypoint("call")
    async def call(job: Job) -> None:
        await caller.call(*msgspec.json.decode(job.payload or b""))

    async def load(instants: list[int]) -> None:
        async with pool.acquire() as connection, connection.transaction():
            # Its delays count from the transaction's start, so this puts each job exactly on its instant.
            began = await connection.fetchval("SELECT now()")
            await Queries(AsyncpgDriver(connection)).enqueue(
                ["call"] * len(instants),
                [msgspec.json.encode([number, rfc3339(instant)]) for number, instant in enumerate(instants)],
                [0] * len(instants),
                [to_datetime(instant) - began for instant in instants],
            )
        await pool.execute("ANALYZE")

    async def count_done() -> int:
        return int(await pool.fetchval("SELECT count(*) FROM pgqueuer_log WHERE status = 'successful'"))

    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(queue.run(batch_size=BATCH_SIZE))
        yield Scheduler(load, count_done)
        queue.shutdown.set()
