"""Write down what attempts came to."""

from collections.abc import Sequence
from typing import NamedTuple

from duebell.rules.endpoints import circuit, limits
from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.occurrences.attempts import Attempt, Lease, Reply
from duebell.rules.occurrences.dispatch import finish_attempt, take_back_attempt
from duebell.rules.occurrences.open_attempts import ACCEPTED, OpenAttempt, accept, ending_of_call
from duebell.store.closing import close_attempts
from duebell.store.queries import leases
from duebell.store.rows.records import ATTEMPTS
from duebell.store.transaction import Transaction
from duebell.timing.instants import Instant


class Report(NamedTuple):
    lease: Lease
    reply: Reply | None  # None gives the claim back: by this node's own fault, no request was written


def record(transaction: Transaction, reports: Sequence[Report]) -> list[Endpoint]:
    """Record the reports, and give the endpoints that were full before.

    A report whose lease was taken over is dropped: the occurrence has moved on without it.
    """
    reports = [report for report in reports if transaction.holds(report.lease.project_id)]
    if not reports:
        return []
    context = transaction.context
    held = leases.release_held(transaction.connection, [report.lease.id for report in reports])
    current = [report for report in reports if report.lease.id in held]
    transaction.load_endpoints(lease.endpoint_id for lease, _ in current)
    transaction.load_occurrences((lease.schedule_id, lease.occurrence_id) for lease, _ in current)
    full = [each for each in transaction.endpoints.values() if not limits.free_slots(each, context.now)]
    awaited = {lease.occurrence_id for lease, _ in current if _may_await_report(transaction, lease)}
    transaction.open_attempts.load(awaited)
    attempts = []
    endings: list[tuple[OpenAttempt, Reply | None]] = []
    for lease, reply in current:
        if endpoint := transaction.endpoints.get(lease.endpoint_id):
            endpoint.open_calls -= 1
            circuit.note_reply(endpoint, lease, reply, context)
        if (
            endpoint
            and lease.occurrence_id in awaited
            and (opened := transaction.open_attempts.get(lease.occurrence_id))
        ):
            endings += _end_call(opened, endpoint, reply, context.now)
            continue
        agenda = transaction.agendas.get(lease.schedule_id)
        occurrence = agenda.find(lease.occurrence_id) if agenda else None
        if agenda is None or occurrence is None:
            continue  # deleted while the call was open
        if reply is None:
            take_back_attempt(agenda, occurrence, context)
            continue
        attempts.append(
            Attempt(
                occurrence.id,
                occurrence.attempt_count,
                lease.id,
                lease.started_at,
                reply.duration_ms,
                reply.outcome,
                reply.status,
                reply.error,
                reply.detail,
                reply.body,
            )
        )
        transaction.tally[occurrence.project_id, f"attempt:{reply.outcome}"] += 1
        finish_attempt(agenda, occurrence, reply, context)
    ATTEMPTS.insert(transaction.connection, attempts)
    if endings:
        close_attempts(transaction, endings)
    return full


def _may_await_report(transaction: Transaction, lease: Lease) -> bool:
    endpoint = transaction.endpoints.get(lease.endpoint_id)
    return endpoint is not None and endpoint.awaited_reports > 0


def _end_call(
    attempt: OpenAttempt, endpoint: Endpoint, reply: Reply | None, now: Instant
) -> list[tuple[OpenAttempt, Reply | None]]:
    """The attempt's ending, unless it stays open."""
    if reply is None:
        return [(attempt, None)]
    ending = ending_of_call(attempt, reply)
    if ending is None or reply.status == ACCEPTED:
        accept(attempt, endpoint, now)
    return [] if ending is None else [(attempt, ending)]
