"""Read the clock, and move a test clock. The ordinary worker does whatever comes due on the way."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from pydantic import ConfigDict, Field
from sqlalchemy import Connection
from typing_extensions import TypedDict

from duebell.definition.models import InstantText
from duebell.rules.refusals import Refusal, invalid
from duebell.service.answers.documents import Timestamp
from duebell.service.requests.caller import Caller, refuse_if_overtaken, refuse_if_unavailable
from duebell.service.requests.validation import Input, read_instant
from duebell.store.queries import leases, zones
from duebell.store.queries.installation import read_moment, set_test_clock
from duebell.store.queries.open_attempts import note_end_of_outage
from duebell.store.queries.pending_work import PendingWork, pending_work
from duebell.store.transaction import Transaction
from duebell.timing.instants import Instant, format_instant

_LEFT_OPEN_GRACE_SECONDS = 0.5
_POLL_SECONDS = 0.05


class AdvanceInput(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"advanceTo": "2027-04-01T00:00:00Z"}]})

    advance_to: InstantText
    wait: bool = Field(True, description="With false, calls are started and left open.")
    outage: bool = Field(False, description="Go straight there, as if the server had been down.")


class ClockAnswer(TypedDict):
    now: Timestamp
    testClock: bool


async def read(caller: Caller) -> ClockAnswer:
    moment = await caller.read(read_moment)
    return {"now": format_instant(moment.now), "testClock": moment.test_clock}


async def advance(caller: Caller, request: AdvanceInput) -> ClockAnswer:
    caller.require_admin()
    return await caller.in_steps(partial(_advance, caller, request))


async def _advance(caller: Caller, request: AdvanceInput) -> ClockAnswer:
    target = read_instant(request.advance_to, "advanceTo") or 0
    database = caller.database
    is_recomputing, ahead = await refuse_if_unavailable(database.write(partial(_prepare, target)))
    if is_recomputing:
        database.note_clock_move()
        await _until(caller, lambda connection: not zones.superseded_rules(connection, database.tzdata))
    if request.wait and ahead.has_calls_left_open:
        # One may just have been answered, and its result belongs before the move.
        with suppress(TimeoutError):
            async with asyncio.timeout(_LEFT_OPEN_GRACE_SECONDS):
                await _until(caller, lambda connection: not pending_work(connection).has_calls_left_open)
    while True:
        ahead = await refuse_if_unavailable(database.write_exclusively(partial(_move, request, target)))
        if ahead.now >= target and _is_quiet(ahead, request):
            database.note_clock_move()
            return {"now": format_instant(ahead.now), "testClock": True}
        await _let_worker_finish(caller, request, ahead)


def _prepare(target: Instant, transaction: Transaction) -> tuple[bool, PendingWork]:
    """Refuse, or say whether zones are still being recomputed, and what lies ahead."""
    moment, connection = transaction.moment, transaction.connection
    if not moment.test_clock:
        raise Refusal(
            "state_conflict", "This server keeps real time. Start one with --test-clock to move it."
        )
    if target < moment.now:
        raise invalid("/advanceTo", f"The clock never goes back. Give {format_instant(moment.now)} or later.")
    refuse_if_overtaken(transaction)
    return bool(zones.superseded_rules(connection, transaction.context.tzdata)), pending_work(connection)


def _move(request: AdvanceInput, target: Instant, transaction: Transaction) -> PendingWork:
    """Once the work at this instant is done, go to the next at which something is due."""
    connection = transaction.connection
    ahead = pending_work(connection)
    if ahead.now < target and _is_quiet(ahead, request):
        ahead = ahead._replace(now=target if request.outage else min([target, *ahead.wakes]))
        set_test_clock(connection, ahead.now)
        if request.outage:
            note_end_of_outage(connection, target)
    if not request.wait and ahead.now >= target and _is_quiet(ahead, request):
        leases.leave_all_open(connection)
    return ahead


def _is_quiet(ahead: PendingWork, request: AdvanceInput) -> bool:
    return all(wake > ahead.now for wake in ahead.wakes) and not (request.wait and ahead.has_new_calls)


async def _let_worker_finish(caller: Caller, request: AdvanceInput, ahead: PendingWork) -> None:
    """Only the loops that have work are woken, since a year can have thousands of stops."""
    database = caller.database
    written = database.next_write()
    while not _is_quiet(ahead, request):
        if any(
            at is not None and at <= ahead.now
            for at in (ahead.alerts_at, ahead.deadlines_at, ahead.schedules_at)
        ):
            database.note_clock_move()
        elif ahead.calls_at is not None and ahead.calls_at <= ahead.now:
            database.on_wake(0)
        await _write_or_poll(written)
        written = database.next_write()
        ahead = await caller.read(pending_work)


async def _until(caller: Caller, condition: Callable[[Connection], bool]) -> None:
    while True:
        written = caller.database.next_write()
        if await caller.read(condition):
            return
        await _write_or_poll(written)


async def _write_or_poll(written: asyncio.Event) -> None:
    """The work may be another node's, whose writes are not heard here."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_POLL_SECONDS):
            await written.wait()
