"""The circuit breaker: notice that an endpoint is down, probe it, and ramp it back up."""

from collections.abc import Iterable

from duebell.rules.context import Context
from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.occurrences.attempts import GONE, LEASE_EXPIRED, SHUTDOWN, Lease, Reply
from duebell.timing.instants import MINUTE, SECOND, Instant, format_instant

FAILURES_TO_TRIP = 50
OCCURRENCES_TO_TRIP = 10
REMEMBERED_SCHEDULES = 100
FIRST_PROBE_GAP = 2 * SECOND
LONGEST_PROBE_GAP = MINUTE
FIRST_RAMP = 2


def note_reply(endpoint: Endpoint, lease: Lease, reply: Reply | None, context: Context) -> None:
    """The call has already been taken off `open_calls`. There is no reply if its claim was given back."""
    was_probe = endpoint.down_since is not None and lease.started_at >= endpoint.down_since
    if was_probe:
        _note_end_of_probe(endpoint, lease, reply)
    if not endpoint.circuit_breaker or reply is None or reply is LEASE_EXPIRED or reply is SHUTDOWN:
        return  # a node's own trouble says nothing about the receiver
    if reply.outcome == "succeeded" or reply.status == GONE:
        _note_success(endpoint, was_probe, context)
    else:
        _note_failure(endpoint, lease, context)


def most_open(endpoint: Endpoint, now: Instant) -> int:
    """Calls may stay open for hours, so neither a probe nor a ramp waits for them beyond `probe_at`."""
    has_waited = endpoint.probe_at is not None and endpoint.probe_at <= now
    if endpoint.down_since is not None:
        return endpoint.connected_calls + has_waited
    if endpoint.ramp is not None:
        return max(2 * endpoint.ramp, endpoint.connected_calls + 1) if has_waited else endpoint.ramp
    return endpoint.max_concurrency


def note_claim(endpoint: Endpoint, now: Instant) -> None:
    if endpoint.down_since is None:
        if endpoint.ramp is None:
            return
        endpoint.ramp = most_open(endpoint, now)
    endpoint.probe_at = now + LONGEST_PROBE_GAP


def probe_ranks(endpoint: Endpoint) -> dict[str, int]:
    """Lowest goes first: schedules not seen to fail (absent here), then those that failed longest ago."""
    return {schedule_id: rank for rank, schedule_id in enumerate(endpoint.failed_schedules.split(), 1)}


def note_queue(endpoint: Endpoint, wakes: Iterable[Instant | None], now: Instant) -> None:
    """A recovery is over once its backlog has gone, however small that was."""
    is_recovering = endpoint.ramp is not None and endpoint.down_since is None
    if is_recovering and not endpoint.connected_calls and all(wake is None or wake > now for wake in wakes):
        endpoint.ramp = endpoint.probe_at = None


def reset(endpoint: Endpoint) -> None:
    endpoint.failures = 0
    endpoint.failed_occurrences = endpoint.failed_schedules = ""
    endpoint.down_since = endpoint.probe_at = endpoint.ramp = None


def _note_end_of_probe(endpoint: Endpoint, lease: Lease, reply: Reply | None) -> None:
    """The gap between probes doubles, since it is as long as the outage so far."""
    outage = lease.started_at - (endpoint.down_since or 0)
    gap = 0 if reply is None else max(outage, FIRST_PROBE_GAP)
    # An older probe that ends now must not hurry the next one.
    if endpoint.probe_at is not None and lease.started_at + LONGEST_PROBE_GAP >= endpoint.probe_at:
        endpoint.probe_at = min(endpoint.probe_at, lease.started_at + gap)


def _note_success(endpoint: Endpoint, was_probe: bool, context: Context) -> None:
    if endpoint.down_since is not None:
        since = format_instant(endpoint.down_since)
        context.emit("endpoint.recovered", endpoint.project_id, None, endpoint=endpoint.id, downSince=since)
        reset(endpoint)
        # Calls that outlasted the outage must not fill the ramp.
        endpoint.ramp = FIRST_RAMP + (endpoint.connected_calls if was_probe else 0)
        endpoint.probe_at = context.now + LONGEST_PROBE_GAP
    elif endpoint.ramp is not None:
        # One more slot for each success doubles the concurrency with every round of calls.
        endpoint.ramp += 1
        if endpoint.ramp > endpoint.max_concurrency:
            endpoint.ramp = endpoint.probe_at = None
    if endpoint.failures:
        endpoint.failures = 0
        endpoint.failed_occurrences = endpoint.failed_schedules = ""


def _note_failure(endpoint: Endpoint, lease: Lease, context: Context) -> None:
    endpoint.failures += 1
    occurrences = _with_last(endpoint.failed_occurrences, lease.occurrence_id, OCCURRENCES_TO_TRIP)
    endpoint.failed_occurrences = " ".join(occurrences)
    endpoint.failed_schedules = " ".join(
        _with_last(endpoint.failed_schedules, lease.schedule_id, REMEMBERED_SCHEDULES)
    )
    tripped = endpoint.failures >= FAILURES_TO_TRIP and len(occurrences) >= OCCURRENCES_TO_TRIP
    if tripped and endpoint.down_since is None:
        endpoint.down_since = context.now
        endpoint.ramp, endpoint.probe_at = None, context.now + FIRST_PROBE_GAP
        context.emit("endpoint.down", endpoint.project_id, None, endpoint=endpoint.id)


def _with_last(ids: str, newest: str, limit: int) -> list[str]:
    return [*ids.replace(newest, "").split(), newest][-limit:]
