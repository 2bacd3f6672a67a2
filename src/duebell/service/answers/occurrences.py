"""Occurrences as users see them, with what other records say of those that are unsettled."""

from collections.abc import Sequence

from sqlalchemy import Connection

from duebell.rules.occurrences.occurrence import Occurrence
from duebell.rules.schedules.agenda import Agenda
from duebell.service.answers.documents import OccurrenceDocument, OpenAttemptDocument, ScheduleAnswer
from duebell.service.answers.views import schedule_view, timestamp
from duebell.store.queries import leases
from duebell.store.rows.records import OPEN_ATTEMPTS
from duebell.timing.instants import format_instant


def occurrence_views(connection: Connection, found: Sequence[Occurrence]) -> list[OccurrenceDocument]:
    open_attempts = _open_attempts(connection, [each for each in found if each.state == "dispatching"])
    return [_view(each, open_attempts.get(each.id)) for each in found]


def occurrence_view(connection: Connection, occurrence: Occurrence) -> OccurrenceDocument:
    return occurrence_views(connection, [occurrence])[0]


def schedule_answer(connection: Connection, agenda: Agenda, with_definition: bool = True) -> ScheduleAnswer:
    shown = agenda.planned or agenda.find(agenda.schedule.last_occurrence_id)
    return {
        "schedule": schedule_view(agenda, with_definition),
        "occurrence": occurrence_view(connection, shown) if shown else None,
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


def _view(occurrence: Occurrence, open_attempt: OpenAttemptDocument | None) -> OccurrenceDocument:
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
        "openAttempt": open_attempt,
    }
