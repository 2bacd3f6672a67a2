"""The sweeps that have yet to be finished."""

from sqlalchemy import Connection

from duebell.rules.schedules.sweeps import Sweep
from duebell.store.rows.records import SWEEPS
from duebell.store.rows.sets import Packed

BATCH = 500

_SOME = Packed(SWEEPS.select().limit(BATCH))


def start(connection: Connection, sweeps: list[Sweep]) -> None:
    """One that is under way starts over, since what it has passed must change again."""
    SWEEPS.delete(connection, sweeps)
    SWEEPS.insert(connection, sweeps)


def unfinished(connection: Connection) -> list[Sweep]:
    return SWEEPS.fetch(connection, _SOME)
