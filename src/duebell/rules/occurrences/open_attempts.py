"""An attempt whose result comes by a report. Once accepted, it holds no connection and belongs to no node."""

import hashlib
from typing import Literal

from msgspec import Struct

from duebell.definition.settings import Settings
from duebell.rules.context import Context
from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.occurrences.attempts import Attempt, Reply
from duebell.rules.occurrences.occurrence import Occurrence
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.follow_up import follow_up
from duebell.timing.instants import MINUTE, SECOND, Instant

Result = Literal["succeeded", "failed", "failed_for_good"]

ACCEPTED = 202
CALL_SECONDS = 30
PULL_HEARTBEAT_SECONDS = 60
_RESULTS: dict[Result, Reply] = {
    "succeeded": Reply("succeeded"),
    "failed": Reply("failed", error="reported", detail="The job reported that it failed."),
    "failed_for_good": Reply(
        "failed",
        error="reported",
        detail="The job reported that it failed, and wants no retry.",
        is_final=True,
    ),
}
_REPORT_TIMEOUT = Reply(
    "ambiguous",
    error="report_timeout",
    detail="No result was reported in time; report sooner, or raise maxDurationSeconds.",
)
_HEARTBEAT_LOST = Reply(
    "ambiguous",
    error="heartbeat_lost",
    detail="The job stopped sending heartbeats; look for a crash, or raise heartbeatSeconds.",
)


class OpenAttempt(Struct, array_like=True, gc=False):
    occurrence_id: str
    id: str
    number: int
    project_id: str
    schedule_id: str
    endpoint_id: str
    planned_for: Instant
    report_hash: str
    started_at: Instant
    ends_at: Instant
    heartbeat_ms: int | None
    accepted_at: Instant | None = None  # until then a node has the call open, under a lease
    heartbeat_at: Instant | None = None
    deadline_at: Instant | None = None
    is_extended: bool = False  # for an outage, since it was last heard from
    message: str | None = None
    early_result: Result | None = None  # reported before the call's answer was recorded
    response_status: int | None = None
    response_body: str = ""


def report_hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def occurrence_of(token: str) -> str:
    return token.partition(".")[0]


def open_attempt(
    occurrence: Occurrence,
    settings: Settings,
    endpoint: Endpoint,
    id: str,
    started_at: Instant,
    context: Context,
) -> tuple[OpenAttempt, dict[str, str]]:
    """For an occurrence that has just been claimed. Also gives the headers that say how to report."""
    token = f"{occurrence.id}.{context.new_secret()}"
    headers = {"duebell-report-url": f"{context.public_url}/v1/reports/{token}"}
    heartbeat = settings.heartbeat_seconds or (PULL_HEARTBEAT_SECONDS if endpoint.is_pull else None)
    if heartbeat:
        headers["duebell-heartbeat-seconds"] = str(heartbeat)
    endpoint.awaited_reports += 1
    attempt = OpenAttempt(
        occurrence.id,
        id,
        occurrence.attempt_count,
        occurrence.project_id,
        occurrence.schedule_id,
        endpoint.id,
        occurrence.planned_for,
        report_hash(token),
        started_at,
        started_at + settings.max_duration_seconds * SECOND,
        heartbeat and heartbeat * SECOND,
    )
    return attempt, headers


def ending_of_call(attempt: OpenAttempt, reply: Reply) -> Reply | None:
    """What the attempt comes to when its call ends. None if it stays open."""
    attempt.response_status, attempt.response_body = reply.status, reply.body
    if attempt.early_result:
        return _RESULTS[attempt.early_result]
    # A heartbeat shows that the job has begun, even if the answer was lost.
    is_under_way = reply.outcome == "ambiguous" and attempt.heartbeat_at is not None
    return None if reply.status == ACCEPTED or is_under_way else reply


def accept(attempt: OpenAttempt, endpoint: Endpoint, now: Instant) -> None:
    """The call has already been taken off `open_calls`, and the attempt takes its slot over."""
    endpoint.open_calls += 1
    endpoint.accepted_calls += 1
    attempt.accepted_at = now
    _set_deadline(attempt, now)


def take_report(
    attempt: OpenAttempt, result: Result | None, message: str | None, now: Instant
) -> Reply | None:
    """What the attempt comes to. None if it stays open. A heartbeat has no result."""
    if message is not None:
        attempt.message = message
    if result is None:
        attempt.heartbeat_at = now
    if attempt.accepted_at is None:
        attempt.early_result = result
        return None
    _set_deadline(attempt, now)
    return _RESULTS[result] if result else None


def pass_deadline(attempt: OpenAttempt, outage_ended_at: Instant, now: Instant) -> Reply | None:
    """What the attempt comes to. None if it gets more time, since no node could take its report."""
    time_to_report = outage_ended_at + (attempt.heartbeat_ms or MINUTE)
    # An outage that ended long before the deadline counts once, or daily restarts would put it off for ever.
    had_its_chance = attempt.is_extended and (attempt.deadline_at or 0) > outage_ended_at + MINUTE
    if attempt.started_at < outage_ended_at and now < time_to_report and not had_its_chance:
        attempt.deadline_at, attempt.is_extended = time_to_report, True
        return None
    heard_at = max(attempt.accepted_at or 0, attempt.heartbeat_at or 0)
    is_silent = attempt.heartbeat_ms and heard_at + attempt.heartbeat_ms < attempt.ends_at
    return _HEARTBEAT_LOST if is_silent else _REPORT_TIMEOUT


def free_slot(attempt: OpenAttempt, endpoint: Endpoint) -> None:
    """Before it was accepted, the slot is its lease's."""
    endpoint.awaited_reports -= 1
    if attempt.accepted_at is not None:
        endpoint.accepted_calls -= 1
        endpoint.open_calls -= 1


def closed(attempt: OpenAttempt, reply: Reply, now: Instant) -> Attempt:
    return Attempt(
        attempt.occurrence_id,
        attempt.number,
        attempt.id,
        attempt.started_at,
        reply.duration_ms or max(0, now - attempt.started_at),
        reply.outcome,
        attempt.response_status,
        reply.error,
        reply.detail,
        attempt.response_body,
        attempt.accepted_at,
        attempt.message,
        attempt.report_hash,
    )


def is_repeat(attempt: Attempt, result: Result | None) -> bool:
    if result == "succeeded":
        return attempt.outcome == "succeeded"
    return result is not None and attempt.error == "reported"


def believe_late_success(attempt: Attempt, agenda: Agenda, occurrence: Occurrence, now: Instant) -> bool:
    """Says whether it was believed, which it is until another attempt begins."""
    if attempt.outcome != "ambiguous" or occurrence.attempt_count != attempt.number:
        return False
    attempt.outcome = occurrence.last_outcome = "succeeded"
    attempt.error = attempt.error_detail = None
    attempt.duration_ms = max(0, now - attempt.started_at)
    occurrence.settle("succeeded", now)
    follow_up(agenda, now)
    return True


def _set_deadline(attempt: OpenAttempt, now: Instant) -> None:
    silence_ends = now + attempt.heartbeat_ms if attempt.heartbeat_ms else attempt.ends_at
    attempt.deadline_at, attempt.is_extended = min(attempt.ends_at, silence_ends), False
