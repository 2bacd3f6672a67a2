"""Open attempts for a pull endpoint's workers, inside a transaction."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from typing_extensions import TypedDict

from duebell import tracing
from duebell.definition.stored_json import read_texts
from duebell.delivery.signing import signed_headers
from duebell.rules.activity import lateness_measure
from duebell.rules.endpoints import limits
from duebell.rules.endpoints.damage import pause_if_damaged
from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.endpoints.pulling import note_worker
from duebell.rules.occurrences.call_body import call_body, content_type
from duebell.rules.occurrences.dispatch import start_attempt
from duebell.rules.occurrences.ids import attempt_id
from duebell.rules.occurrences.occurrence import WAITING, Occurrence
from duebell.rules.occurrences.open_attempts import OpenAttempt, accept, open_attempt
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.planning import bring_up_to_date
from duebell.store.closing import close_attempts
from duebell.store.queries import queue
from duebell.store.transaction import Transaction
from duebell.timing.instants import SECOND, Instant

# Runs that turn out to be skipped use no slot, so more are looked at than are wanted.
SPARE_CANDIDATES = 50


class PulledCall(TypedDict):
    headers: dict[str, str]
    body: str


class Handout(NamedTuple):
    call: PulledCall
    attempt: OpenAttempt
    lateness_ms: int | None  # of a first attempt


def next_calls_at(transaction: Transaction, endpoint_ids: Collection[str]) -> dict[str, Instant]:
    """By endpoint, when it next has a call to hand out. One that is held or full is left out."""
    if transaction.overtaken or transaction.moment.is_restored:
        return {}
    transaction.load_endpoints(endpoint_ids)
    planned, waiting = queue.first_wakes(transaction.connection, transaction.endpoints)
    context, found = transaction.context, {}
    for id, endpoint in transaction.endpoints.items():
        wakes = [wake for wake in (planned[id], waiting[id]) if wake is not None]
        if wakes and limits.allowance(endpoint, context):
            found[id] = min(wakes)
        elif wakes and (paced_until := limits.next_slot_at(endpoint, context)):
            found[id] = max(min(wakes), paced_until)
    return found


def recently_claimed(transaction: Transaction) -> set[str]:
    """The loaded endpoints at which a claim that finds no call has nothing to record."""
    now = transaction.context.now
    return {
        id
        for id, each in transaction.endpoints.items()
        if each.unclaimed_since is None and 0 <= now - (each.last_claim_at or 0) < SECOND
    }


def hand_out(project_id: str, endpoint_id: str, wanted: int, transaction: Transaction) -> list[Handout]:
    """Oldest first."""
    endpoint, context = transaction.endpoint(project_id, endpoint_id), transaction.context
    if endpoint is None:
        return []
    note_worker(endpoint, context)
    pause_if_damaged(endpoint, context)
    wanted = min(wanted, limits.allowance(endpoint, context))
    if not wanted or transaction.overtaken or transaction.moment.is_restored:
        return []
    limit = wanted + SPARE_CANDIDATES
    entries = queue.heads(transaction.connection, [endpoint_id], ("planned", *WAITING), context.now, limit)
    candidates = entries[endpoint_id][:limit]
    handouts = _open_first(transaction, endpoint, candidates[:wanted], wanted)
    if short := wanted - len(handouts):
        handouts += _open_first(transaction, endpoint, candidates[wanted:], short)
    return handouts


def take_back(attempts: Sequence[OpenAttempt], transaction: Transaction) -> None:
    """For calls that no worker got. If they were never committed, this changes nothing."""
    transaction.open_attempts.load(each.occurrence_id for each in attempts)
    current = ((each, transaction.open_attempts.get(each.occurrence_id)) for each in attempts)
    close_attempts(transaction, [(now, None) for then, now in current if now and now.id == then.id])


def _open_first(
    transaction: Transaction, endpoint: Endpoint, candidates: list[queue.Entry], wanted: int
) -> list[Handout]:
    context = transaction.context
    transaction.load_queued(candidates)
    handouts: list[Handout] = []
    for _, occurrence_id, schedule_id in candidates:
        agenda = transaction.agendas.get(schedule_id)
        occurrence = agenda.find(occurrence_id) if agenda else None
        if agenda is None or occurrence is None or len(handouts) == wanted:
            continue
        bring_up_to_date(agenda, context)
        is_waiting = occurrence.state in WAITING and occurrence.endpoint_id == endpoint.id
        if is_waiting and start_attempt(agenda, occurrence, context):
            handouts.append(_open(transaction, endpoint, agenda, occurrence))
    return handouts


def _open(transaction: Transaction, endpoint: Endpoint, agenda: Agenda, occurrence: Occurrence) -> Handout:
    context, settings = transaction.context, agenda.settings_of(occurrence)
    limits.keep_pace(endpoint, context)
    id = attempt_id(context.new_id("att"), occurrence.id)
    attempt, report_headers = open_attempt(occurrence, settings, endpoint, id, context.now, context)
    accept(attempt, endpoint, context.now)
    transaction.open_attempts.put(attempt)
    lateness_ms = context.now - occurrence.due_at if attempt.number == 1 else None
    if lateness_ms is not None:
        transaction.tally[occurrence.project_id, lateness_measure(lateness_ms)] += 1

    body, secrets = call_body(agenda, occurrence, settings), endpoint.signing_secrets(context.now)
    headers = {"content-type": content_type(settings)} if body else {}
    headers |= {name.lower(): value for name, value in read_texts(endpoint.headers).items()}
    headers |= signed_headers(secrets, occurrence.id, attempt.number, context.real_now / 1000, body)
    headers |= tracing.hand_out(occurrence.id, attempt.number, agenda.scheduled_by(occurrence))
    return Handout({"headers": headers | report_headers, "body": body.decode()}, attempt, lateness_ms)
