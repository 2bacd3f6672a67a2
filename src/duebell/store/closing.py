"""Close attempts that were to be reported on, however each came to its end."""

from collections.abc import Sequence

from duebell.rules.occurrences.attempts import Reply
from duebell.rules.occurrences.dispatch import finish_attempt, take_back_attempt
from duebell.rules.occurrences.open_attempts import OpenAttempt, closed
from duebell.store.rows.records import ATTEMPTS
from duebell.store.transaction import Transaction


def close_attempts(transaction: Transaction, endings: Sequence[tuple[OpenAttempt, Reply | None]]) -> None:
    """With no reply the attempt is taken back, as its call reached no one."""
    context = transaction.context
    transaction.load_endpoints(attempt.endpoint_id for attempt, _ in endings)
    transaction.load_occurrences((attempt.schedule_id, attempt.occurrence_id) for attempt, _ in endings)
    records = []
    for attempt, reply in endings:
        transaction.remove_open_attempt(attempt)
        agenda = transaction.agendas.get(attempt.schedule_id)
        occurrence = agenda.find(attempt.occurrence_id) if agenda else None
        if agenda is None or occurrence is None:
            continue
        if reply is None:
            take_back_attempt(agenda, occurrence, context)
        else:
            records.append(closed(attempt, reply, context.now))
            transaction.tally[attempt.project_id, f"attempt:{reply.outcome}"] += 1
            finish_attempt(agenda, occurrence, reply, context)
    ATTEMPTS.insert(transaction.connection, records)
