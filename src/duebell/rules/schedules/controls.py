"""Pause, resume, cancel, trigger and replay."""

from duebell.rules.context import Context, EventType
from duebell.rules.occurrences.occurrence import Occurrence, Origin, Reason
from duebell.rules.occurrences.overlap import release_queued
from duebell.rules.refusals import Refusal
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.follow_up import follow_up
from duebell.rules.schedules.plan import Plan
from duebell.rules.schedules.planning import UNCOMPUTABLE, disable, start_plan
from duebell.rules.schedules.schedule import Schedule, Status
from duebell.rules.schedules.sweeps import pass_on_change, refuse_if_being_cancelled
from duebell.timing.instants import Instant

_WAY_BACK: dict[Status, str] = {
    "cancelled": "Resume it first.",
    "completed": "It has no times left; replace it to give it new ones.",
    "disabled_invalid": "Replace it with a definition that can be computed.",
}


def pause(agenda: Agenda, context: Context, by_file: str | None = None) -> None:
    """Whoever pauses last owns the pause, so a file cannot undo one that a person has repeated."""
    _refuse_if(agenda.schedule, "paused", "cancelled", "completed", "disabled_invalid")
    agenda.schedule.paused_by_file = by_file
    if agenda.schedule.status == "paused":
        return
    _cancel_all(agenda.unstarted_times, "paused", context.now)
    _announce(agenda.schedule, "paused", "schedule.paused", context)
    follow_up(agenda, context.now)


def resume(agenda: Agenda, context: Context) -> None:
    schedule = agenda.schedule
    if schedule.status == "active":
        return
    _refuse_if(schedule, "resumed", "completed", "disabled_invalid")
    refuse_if_being_cancelled(agenda)
    try:
        Plan(schedule, context.tzdata).after(context.now)
    except UNCOMPUTABLE as error:
        disable(agenda, str(error), context)
        return
    _announce(schedule, "active", "schedule.resumed", context)
    start_plan(agenda, context)


def cancel(agenda: Agenda, context: Context) -> None:
    if agenda.schedule.status == "cancelled":
        return
    _refuse_if(agenda.schedule, "cancelled", "completed")
    _cancel_all(agenda.unstarted_times, "cancelled", context.now)
    agenda.stop_retries(agenda.occurrences, "cancelled", context.now)
    _announce(agenda.schedule, "cancelled", "schedule.cancelled", context)
    pass_on_change(agenda, context)


def trigger(agenda: Agenda, context: Context) -> Occurrence:
    _refuse_if(agenda.schedule, "triggered", "cancelled", "disabled_invalid")
    return _run_now(agenda, context.now, "trigger", context)


def replay(agenda: Agenda, original: Occurrence, context: Context) -> Occurrence:
    if original.settled_at is None:
        raise Refusal(
            "state_conflict",
            f"This occurrence is still {original.state}. Wait until it has settled, then replay it.",
        )
    _refuse_if(agenda.schedule, "replayed", "cancelled", "disabled_invalid")
    occurrence = _run_now(agenda, original.planned_for, "replay", context)
    original.replayed_as = occurrence.id
    return occurrence


def _run_now(agenda: Agenda, planned_for: Instant, origin: Origin, context: Context) -> Occurrence:
    if agenda.schedule.status == "completed":
        agenda.schedule.set_status("active", context.now)
    occurrence = agenda.add_requested(origin, planned_for, context)
    occurrence.wake_at = None  # it joins the schedule's queue, which may let it through at once
    release_queued(agenda)
    return occurrence


def _refuse_if(schedule: Schedule, action: str, *statuses: Status) -> None:
    if schedule.status in statuses:
        raise Refusal(
            "state_conflict", f"A {schedule.status} schedule cannot be {action}. {_WAY_BACK[schedule.status]}"
        )


def _cancel_all(occurrences: list[Occurrence], reason: Reason, now: Instant) -> None:
    for occurrence in occurrences:
        occurrence.settle("cancelled", now, reason)


def _announce(schedule: Schedule, status: Status, event: EventType, context: Context) -> None:
    schedule.set_status(status, context.now)
    context.emit(event, schedule.project_id, schedule.id)
