"""Whether and when a failed attempt is tried again."""

from duebell.rules.occurrences.attempts import GONE, Reply
from duebell.rules.occurrences.occurrence import Occurrence
from duebell.rules.schedules.settings import Settings
from duebell.timing.instants import SECOND, Instant

GROWTH = 4
JITTER = 0.2


def is_too_old_to_retry(settings: Settings, occurrence: Occurrence, at: Instant) -> bool:
    return settings.max_age_seconds is not None and at > occurrence.due_at + settings.max_age_seconds * SECOND


def next_attempt_at(
    settings: Settings, occurrence: Occurrence, reply: Reply, now: Instant, random: float
) -> Instant | None:
    if reply.status == GONE or occurrence.attempt_count >= settings.max_attempts:
        return None
    if reply.outcome == "ambiguous" and settings.on_ambiguous == "stop":
        return None
    backoff = settings.initial_delay_seconds * SECOND * GROWTH ** (occurrence.attempt_count - 1)
    delay = max(int(backoff * (1 + JITTER * random)), reply.retry_after_ms or 0)
    at = now + min(delay, settings.max_delay_seconds * SECOND)
    return None if is_too_old_to_retry(settings, occurrence, at) else at
