"""A job's time limit and retries, and the settings that keep them."""

from dataclasses import dataclass
from typing import Any

from duebell.definition.settings import RetriedStatuses

# At or below this time limit, Duebell does not apply onOverlap.
SHORT_TIME_LIMIT = 30
LIMIT_WHEN_NONE = 3_600
_LONGEST_TIME_LIMIT = 86_400
_LONGEST_WAIT = 31_536_000
MOST_ATTEMPTS = 50


@dataclass
class Limits:
    """Times are in seconds. The defaults are those of a command that cron starts."""

    time_limit: int | None = None
    attempts: int = 1
    retried_statuses: RetriedStatuses = "none"
    first_wait: int = 1
    longest_wait: int = 1
    # No retry begins later than this after the job's start.
    retry_window: int | None = None

    def limit_attempt(self, seconds: int | None) -> None:
        self.time_limit = _shortest(self.time_limit, seconds)

    def limit_retries(self, seconds: int | None) -> None:
        self.retry_window = _shortest(self.retry_window, seconds)

    def limit_job(self, seconds: int | None) -> None:
        self.limit_attempt(seconds)
        self.limit_retries(seconds)

    def double_waits(self, first: int, at_most: int, retries: int) -> None:
        self.first_wait = first
        self.longest_wait = min(first << (min(max(retries, 1), MOST_ATTEMPTS) - 1), at_most)


def _shortest(*limits: int | None) -> int | None:
    """Zero turns a limit off, in curl, wget and timeout alike."""
    return min(filter(None, limits), default=None)


def limit_settings(
    limits: Limits, delivery: dict[str, Any], on_overlap: str, warnings: list[str]
) -> dict[str, Any]:
    """The schedule's `retry`, and `delivery` with the time limit and overlap rule added."""
    time_limit = limits.time_limit or LIMIT_WHEN_NONE
    if time_limit > _LONGEST_TIME_LIMIT:
        warnings.append("The time limit is cut to 24 hours, the longest that Duebell allows.")
    delivery = {**delivery, "maxDurationSeconds": min(time_limit, _LONGEST_TIME_LIMIT)}
    if time_limit > SHORT_TIME_LIMIT:
        delivery["onOverlap"] = on_overlap
    retry: dict[str, Any] = {"maxAttempts": min(limits.attempts, MOST_ATTEMPTS)}
    if limits.attempts > MOST_ATTEMPTS:
        warnings.append(f"The attempts are cut to {MOST_ATTEMPTS}, the most that Duebell allows.")
    if limits.attempts > 1:
        retry["statuses"] = limits.retried_statuses
        retry["initialDelaySeconds"] = min(limits.first_wait, _LONGEST_WAIT)
        retry["maxDelaySeconds"] = min(limits.longest_wait, _LONGEST_WAIT)
        if limits.retry_window:
            retry["maxAgeSeconds"] = min(limits.retry_window, _LONGEST_WAIT)
    return {"retry": retry, "delivery": delivery}
