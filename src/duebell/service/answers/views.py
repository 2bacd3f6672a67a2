"""Records as users see them."""

from functools import lru_cache
from http import HTTPStatus
from typing import cast

import msgspec

from duebell.definition.endpoint_credentials import certificate_summary
from duebell.definition.reading import Body
from duebell.definition.stored import read_settings
from duebell.definition.stored_json import is_json, read_or, read_texts
from duebell.definition.writing import all_settings
from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.endpoints.url_secrets import possible_secrets
from duebell.rules.endpoints.urls import origin
from duebell.rules.events import Event
from duebell.rules.occurrences.attempts import Attempt
from duebell.rules.refusals import Code, Refusal
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.history import definition_of, readable_data, stop_of
from duebell.rules.schedules.last_run import last_run
from duebell.rules.schedules.schedule import Schedule
from duebell.rules.schedules.skips import is_skipped, skips_of
from duebell.rules.schedules.upcoming import UpcomingRun
from duebell.service.answers.documents import (
    ActorDocument,
    AttemptDocument,
    AuthDocument,
    CertificateDocument,
    EndpointDocument,
    EventDocument,
    Problem,
    RecurrenceDocument,
    ScheduleDocument,
    UpcomingDocument,
)
from duebell.service.requests.caller import Caller
from duebell.service.requests.json_values import decode_json
from duebell.timing.instants import Instant, format_instant, format_local, is_in_range

STATUSES: dict[Code, int] = {
    "invalid_request": 400,
    "unauthenticated": 401,
    "forbidden": 403,
    "quota_exceeded": 403,
    "not_found": 404,
    "method_not_allowed": 405,
    "state_conflict": 409,
    "revision_mismatch": 412,
    "too_large": 413,
    "idempotency_mismatch": 422,
    "rate_limited": 429,
    "unavailable": 503,
}


def timestamp(instant: Instant | None) -> str | None:
    return None if instant is None else format_instant(instant)


def problem_view(refusal: Refusal) -> Problem:
    status = STATUSES[refusal.code]
    problem = Problem(
        type="about:blank",
        title=HTTPStatus(status).phrase,
        status=status,
        code=refusal.code,
        detail=refusal.detail,
    )
    if refusal.errors:
        problem["errors"] = [{"pointer": pointer, "detail": detail} for pointer, detail in refusal.errors]
    return problem


def etag(schedule: Schedule) -> str:
    return f'"{schedule.id}.{schedule.revision}.{schedule.status}"'


def in_flight(agenda: Agenda) -> list[str]:
    return [occurrence.id for occurrence in agenda.in_states("dispatching")]


def schedule_view(agenda: Agenda, with_definition: bool = True) -> ScheduleDocument:
    schedule, last = agenda.schedule, last_run(agenda)
    stop = stop_of(schedule) if schedule.stop else None
    view: dict[str, object] = {
        "id": schedule.id,
        "key": schedule.key,
        "status": schedule.status,
        "pausedByFile": schedule.paused_by_file,
        "revision": schedule.revision,
        "etag": etag(schedule),
        "endpoint": schedule.endpoint_id,
        "recurrence": _recurrence_view(schedule),
        "nextRunAt": timestamp(_next_run_at(agenda)),
        "lastRun": last and {"plannedFor": format_instant(last[0]), "state": last[1]},
        "pausedUntil": timestamp(schedule.paused_until),
        "stopped": stop and {"at": format_instant(stop.at), "actor": actor_view(stop.actor)},
        "skips": [format_instant(at) for at in sorted(skips_of(schedule).values())] if schedule.skips else [],
        "version": schedule.version,
        "tzdataVersion": schedule.tzdata_version,
        "description": schedule.description,
        "labels": read_texts(schedule.labels),
        "data": msgspec.Raw((readable_data(schedule) or "null").encode()),  # a str may be four times larger
        **_settings_view(schedule.settings),
        "createdAt": format_instant(schedule.created_at),
        "updatedAt": format_instant(schedule.updated_at),
    }
    if with_definition:
        view["definition"] = definition_of(schedule)
    return cast(ScheduleDocument, view)


def actor_view(text: str | None) -> ActorDocument | None:
    view: ActorDocument | None = read_or(text or "", dict, None)
    return view


def upcoming_view(run: UpcomingRun) -> UpcomingDocument:
    return {
        "at": format_instant(run.due_at),
        "local": run.local,
        "note": run.note,
        "movedFrom": run.moved_from,
        "holiday": run.holiday,
        "plannedFor": format_instant(run.planned_for),
    }


def attempt_view(attempt: Attempt) -> AttemptDocument:
    return {
        "id": attempt.id,
        "occurrence": attempt.occurrence_id,
        "number": attempt.number,
        "startedAt": format_instant(attempt.started_at),
        "durationMs": attempt.duration_ms,
        "outcome": attempt.outcome,
        "responseStatus": attempt.response_status,
        "error": attempt.error,
        "errorDetail": attempt.error_detail,
        "responseBody": attempt.response_body,
        "acceptedAt": timestamp(attempt.accepted_at),
        "message": attempt.message,
    }


def event_view(event: Event) -> EventDocument:
    return {
        "id": event.id,
        "type": event.type,
        "schedule": event.schedule_id,
        "createdAt": format_instant(event.created_at),
        "actor": actor_view(event.actor),
        "data": decode_json(event.data) if is_json(event.data) else {},
    }


def endpoint_view(endpoint: Endpoint, caller: Caller, now: Instant) -> EndpointDocument:
    is_hidden = not caller.may("endpoints:write") and bool(possible_secrets(endpoint.url))
    url = (
        f"{caller.database.public_url}/v1/endpoints/{endpoint.id}/claim" if endpoint.is_pull else endpoint.url
    )
    is_down = endpoint.down_since is not None
    return {
        "id": endpoint.id,
        "name": endpoint.name,
        "owner": endpoint.owner,
        "url": origin(endpoint.url) if is_hidden else url,
        "mode": "pull" if endpoint.is_pull else "push",
        "lastClaimAt": timestamp(endpoint.last_claim_at),
        "urlHidden": is_hidden,
        "description": endpoint.description,
        "headers": read_texts(endpoint.headers),
        "secretHeaders": list(read_texts(endpoint.secret_headers)),
        "secretValues": list(read_texts(endpoint.secret_values)),
        "auth": _auth_view(read_texts(endpoint.auth or "{}"), caller),
        "clientCertificate": _certificate_view(
            read_texts(endpoint.client_certificate or "{}").get("certificate")
        ),
        "oldSecretsEndAt": list(map(format_instant, sorted(endpoint.old_secrets_in_use(now).values()))),
        "maxConcurrency": endpoint.max_concurrency,
        "maxPerSecond": endpoint.max_per_second,
        "circuitBreaker": bool(endpoint.circuit_breaker),
        "paused": bool(endpoint.paused),
        "status": "paused" if endpoint.paused else "down" if is_down else "active",
        "circuit": {
            "state": "down" if is_down else "recovering" if endpoint.ramp else "up",
            "consecutiveFailures": endpoint.failures,
            "downSince": timestamp(endpoint.down_since),
            "nextProbeAt": timestamp(endpoint.probe_at) if is_down else None,
        },
        # Those past the limit are claimed, and wait for a slot.
        "openCalls": min(endpoint.open_calls, endpoint.max_concurrency),
        "acceptedCalls": endpoint.accepted_calls,
        "createdAt": format_instant(endpoint.created_at),
        "updatedAt": format_instant(endpoint.updated_at),
    }


def _auth_view(auth: dict[str, str], caller: Caller) -> AuthDocument | None:
    if not (url := auth.get("tokenUrl")):
        return None
    return {
        "tokenUrl": url if caller.may("endpoints:write") else url.partition("?")[0],
        "clientId": auth.get("clientId", ""),
        "scope": auth.get("scope"),
        "audience": auth.get("audience"),
    }


@lru_cache(maxsize=1024)
def _certificate_view(certificate: str | None) -> CertificateDocument | None:
    if certificate is None:
        return None
    subject, expires_at = certificate_summary(certificate)
    return {"subject": subject, "expiresAt": format_instant(expires_at)}


def _next_run_at(agenda: Agenda) -> Instant | None:
    planned = agenda.planned
    if planned is None:
        return None
    return (
        agenda.schedule.unskipped_due_at
        if is_skipped(agenda.schedule, planned.planned_for)
        else planned.due_at
    )


def _recurrence_view(schedule: Schedule) -> RecurrenceDocument:
    view = RecurrenceDocument(kind=schedule.kind)
    # A damaged time is left out, so that its schedule can still be listed and replaced.
    if schedule.at is not None and is_in_range(schedule.at):
        view["at"] = format_instant(schedule.at)
    if schedule.local_time is not None and is_in_range(schedule.local_time):
        view["localTime"] = format_local(schedule.local_time)
    if schedule.every_seconds is not None:
        view["everySeconds"] = schedule.every_seconds
    if schedule.cron is not None:
        view["cron"] = schedule.cron
    if schedule.time_zone is not None:
        view["timeZone"] = schedule.time_zone
    return view


@lru_cache(maxsize=1024)
def _settings_view(text: str) -> Body:
    """Shared between answers, so never to be changed."""
    return all_settings(read_settings(text))
