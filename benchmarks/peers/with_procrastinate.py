"""procrastinate on uvloop, with an async task, a psycopg pool and many jobs at a time.

It keeps each job with its status and an event for each change. It does not keep the response.
"""

import asyncio
import itertools
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from procrastinate import App, PsycopgConnector
from procrastinate.types import JSONDict

from benchmarks.peers.call import Caller
from benchmarks.peers.child import Scheduler
from benchmarks.timing import rfc3339, to_datetime

CONCURRENCY = 100
POOL_SIZE = 10
# It finds a scheduled job only by polling, and the default of 5 s would count against its rate.
POLL_SECONDS = 0.02


@asynccontextmanager
async def start(caller: Caller, database_url: str) -> AsyncIterator[Scheduler]:
    connector = PsycopgConnector(conninfo=database_url, min_size=POOL_SIZE, max_size=POOL_SIZE)
    app = App(connector=connector)

    @app.task(name="call")
    async def call(number: int, planned_for: str) -> None:
        await caller.call(number, planned_for)

    async def load(instants: list[int]) -> None:
        for instant, jobs in itertools.groupby(enumerate(instants), key=lambda job: job[1]):
            arguments: list[JSONDict] = [{"number": n, "planned_for": rfc3339(instant)} for n, _ in jobs]
            await call.configure(schedule_at=to_datetime(instant)).batch_defer_async(*arguments)
        await connector.execute_query_async("ANALYZE")

    async def count_done() -> int:
        query = "SELECT count(*) FROM procrastinate_jobs WHERE status = 'succeeded'"
        return int((await connector.execute_query_one_async(query))["count"])

    async with app.open_async(), asyncio.TaskGroup() as tasks:
        await app.schema_manager.apply_schema_async()
        worker = tasks.create_task(
            app.run_worker_async(concurrency=CONCURRENCY, fetch_job_polling_interval=POLL_SECONDS)
        )
        yield Scheduler(load, count_done)
        worker.cancel()
