"""What became of an occurrence, as a code and in words, from what was recorded."""

from collections.abc import Collection
from typing import Literal

from duebell.rules.occurrences.occurrence import Hold, LateRule, Occurrence, Reason, State
from duebell.rules.occurrences.owed import ended_badly
from duebell.timing.instants import Instant, format_instant

Cause = Literal[
    "ran",
    "failed",
    "ambiguous",
    "running",
    "waiting",
    "planned",
    "skipped_late",
    "skipped_overlap",
    "skipped_on_request",
    "expired",
    "replaced",
    "moved",
    "passed_over",
    "paused",
    "cancelled",
    "disabled",
    "closed_date",
    "out_of_bounds",
    "already_ran",
    "before_creation",
    "not_a_time",
    "older_than_retention",
    "unknown",
]

HOLDS: dict[Hold, str] = {
    "endpoint_paused": "its endpoint being paused",
    "endpoint_down": "its endpoint being down",
    "endpoint_limit": "its endpoint's limits",
    "previous_run": "an earlier run that had not finished",
    "project_limit": "its project's limits",
    "project_suspended": "its project being suspended",
    "no_worker": "no worker claiming it",
    "server": "the server being down or behind",
}
LATE_RULES: dict[LateRule, str] = {
    "next_time_came": "its next time came before it could start",
    "too_late": "it could not start within the lateness that its schedule allowed",
    "earlier_waiting": "an earlier run was still waiting to start, and only one may wait",
}
_CALLED_OFF: dict[Reason | None, tuple[Cause, str]] = {
    "skipped": ("skipped_on_request", "it was skipped on request"),
    "expired": ("expired", "the schedule's expiresAt had passed"),
    "replaced": ("replaced", "the schedule was edited"),
    "moved": ("moved", "it was moved to another time"),
    "paused": ("paused", "the schedule was paused"),
    "cancelled": ("cancelled", "the schedule was cancelled"),
    "disabled": ("disabled", "the schedule could no longer be computed"),
}
_TELLING_FIRST: tuple[State, ...] = ("succeeded", "dispatching", "retry_wait", "due", "planned")


def most_telling(occurrences: Collection[Occurrence]) -> Occurrence | None:
    """Among those of one time."""

    def rank(each: Occurrence) -> tuple[int, bool, bool, int]:
        place = _TELLING_FIRST.index(each.state) if each.state in _TELLING_FIRST else len(_TELLING_FIRST)
        return place, each.owed_at is None, not ended_badly(each), -(each.settled_at or 0)

    return min((each for each in occurrences if not was_withdrawn_early(each)), key=rank, default=None)


def was_withdrawn_early(occurrence: Occurrence) -> bool:
    """Before its time came, so it says nothing of that time."""
    came_at = min(occurrence.planned_for, occurrence.due_at)
    return not occurrence.attempt_count and (occurrence.settled_at or came_at) < came_at


def cause_of(occurrence: Occurrence, held_by: Hold | None, now: Instant) -> tuple[Cause, str]:
    cause, detail = _what_happened(occurrence, now)
    if held_by and occurrence.state != "skipped_overlap":
        detail += f" It {'is' if cause == 'waiting' else 'was'} held up by {HOLDS[held_by]}."
    if occurrence.owed_at is not None:
        detail += " It is still owed."
    elif occurrence.dismissed_at is not None:
        detail += f" It was dismissed at {format_instant(occurrence.dismissed_at)}."
    return cause, detail


def _what_happened(occurrence: Occurrence, now: Instant) -> tuple[Cause, str]:
    subject = {"schedule": "It", "trigger": "A run on request", "replay": "A replay of it"}[occurrence.origin]
    attempts = f"{occurrence.attempt_count} attempt{'s' * (occurrence.attempt_count != 1)}"
    match occurrence.state:
        case "succeeded":
            return (
                "ran",
                f"{subject} succeeded at {format_instant(occurrence.settled_at or now)}, after {attempts}.",
            )
        case "terminal_failed":
            return "failed", f"{subject} failed after {attempts}."
        case "ambiguous":
            return "ambiguous", f"{subject} had no answer after {attempts}, and may have been acted on."
        case "dispatching":
            return "running", f"{subject} is running, in attempt {occurrence.attempt_count}."
        case "retry_wait":
            return (
                "waiting",
                f"{subject} is waiting for a retry, due at {format_instant(occurrence.wake_at or now)}.",
            )
        case "planned" if occurrence.due_at > now:
            return "planned", f"It is due at {format_instant(occurrence.due_at)}."
        case "planned" | "due":
            return "waiting", f"{subject} is due, and has not started."
        case "skipped_overlap":
            return "skipped_overlap", "It was skipped, because an earlier run had not finished."
        case _ if occurrence.reason == "late":
            rule = LATE_RULES[occurrence.late_rule] if occurrence.late_rule else "it was too late to start"
            return "skipped_late", f"It was skipped, because {rule}."
    cause, why = _CALLED_OFF[occurrence.reason]
    ending = f"was not retried after {attempts}" if occurrence.attempt_count else "did not run"
    return cause, f"{subject} {ending}, because {why}."
