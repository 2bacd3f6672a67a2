"""Finish the sweeps of requests that were cut off."""

from functools import partial

from duebell.store.database import Database
from duebell.store.queries import sweeps
from duebell.store.sweeping import sweep_slice


async def sweep_once(database: Database) -> float:
    unfinished = await database.read(sweeps.unfinished)
    if not unfinished:
        return 5.0
    change = partial(sweep_slice, [sweep.schedule_id for sweep in unfinished])
    await database.write(change, *(sweep.project_id for sweep in unfinished))
    return 0.05
