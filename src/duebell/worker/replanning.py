"""Resume and expire schedules at their instants, and finish the replanning of changed calendars."""

from functools import partial

from sqlalchemy import Connection

from duebell.rules.calendars import StoredCalendar
from duebell.rules.schedules.planning import follow_own_wake
from duebell.store.database import Database
from duebell.store.queries import replanning
from duebell.store.queries.installation import Moment, read_moment
from duebell.store.replanning import replan_slice
from duebell.store.transaction import Transaction
from duebell.timing.instants import Instant

POLL_SECONDS = 1.0


async def replan_once(database: Database) -> float:
    moment, wake_at, calendars = await database.read(_find_work)
    if moment.tzdata_version != database.tzdata.version:
        return POLL_SECONDS
    for calendar in calendars:
        await database.write(partial(replan_slice, calendar.id), calendar.project_id)
    if wake_at is not None and wake_at <= moment.now:
        if woken := await database.read(partial(replanning.woken, now=moment.now)):
            await database.write(partial(_wake, list(woken)), *woken.values())
        return 0
    if calendars:
        return 0.01
    return (
        POLL_SECONDS
        if wake_at is None or moment.test_clock
        else min(POLL_SECONDS, (wake_at - moment.now) / 1000)
    )


def _find_work(connection: Connection) -> tuple[Moment, Instant | None, list[StoredCalendar]]:
    return (
        read_moment(connection),
        connection.scalar(replanning.FIRST_WAKE),
        replanning.replanning_calendars(connection),
    )


def _wake(ids: list[str], transaction: Transaction) -> None:
    if not transaction.overtaken:
        transaction.load_agendas(ids)
        for agenda in transaction.agendas.values():
            follow_own_wake(agenda, transaction.context)
