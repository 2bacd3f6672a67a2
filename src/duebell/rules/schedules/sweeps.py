"""Pass a cancel, a replace or an expiry on to the occurrences that wait.

Those that a partial agenda leaves out are swept afterwards, a slice at a time. One that the worker meets
first is brought into line then, so none runs as if nothing had changed.
"""

from msgspec import Struct

from duebell.rules.context import Context
from duebell.rules.occurrences.occurrence import WAITING, State
from duebell.rules.refusals import Refusal
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.follow_up import follow_up
from duebell.timing.instants import Instant


class Sweep(Struct, array_like=True, gc=False):
    """A schedule whose occurrences have yet to be brought into line or, if it is gone, erased."""

    schedule_id: str
    project_id: str
    # The last occurrence that was reached.
    state: State = WAITING[0]
    planned_for: Instant = -1
    occurrence_id: str = ""


def pass_on_change(agenda: Agenda, context: Context) -> None:
    follow_schedule(agenda, context.now)
    if agenda.lacks_waiting:
        context.sweeps.append(agenda.schedule.id)


def follow_schedule(agenda: Agenda, now: Instant) -> None:
    schedule = agenda.schedule
    if schedule.status != "cancelled" and agenda.has_expired(now):
        _expire(agenda, now)
    for occurrence in agenda.occurrences:
        if schedule.status == "cancelled":
            if occurrence.state in WAITING:
                occurrence.settle("cancelled", now, "cancelled")
        elif occurrence.origin != "schedule" and occurrence.state == "due":
            occurrence.endpoint_id, occurrence.revision = schedule.endpoint_id, schedule.revision


def refuse_if_being_cancelled(agenda: Agenda) -> None:
    """Reviving the schedule now would revive the occurrences that the sweep has not reached."""
    if agenda.lacks_waiting and agenda.schedule.status == "cancelled":
        raise Refusal("unavailable", "Its waiting runs are still being cancelled. Try again shortly.")


def _expire(agenda: Agenda, now: Instant) -> None:
    for occurrence in agenda.in_states("planned", *WAITING):
        if occurrence.attempt_count:
            occurrence.give_up(now)
        else:
            occurrence.settle("skipped_stale", now, "expired")
    follow_up(agenda, now)


def own_wake(agenda: Agenda, now: Instant) -> Instant | None:
    """When it must be looked at although none of its occurrences wakes: to resume it, or to expire it."""
    schedule, expires_at = agenda.schedule, agenda.settings.expires_at
    if expires_at is not None and now > expires_at:
        # Only `follow_own_wake` clears it, since only that reaches all that wait.
        is_pending = schedule.wake_at is not None and schedule.wake_at <= now
        return schedule.wake_at if is_pending else schedule.paused_until
    if expires_at is None or schedule.finished_at is not None:
        return schedule.paused_until
    return min(expires_at + 1, schedule.paused_until or expires_at + 1)
