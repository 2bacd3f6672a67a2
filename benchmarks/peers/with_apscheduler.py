"""APScheduler's asyncio scheduler on uvloop, with its SQLAlchemy job store and no misfire limit.

It deletes a job before the call is made and keeps no history, so "done" here means gone from the store.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from apscheduler.jobstores.sqlalchemy import SQLAlchemyJobStore  # type: ignore[import-untyped]
from apscheduler.schedulers.asyncio import AsyncIOScheduler  # type: ignore[import-untyped]
from sqlalchemy import create_engine

from benchmarks.peers.call import Caller
from benchmarks.peers.child import Scheduler
from benchmarks.timing import rfc3339, to_datetime

# Stored jobs name their function, so it has to find the caller at module level.
_caller: Caller


async def call(number: int, planned_for: str) -> None:
    await _caller.call(number, planned_for)


@asynccontextmanager
async def start(caller: Caller, database_url: str) -> AsyncIterator[Scheduler]:
    global _caller
    _caller = caller
    engine = create_engine(database_url.replace("postgresql:", "postgresql+psycopg:"))
    if engine.name == "sqlite":
        # The same journal as Duebell's, which needs fewer syncs than SQLite's default.
        with engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")
    scheduler = AsyncIOScheduler(
        jobstores={"default": SQLAlchemyJobStore(engine=engine)},
        job_defaults={"misfire_grace_time": None},
        timezone="UTC",
    )
    scheduler.start(paused=True)
    stored = 0

    async def load(instants: list[int]) -> None:
        nonlocal stored
        for number, instant in enumerate(instants):
            scheduler.add_job(call, "date", run_date=to_datetime(instant), args=[number, rfc3339(instant)])
        stored = len(instants)
        scheduler.resume()

    async def count_done() -> int:
        return stored - len(scheduler.get_jobs())

    yield Scheduler(load, count_done)
    scheduler.shutdown()
