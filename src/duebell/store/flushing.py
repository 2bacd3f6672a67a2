"""Write what a transaction has changed, in sets, just before its commit."""

from msgspec.structs import astuple

from duebell.rules import consequences
from duebell.rules.endpoints.waking import place_in_line, set_wake
from duebell.rules.occurrences.occurrence import Occurrence
from duebell.rules.schedules.schedule import Schedule
from duebell.rules.schedules.sweeps import Sweep
from duebell.store.queries import activity, alerts, queue, sweeps
from duebell.store.queries.agendas import label_rows
from duebell.store.queries.erasure import erase_history_slice
from duebell.store.rows.records import ENDPOINTS, EVENTS, LABELS, OCCURRENCES, RECEIPTS, SCHEDULES, Label
from duebell.store.transaction import CurrentWork, Transaction

_SETTLED_AT = Occurrence.__struct_fields__.index("settled_at")
_ENDPOINT_ID = Occurrence.__struct_fields__.index("endpoint_id")
_LABELS = Schedule.__struct_fields__.index("labels")


def flush(transaction: Transaction) -> None:
    connection, context = transaction.connection, transaction.context
    _erase_and_start_sweeps(transaction)
    _write_schedules(transaction)
    settled = _write_occurrences(transaction)
    transaction.open_attempts.flush()
    _write_endpoints(transaction)
    _write_project_wakes(transaction)
    alerts.note(
        connection, consequences.alert_causes(settled, context.events, transaction.agendas), context.now
    )
    transaction.tally.update(consequences.totals(settled))
    activity.add(connection, transaction.tally, context.now)
    EVENTS.insert(connection, context.events)
    RECEIPTS.insert(connection, transaction.new_receipts)


def _erase_and_start_sweeps(transaction: Transaction) -> None:
    connection, erased, agendas = transaction.connection, transaction.erased, transaction.agendas
    unswept = [agendas[id].schedule for id in set(transaction.context.sweeps) if id in agendas]
    if erased:
        LABELS.delete(connection, [label for schedule in erased for label in label_rows(schedule)])
        SCHEDULES.delete(connection, erased)
        if not erase_history_slice(connection, [schedule.id for schedule in erased]):
            unswept += erased
    sweeps.start(connection, [Sweep(schedule.id, schedule.project_id) for schedule in unswept])
    transaction.unswept = {schedule.id for schedule in unswept}


def _write_schedules(transaction: Transaction) -> None:
    connection, stored = transaction.connection, transaction.stored
    new, changes = [], []
    old_labels: set[Label] = set()
    new_labels: set[Label] = set()
    for agenda in transaction.agendas.values():
        schedule = agenda.schedule
        before = stored.get(schedule.id)
        if before is None:
            new.append(schedule)
            new_labels |= label_rows(schedule)
        elif (after := astuple(schedule)) != before:
            changes.append((before, after))
            if before[_LABELS] != schedule.labels:
                old_labels |= label_rows(Schedule(*before))
                new_labels |= label_rows(schedule)
    SCHEDULES.insert(connection, new)
    SCHEDULES.update(connection, changes)
    LABELS.delete(connection, list(old_labels - new_labels))
    LABELS.insert(connection, list(new_labels - old_labels))


def _write_occurrences(transaction: Transaction) -> list[Occurrence]:
    """Gives those that have just settled."""
    stored = transaction.stored
    new, changes, settled = [], [], []
    endpoint_ids = set()
    for agenda in transaction.agendas.values():
        for occurrence in agenda.occurrences:
            before = stored.get(occurrence.id)
            if before is None:
                new.append(occurrence)
            elif (after := astuple(occurrence)) != before:
                changes.append((before, after))
                endpoint_ids.add(before[_ENDPOINT_ID])
            else:
                continue
            endpoint_ids.add(occurrence.endpoint_id)
            if occurrence.settled_at is not None and (before is None or before[_SETTLED_AT] is None):
                settled.append(occurrence)
    OCCURRENCES.insert(transaction.connection, new)
    OCCURRENCES.update(transaction.connection, changes)
    transaction.load_endpoints(endpoint_ids)
    return settled


def _write_endpoints(transaction: Transaction) -> None:
    """Each endpoint that was touched gets its wake time afresh from its queue."""
    planned, waiting = queue.first_wakes(transaction.connection, transaction.endpoints)
    changes = []
    for id, endpoint in transaction.endpoints.items():
        transaction.current_work = CurrentWork(endpoint.project_id, id)
        set_wake(endpoint, planned.get(id), waiting.get(id), transaction.context)
        if (after := astuple(endpoint)) != transaction.stored[id]:
            changes.append((transaction.stored[id], after))
    transaction.current_work = None
    ENDPOINTS.update(transaction.connection, changes)
    wakes = (each.wake_at for each in transaction.endpoints.values() if each.wake_at is not None)
    transaction.first_wake = min(wakes, default=None)


def _write_project_wakes(transaction: Transaction) -> None:
    touched = transaction.served | {endpoint.project_id for endpoint in transaction.endpoints.values()}
    changes = {}
    for id, before, first_wake in queue.project_wakes(transaction.connection, touched):
        after = place_in_line(
            first_wake, None if id in transaction.served else before, transaction.context.now
        )
        if after != before:
            changes[id] = after
    queue.set_project_wakes(transaction.connection, changes)
