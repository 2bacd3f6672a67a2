"""After the clock went back, bring back what it left in the future.

Each transaction does one slice and records how far it got, so any node can carry on, also after a restart.
"""

from collections.abc import Callable
from typing import get_args

from msgspec.structs import astuple, replace

from duebell.rules.clock import plans, waits
from duebell.rules.clock.record import Repair, StepBack
from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.schedules.agenda import Agenda
from duebell.store.queries import clock_repairs as queries
from duebell.store.queries import retention
from duebell.store.queries.installation import set_clock_record
from duebell.store.queries.open_attempts import pull_back_deadlines
from duebell.store.rows.records import ALERT_GROUPS, OCCURRENCES
from duebell.store.schema import tables
from duebell.store.transaction import Transaction
from duebell.timing.instants import MINUTE

_ORDER: tuple[Repair, ...] = get_args(Repair)


def repair_slice(transaction: Transaction) -> None:
    moment = transaction.moment
    record, step = moment.clock, moment.clock.step_back
    if (
        step is None
        or step.repair is None
        or not step.is_repair_due(moment.real_now)
        or transaction.overtaken
    ):
        return
    if (cursor := _REPAIRS[step.repair](transaction, step)) is not None:
        step = replace(step, cursor=cursor)
    # A short step is not worth reading every schedule for, and under a test clock they keep their own time.
    elif step.repair != _ORDER[-1] and step.size >= MINUTE and not moment.test_clock:
        step = replace(step, repair=_ORDER[_ORDER.index(step.repair) + 1], cursor="")
    else:
        step = replace(step, repair=None, cursor="")
        # Gaps that lie ahead will now be lived through.
        record = replace(record, gaps=tuple(gap for gap in record.gaps if gap[1] <= moment.real_now))
    set_clock_record(transaction.connection, replace(record, step_back=step))


def _endpoints(transaction: Transaction, step: StepBack) -> str | None:
    for endpoint in (found := _next_endpoints(transaction, step)):
        waits.pull_back_endpoint(endpoint, transaction.context)
    return max((each.id for each in found), default=None)


def _alerts(transaction: Transaction, step: StepBack) -> str | None:
    connection, now = transaction.connection, transaction.context.now
    for group in (found := queries.alert_groups_ahead(connection, now)):
        before = astuple(group)
        waits.pull_back_alerts(group, now)
        ALERT_GROUPS.save(connection, before, group)
    return "" if found else None


def _waits(transaction: Transaction, step: StepBack) -> str | None:
    now = transaction.context.now
    for agenda in (found := _next_agendas(transaction, step)).values():
        waits.pull_back_occurrences(agenda, step.size, now)
        if agenda.is_partial:
            transaction.context.sweeps.append(agenda.schedule.id)
        plans.free_one_shot(agenda.schedule, now)
    return max(found, default=None)


def _plans(transaction: Transaction, step: StepBack) -> str | None:
    connection, now = transaction.connection, transaction.context.now
    found = _next_agendas(transaction, step)
    schedules = [agenda.schedule for agenda in found.values()]
    ahead = [each.id for each in schedules if (each.started_through or 0) > now]
    started = queries.first_started(connection, ahead, now)
    skipped = queries.first_skipped(
        connection, {each.id: now if each.at is None else each.at - 1 for each in schedules}, now
    )
    pruned_through = step.to + step.size - retention.in_force(connection).keep_ms
    forgotten = plans.forgotten_spans(now, pruned_through, transaction.moment.clock.gaps)
    taken_back = []
    for id, agenda in found.items():
        plans.free_times(agenda.schedule, started.get(id, []), forgotten, now)
        if plans.plan_again(agenda, skipped.get(id), transaction.context):
            taken_back.append(skipped[id])
    OCCURRENCES.delete(connection, taken_back)  # or replaying the skip would run its time twice
    return max(found, default=None)


def _secrets(transaction: Transaction, step: StepBack) -> str | None:
    for endpoint in (found := _next_endpoints(transaction, step)):
        waits.pull_back_old_secrets(endpoint, transaction.context.now)
    return max((each.id for each in found), default=None)


def _expiries(transaction: Transaction, step: StepBack) -> str | None:
    connection, context = transaction.connection, transaction.context
    has_more = queries.shorten_expiries(connection, context.real_now)
    return "" if pull_back_deadlines(connection, context.now) or has_more else None


def _next_endpoints(transaction: Transaction, step: StepBack) -> list[Endpoint]:
    """Loading one is enough for its wake time to be worked out afresh."""
    transaction.load_endpoints(queries.next_ids(transaction.connection, tables.endpoints, step.cursor))
    return list(transaction.endpoints.values())


def _next_agendas(transaction: Transaction, step: StepBack) -> dict[str, Agenda]:
    transaction.load_agendas(queries.next_ids(transaction.connection, tables.schedules, step.cursor))
    return transaction.agendas


# Each gives the cursor to go on from, or None when it is done.
_REPAIRS: dict[Repair, Callable[[Transaction, StepBack], str | None]] = {
    "endpoints": _endpoints,
    "alerts": _alerts,
    "waits": _waits,
    "plans": _plans,
    "secrets": _secrets,
    "expiries": _expiries,
}
