"""A planned time is owed while it ended badly, and no other occurrence has made up for it or may yet."""

from collections.abc import Collection

from duebell.rules.occurrences.occurrence import FAILED, UNSETTLED, Occurrence, State
from duebell.rules.schedules.schedule import Schedule
from duebell.timing.instants import Instant

OWING: tuple[State, ...] = (*FAILED, "skipped_stale", "skipped_overlap")
MAKING_UP: tuple[State, ...] = ("succeeded", *UNSETTLED)


def ended_badly(occurrence: Occurrence) -> bool:
    return occurrence.state in OWING and (occurrence.state != "skipped_stale" or occurrence.reason == "late")


def has_one_occurrence_a_time(schedule: Schedule) -> bool:
    return not schedule.has_requested_runs and schedule.plan_count <= 1


def may_change_what_is_owed(
    schedule: Schedule, occurrence: Occurrence, was: State | None, now: Instant
) -> bool:
    """`was` is None for a new one. Most runs are planned ahead and succeed, and concern no debt."""
    if occurrence.state in MAKING_UP and was in MAKING_UP:
        return False
    if ended_badly(occurrence) or was in OWING:
        return True
    # Only a trigger or an earlier plan can have left a debt at its time.
    return schedule.has_requested_runs or (schedule.plan_count > 1 and occurrence.planned_for <= now)


def settle_account(occurrences: Collection[Occurrence], real_now: Instant) -> None:
    """For one planned time: at least its newest occurrence in each state, and the one marked as owed."""
    newest = max(filter(ended_badly, occurrences), key=lambda each: (each.settled_at, each.id), default=None)
    if any(each.state in MAKING_UP for each in occurrences) or (newest and newest.dismissed_at is not None):
        newest = None
    for occurrence in occurrences:
        occurrence.owed_at = (occurrence.owed_at or real_now) if occurrence is newest else None
