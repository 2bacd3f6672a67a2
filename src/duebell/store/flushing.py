"""Write what a transaction has changed, in sets, just before its commit."""

from msgspec.structs import astuple

from duebell.rules.consequences import Consequences
from duebell.rules.endpoints.limits import project_room
from duebell.rules.endpoints.waking import place_in_line, set_wake
from duebell.rules.occurrences.occurrence import Occurrence
from duebell.rules.projects import Project
from duebell.rules.schedules.schedule import Schedule
from duebell.rules.schedules.sweeps import Sweep, own_wake
from duebell.store.queries import activity, alerts, queue, sweeps
from duebell.store.queries.agendas import label_rows
from duebell.store.queries.erasure import erase_history_slice
from duebell.store.queries.owed import settle_accounts
from duebell.store.rows.records import ENDPOINTS, EVENTS, LABELS, OCCURRENCES, RECEIPTS, SCHEDULES, Label
from duebell.store.transaction import CurrentWork, Transaction

_STATE = Occurrence.__struct_fields__.index("state")
_ENDPOINT_ID = Occurrence.__struct_fields__.index("endpoint_id")
_LABELS = Schedule.__struct_fields__.index("labels")
MOST_UNPARKED = 250


def flush(transaction: Transaction) -> None:
    connection, context = transaction.connection, transaction.context
    consequences = Consequences(context)
    _erase_and_start_sweeps(transaction)
    _write_occurrences(transaction, consequences)
    _write_schedules(transaction)
    settle_accounts(connection, consequences.accounts, context.real_now)
    _write_endpoints_and_projects(transaction)
    for tracked in (transaction.open_attempts, transaction.calendars, transaction.key_versions):
        tracked.flush()
    consequences.note_events(transaction.agendas)
    broken = alerts.note_deliveries(connection, consequences.notices, context.now)
    alerts.note(connection, consequences.alert_causes + broken, context.now)
    transaction.tally.update(consequences.totals)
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
        schedule.wake_at = own_wake(agenda, transaction.context.now)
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


def _write_occurrences(transaction: Transaction, consequences: Consequences) -> None:
    stored = transaction.stored
    touched = [
        (agenda, occurrence, before)
        for agenda in transaction.agendas.values()
        for occurrence in agenda.occurrences
        if (before := stored.get(occurrence.id)) is None or astuple(occurrence) != before
    ]
    endpoint_ids = {occurrence.endpoint_id for _, occurrence, _ in touched}
    transaction.load_endpoints(endpoint_ids | {before[_ENDPOINT_ID] for _, _, before in touched if before})
    transaction.projects.load(each.project_id for each in transaction.endpoints.values())
    for agenda, occurrence, before in touched:
        was = before[_STATE] if before else None
        if was != occurrence.state:
            consequences.note_step(agenda, occurrence, was, transaction.endpoints.get(occurrence.endpoint_id))
    OCCURRENCES.insert(
        transaction.connection, [occurrence for _, occurrence, before in touched if not before]
    )
    OCCURRENCES.update(
        transaction.connection, [(before, astuple(each)) for _, each, before in touched if before]
    )


def _write_endpoints_and_projects(transaction: Transaction) -> None:
    context, live_changes = transaction.context, transaction.live_schedule_changes()
    touched = transaction.served | {endpoint.project_id for endpoint in transaction.endpoints.values()}
    transaction.projects.load(touched | live_changes.keys())
    projects = [each for each in transaction.projects.loaded() if transaction.holds(each.id)]
    with_more_parked = {project.id for project in projects if _unpark_endpoints(transaction, project)}
    _write_endpoints(transaction)
    first_wakes = queue.first_endpoint_wakes(transaction.connection, [project.id for project in projects])
    for project in projects:
        project.live_schedules += live_changes[project.id]
        project.open_calls = context.open_calls_of(project)
        work_at = context.now if project.id in with_more_parked else first_wakes.get(project.id)
        place = None if project.id in transaction.served else project.wake_at
        project.wake_at = place_in_line(work_at, place, context.now)
    transaction.projects.flush()


def _unpark_endpoints(transaction: Transaction, project: Project) -> bool:
    """Load as many as the project has room for, which wakes them. Says whether there may be more."""
    if not project.has_parked_endpoints or not (room := project_room(project, transaction.context)):
        return False
    most = int(min(room, MOST_UNPARKED))
    found = transaction.track_endpoints(queue.parked_endpoints(transaction.connection, project.id, most))
    project.has_parked_endpoints = len(found) == most
    return project.has_parked_endpoints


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
