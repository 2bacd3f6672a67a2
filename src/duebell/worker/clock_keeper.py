"""Tell the other nodes, and the log, what the clock does. Every node runs this, whatever its role."""

import asyncio
import logging
from contextlib import suppress
from datetime import timedelta

from duebell.rules.clock.record import LEAP, ClockRecord, note
from duebell.store.database import Database
from duebell.store.errors import Unavailable
from duebell.store.queries.installation import Moment, read_moment, set_clock_record
from duebell.store.transaction import Transaction
from duebell.timing.instants import format_instant
from duebell.worker.clock_repairs import repair_slice

CHECK_SECONDS = 0.5
BETWEEN_SLICES_SECONDS = 0.01

log = logging.getLogger("duebell.worker")


async def wait_for_witnesses(database: Database) -> None:
    """What looks like a long outage to a starting node may be a leap that running ones are about to note."""
    if database.backend.file is None:
        with suppress(Unavailable):
            moment = await database.read_promptly(read_moment)
            if moment.real_now - (moment.clock.seen_at or moment.real_now) > LEAP:
                await asyncio.sleep(3 * CHECK_SECONDS)


async def keep_clock_once(database: Database) -> float:
    try:
        return await _check_clock(database)
    except Unavailable:  # /readyz and the worker's loops tell of that
        return CHECK_SECONDS


async def _check_clock(database: Database) -> float:
    moment = await database.recent_moment(CHECK_SECONDS)
    leap, step = moment.node_count.leap, moment.clock.step_back
    why = (
        None
        if leap is None
        else (
            f"The database's clock leapt {_duration(leap.size)} ahead. Until that has held for ten minutes, "
            "calls go on by the nodes' own count of the time."
        )
    )
    database.obstacles.note("clock", why, stays_ready=True)
    if moment.clock.is_behind(moment.real_now, leap, moment.node_count.step_back):
        write = database.write_exclusively if moment.node_count.step_back else database.write
        _log_change(*await write(_note))
    elif step and step.is_repair_due(moment.real_now) and moment.tzdata_version == database.tzdata.version:
        await database.write_exclusively(repair_slice)
    else:
        return CHECK_SECONDS
    return BETWEEN_SLICES_SECONDS


def _note(transaction: Transaction) -> tuple[Moment, ClockRecord]:
    moment = transaction.moment
    record = note(moment.clock, moment.real_now, moment.node_count.leap, moment.node_count.step_back)
    set_clock_record(transaction.connection, record)
    return moment, record


def _log_change(moment: Moment, after: ClockRecord) -> None:
    before, now = moment.clock, format_instant(moment.real_now)
    if size := moment.node_count.step_back:
        log.warning("The database's clock went back by about %s, to %s", _duration(size), now)
    elif after.prune_from != before.prune_from:
        since = format_instant(before.seen_at or 0)
        log.warning(
            "The time went from %s to %s. That is believed, and nothing is pruned for a day", since, now
        )
    elif before.leap and not after.leap:
        log.warning("The database's clock went back from its leap, to %s", now)


def _duration(milliseconds: int) -> str:
    return str(timedelta(seconds=round(milliseconds / 1000)))
