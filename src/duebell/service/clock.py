"""Read the clock, and move a test clock. The ordinary worker does whatever comes due on the way."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from pydantic import ConfigDict, Field
from sqlalchemy import Connection
from typing_extensions import TypedDict

from duebell.rules.refusals import Refusal, invalid
from duebell.service.caller import Caller, patiently, refuse_if_overtaken
from duebell.service.documents import Timestamp
from duebell.service.validation import Input, InstantText, read_instant
from duebell.store import leases, zones
from duebell.store.installation import read_moment, set_test_clock
from duebell.store.outlook import Outlook, outlook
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
    moment = await caller.read(read_moment)
    if not moment.test_clock:
        raise Refusal(
            "state_conflict", "This server keeps real time. Start one with --test-clock to move it."
        )
    if target < moment.now:
        raise invalid("/advanceTo", f"The clock never goes back. Give {format_instant(moment.now)} or later.")
    await patiently(database.write(refuse_if_overtaken))
    await _until(caller, lambda connection: not zones.superseded_rules(connection, database.tzdata))
    if request.wait:
        # A call that was left open may just have been answered, and its result belongs before the move.
        with suppress(TimeoutError):
            async with asyncio.timeout(_LEFT_OPEN_GRACE_SECONDS):
                await _until(caller, lambda connection: not outlook(connection).has_calls_left_open)
    while True:
        await _until(caller, lambda connection: _is_quiet(outlook(connection), request))
        if await patiently(database.write(partial(_move, request, target))):
            database.on_clock_move()
            return await read(caller)
        database.on_wake(0)


def _move(request: AdvanceInput, target: Instant, transaction: Transaction) -> bool:
    """Go to the next instant at which something is due, and say whether there is nothing left to do."""
    connection = transaction.connection
    ahead = outlook(connection)
    if not _is_quiet(ahead, request):
        return False
    if ahead.now >= target:
        if not request.wait:
            leases.leave_all_open(connection)
        return True
    set_test_clock(connection, target if request.outage else min([target, *ahead.wakes]))
    return False


def _is_quiet(ahead: Outlook, request: AdvanceInput) -> bool:
    return all(wake > ahead.now for wake in ahead.wakes) and not (request.wait and ahead.has_new_calls)


async def _until(caller: Caller, condition: Callable[[Connection], bool]) -> None:
    """Checked after each write here, and polled too, since the work may be another node's."""
    while True:
        written = caller.database.next_write()
        if await caller.read(condition):
            return
        try:
            await asyncio.wait_for(written.wait(), _POLL_SECONDS)
        except TimeoutError:
            caller.database.on_clock_move()  # the work may be for a loop that rests
