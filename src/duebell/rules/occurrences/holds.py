"""What holds a run up. An endpoint remembers its holds, so that a run that is skipped later can name one."""

from duebell.rules.context import Context
from duebell.rules.endpoints import limits
from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.occurrences.occurrence import WAITING, Hold, Occurrence, State
from duebell.rules.schedules.agenda import Agenda
from duebell.timing.instants import SECOND

# Work is always in passing for a moment; it is overdue once it has waited this long.
OVERDUE_AFTER = 5 * SECOND
_HALTS: tuple[Hold, ...] = ("endpoint_paused", "endpoint_down", "project_suspended")


def note_hold(endpoint: Endpoint, has_waiting: bool, context: Context) -> None:
    """As a transaction ends."""
    hold = _halt(endpoint, context) or (_limit(endpoint, context) if has_waiting else None)
    if endpoint.hold in _HALTS and hold != endpoint.hold:
        endpoint.last_halt, endpoint.halt_ended_at = endpoint.hold, context.now
    elif endpoint.hold and hold != endpoint.hold:
        endpoint.last_limit, endpoint.limit_ended_at = endpoint.hold, context.now
    endpoint.hold = hold


def hold_now(
    occurrence: Occurrence, endpoint: Endpoint | None, context: Context, is_new: bool = False
) -> Hold | None:
    """What holds one that waits; for any other, what held it. A new one has not waited, however late."""
    if endpoint is None or occurrence.state not in ("planned", *WAITING):
        return occurrence.held_by
    if occurrence.state == "planned" and occurrence.due_at > context.now:
        return None
    if halt := _halt(endpoint, context):
        return halt
    if occurrence.wake_at is None:
        return "previous_run"
    if occurrence.wake_at > context.now:
        return None
    is_overdue = not is_new and context.now - occurrence.wake_at >= OVERDUE_AFTER
    if occurrence.state == "planned" and is_overdue:
        return "server"
    return _limit(endpoint, context) or (
        "no_worker" if endpoint.is_pull else "server" if is_overdue else None
    )


def note_held_by(
    agenda: Agenda, occurrence: Occurrence, was: State | None, endpoint: Endpoint, context: Context
) -> None:
    """For one that is new, or has just left the state `was`, in which it had not started."""
    is_queued = occurrence.state == "due" and occurrence.wake_at is None
    if is_queued or occurrence.state == "skipped_overlap":
        occurrence.held_by = "previous_run"
    elif context.now - occurrence.due_at >= OVERDUE_AFTER or occurrence.reason == "late":
        occurrence.held_by = _what_held(agenda, occurrence, was, endpoint, context)


def _what_held(
    agenda: Agenda, occurrence: Occurrence, was: State | None, endpoint: Endpoint, context: Context
) -> Hold | None:
    schedule, now = agenda.schedule, context.now
    is_one_shot = schedule.kind == "at" and occurrence.origin == "schedule"
    since = max(occurrence.due_at, schedule.anchor) if is_one_shot else occurrence.due_at
    if halt := _halt(endpoint, context) or (endpoint.hold if endpoint.hold in _HALTS else None):
        return halt
    if (endpoint.halt_ended_at or 0) > since:
        return endpoint.last_halt
    if occurrence.held_by == "previous_run":
        return "previous_run"
    if was == "planned" and now - since >= OVERDUE_AFTER:  # only the server decides when a time comes due
        return "server"
    if was is None and any(each.missed_through == now for each in agenda.occurrences):
        return "server"
    if limit := endpoint.hold or (endpoint.last_limit if (endpoint.limit_ended_at or 0) > since else None):
        return limit
    if is_one_shot and (schedule.plan_count > 1 or schedule.finished_at is None):  # perhaps resumed late
        since = max(since, schedule.updated_at)
    if now - since < OVERDUE_AFTER and (is_one_shot or occurrence.reason != "late"):
        return occurrence.held_by
    return "no_worker" if endpoint.is_pull else occurrence.held_by or "server"


def _halt(endpoint: Endpoint, context: Context) -> Hold | None:
    project = context.project(endpoint.project_id)
    if project and project.suspended:
        return "project_suspended"
    if endpoint.paused:
        return "endpoint_paused"
    return "endpoint_down" if endpoint.down_since is not None and not endpoint.is_pull else None


def _limit(endpoint: Endpoint, context: Context) -> Hold | None:
    """A rate counts only while it is being used up, or a missing worker would be blamed on it."""
    if endpoint.is_pull:  # which counts as down, with no free slot, while no worker asks
        is_full = endpoint.open_calls >= endpoint.max_concurrency
    else:
        is_full = not limits.free_slots(endpoint, context.now)
    if is_full or limits.is_pace_in_use(endpoint, context):
        return "endpoint_limit"
    project = context.project(endpoint.project_id)
    if project and (not limits.project_room(project, context) or limits.is_pace_in_use(project, context)):
        return "project_limit"
    return None
