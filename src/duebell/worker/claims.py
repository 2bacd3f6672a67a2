"""A claim: the lease on an attempt, and the call to make under it."""

from functools import lru_cache
from typing import NamedTuple

from duebell.definition.stored_json import read_texts
from duebell.delivery.sender import Call
from duebell.rules.activity import lateness_measure
from duebell.rules.endpoints import circuit, limits
from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.endpoints.masking import Secrets
from duebell.rules.endpoints.urls import fill_url
from duebell.rules.occurrences.attempts import LEASE, Lease
from duebell.rules.occurrences.call_body import call_body, content_type
from duebell.rules.occurrences.ids import attempt_id
from duebell.rules.occurrences.occurrence import Occurrence
from duebell.rules.occurrences.open_attempts import CALL_SECONDS, open_attempt
from duebell.rules.occurrences.retry import has_retry_to_spare
from duebell.rules.schedules.agenda import Agenda
from duebell.store.transaction import Transaction


class Claim(NamedTuple):
    lease: Lease
    call: Call
    wait_ms: int  # for its due instant, or its slot under the endpoint's rate limit
    lateness_ms: int | None  # of a first attempt
    own_limit: int  # how many calls to its endpoint this node may have open at once


def make_claim(
    transaction: Transaction, endpoint: Endpoint, agenda: Agenda, occurrence: Occurrence, own_limit: int
) -> Claim:
    """For an occurrence whose attempt has just been opened."""
    context = transaction.context
    wait_ms = limits.take_slot(endpoint, context)
    circuit.note_claim(endpoint, context.now)
    started_at = context.now
    if not context.test_clock:
        started_at = max(context.now, context.real_now + wait_ms)
        wait_ms = started_at - context.real_now
    lateness_ms = None
    if occurrence.attempt_count == 1:
        lateness_ms = started_at - occurrence.due_at
        transaction.tally[occurrence.project_id, lateness_measure(lateness_ms)] += 1
    settings, project = agenda.settings_of(occurrence), context.project(endpoint.project_id)
    call = Call(
        _url(endpoint.url, endpoint.secret_values),
        settings.method,
        _headers(endpoint.headers, endpoint.secret_headers),
        Secrets.of(endpoint, endpoint.signing_secrets(context.now)),
        occurrence.id,
        occurrence.attempt_count,
        call_body(agenda, occurrence, settings),
        settings.max_duration_seconds,
        has_retry_to_spare(settings, occurrence, started_at),
        content_type(settings),
        allowed_destinations=project.allowed_destinations if project else None,
        auth=endpoint.auth,
        client_certificate=endpoint.client_certificate,
        scheduled_by=agenda.scheduled_by(occurrence),
    )
    expires_at = context.real_now + LEASE
    id = attempt_id(context.new_id("att"), occurrence.id)
    if settings.completion == "callback":
        attempt, call.report_headers = open_attempt(occurrence, settings, endpoint, id, started_at, context)
        transaction.open_attempts.put(attempt)
        call.timeout_seconds = min(call.timeout_seconds, CALL_SECONDS)
    lease = Lease(
        id,
        endpoint.project_id,
        occurrence.id,
        occurrence.schedule_id,
        endpoint.id,
        started_at,
        expires_at,
    )
    return Claim(lease, call, wait_ms, lateness_ms, own_limit)


@lru_cache(maxsize=1024)
def _url(url: str, secret_values: str) -> str:
    return fill_url(url, read_texts(secret_values))


@lru_cache(maxsize=1024)
def _headers(plain: str, secret: str) -> tuple[tuple[str, str], ...]:
    return (*read_texts(plain).items(), *read_texts(secret).items())
