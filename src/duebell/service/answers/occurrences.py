"""Occurrences as users see them, with what other records say of those that are unsettled."""

from collections.abc import Sequence

from sqlalchemy import Connection

from duebell.rules.occurrences.holds import hold_now
from duebell.rules.occurrences.occurrence import Hold, Occurrence
from duebell.rules.schedules.agenda import Agenda
from duebell.service.answers.documents import OccurrenceDocument, OpenAttemptDocument, ScheduleAnswer
from duebell.service.answers.views import schedule_view, timestamp
from duebell.store.queries import leases
from duebell.store.rows.records import OPEN_ATTEMPTS
from duebell.store.transaction import Transaction
from duebell.timing.instants import format_instant


def occurrence_views(transaction: Transaction, found: Sequence[Occurrence]) -> list[OccurrenceDocument]:
    context = transaction.context
    open_attempts = _open_attempts(
        transaction.connection, [each for each in found if each.state == "dispatching"]
    )
    transaction.load_endpoints(
        each.endpoint_id for each in found if each.settled_at is None and each.due_at <= context.now
    )

    def held_by(each: Occurrence) -> Hold | None:
        agenda = transaction.agendas.get(each.schedule_id)
        is_new = agenda is not None and each.id not in transaction.stored and agenda.find(each.id) is each
        return hold_now(each, transaction.endpoints.get(each.endpoint_id), context, is_new)

    return [_view(each, open_attempts.get(each.id), held_by(each)) for each in found]


def occurrence_view(transaction: Transaction, occurrence: Occurrence) -> OccurrenceDocument:
    if occurrence.state == "planned" and occurrence.due_at > transaction.context.now:
        return _view(occurrence, None, None)  # as most in a batch are
    return occurrence_views(transaction, [occurrence])[0]


def schedule_answer(transaction: Transaction, agenda: Agenda, with_definition: bool = True) -> ScheduleAnswer:
    shown = agenda.planned or agenda.find(agenda.schedule.last_occurrence_id)
    return {
        "schedule": schedule_view(agenda, with_definition),
        "occurrence": occurrence_view(transaction, shown) if shown else None,
    }


def _open_attempts(connection: Connection, found: list[Occurrence]) -> dict[str, OpenAttemptDocument]:
    if not found:
        return {}
    numbers = {each.id: each.attempt_count for each in found}
    views: dict[str, OpenAttemptDocument] = {
        attempt.occurrence_id: {
            "id": attempt.id,
            "number": attempt.number,
            "startedAt": format_instant(attempt.started_at),
            "acceptedAt": timestamp(attempt.accepted_at),
            "lastHeartbeatAt": timestamp(attempt.heartbeat_at),
            "deadlineAt": timestamp(attempt.deadline_at),
            "message": attempt.message,
        }
        for attempt in OPEN_ATTEMPTS.by_ids(connection, numbers)
    }
    for lease in leases.of_occurrences(connection, numbers.keys() - views.keys()):
        views[lease.occurrence_id] = {
            "id": lease.id,
            "number": numbers[lease.occurrence_id],
            "startedAt": format_instant(lease.started_at),
            "acceptedAt": None,
            "lastHeartbeatAt": None,
            "deadlineAt": None,
            "message": None,
        }
    return views


def _view(
    occurrence: Occurrence, open_attempt: OpenAttemptDocument | None, held_by: Hold | None
) -> OccurrenceDocument:
    return {
        "id": occurrence.id,
        "schedule": occurrence.schedule_id,
        "endpoint": occurrence.endpoint_id,
        "revision": occurrence.revision,
        "state": occurrence.state,
        "reason": None if occurrence.settled_at is None else occurrence.reason,
        "plannedFor": format_instant(occurrence.planned_for),
        "dueAt": format_instant(occurrence.due_at),
        "origin": occurrence.origin,
        "attemptCount": occurrence.attempt_count,
        "nextAttemptAt": timestamp(occurrence.wake_at) if occurrence.state == "retry_wait" else None,
        "missedThrough": timestamp(occurrence.missed_through),
        "settledAt": timestamp(occurrence.settled_at),
        "replayedAs": occurrence.replayed_as,
        "replayOf": occurrence.replay_of,
        "heldBy": held_by,
        "lateRule": occurrence.late_rule,
        "missedCount": occurrence.missed_count,
        "owed": occurrence.owed_at is not None,
        "dismissedAt": timestamp(occurrence.dismissed_at),
        "openAttempt": open_attempt,
    }
