"""Whether and when a failed attempt is tried again."""

from collections.abc import Container

from duebell.definition.settings import RetriedStatuses, Settings
from duebell.rules.occurrences.attempts import GONE, Reply
from duebell.rules.occurrences.occurrence import Occurrence
from duebell.timing.instants import MINUTE, SECOND, Instant

GROWTH = 4
JITTER = 0.2
# How long a retry may wait in a queue, past its time, without that being thought unusual.
QUEUE_ALLOWANCE = 10 * MINUTE
_RETRIED: dict[RetriedStatuses, Container[int]] = {
    "all": range(1000),
    "errors": range(400, 1000),
    "transient": (408, 429, 500, 502, 503, 504),
    "none": (),
}


def is_too_old_to_retry(settings: Settings, occurrence: Occurrence, at: Instant) -> bool:
    return settings.max_age_seconds is not None and at > occurrence.due_at + settings.max_age_seconds * SECOND


def next_attempt_at(
    settings: Settings, occurrence: Occurrence, reply: Reply, now: Instant, random: float
) -> Instant | None:
    if reply.status == GONE or reply.is_final or occurrence.attempt_count >= settings.max_attempts:
        return None
    if reply.status is not None and reply.status not in _RETRIED[settings.retried_statuses]:
        return None
    if reply.outcome == "ambiguous" and settings.on_ambiguous == "stop":
        return None
    delay = max(_backoff(settings, occurrence, random), reply.retry_after_ms or 0)
    at = now + min(delay, settings.max_delay_seconds * SECOND)
    return None if is_too_old_to_retry(settings, occurrence, at) else at


def has_retry_to_spare(settings: Settings, occurrence: Occurrence, started_at: Instant) -> bool:
    """Whether the open attempt would be retried if it got no answer in all the time that it has."""
    if occurrence.attempt_count >= settings.max_attempts or settings.on_ambiguous == "stop":
        return False
    if settings.max_age_seconds is None:
        return True
    delay = longest_backoff(settings, occurrence)
    latest = started_at + settings.max_duration_seconds * SECOND + delay + QUEUE_ALLOWANCE
    return not is_too_old_to_retry(settings, occurrence, latest)


def may_be_claimed_ahead(settings: Settings, occurrence: Occurrence) -> bool:
    """A node that dies spends the attempts that it had not yet sent, so the run needs more to come."""
    if settings.completion == "callback":
        return False  # it would keep its slot after its call, and so pass the limit
    if settings.expires_at is not None:
        return False  # it could expire while it waited for a slot
    has_another = occurrence.attempt_count + 1 < settings.max_attempts
    return has_another and settings.on_ambiguous == "retry" and settings.max_age_seconds is None


def longest_backoff(settings: Settings, occurrence: Occurrence) -> int:
    return min(_backoff(settings, occurrence, 1), settings.max_delay_seconds * SECOND)


def _backoff(settings: Settings, occurrence: Occurrence, random: float) -> int:
    base = settings.initial_delay_seconds * SECOND * GROWTH ** (occurrence.attempt_count - 1)
    return int(base * (1 + JITTER * random))
