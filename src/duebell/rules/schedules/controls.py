"""Pause, resume, cancel, trigger, replay, backfill and dismiss."""

from collections.abc import Sequence

from duebell.rules.context import Context
from duebell.rules.events import Change, EventType
from duebell.rules.occurrences.occurrence import Occurrence, Origin, Reason
from duebell.rules.occurrences.overlap import release_queued
from duebell.rules.refusals import Refusal, invalid
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.follow_up import follow_up
from duebell.rules.schedules.history import change_status
from duebell.rules.schedules.plan import Plan
from duebell.rules.schedules.planning import UNCOMPUTABLE, disable, start_plan
from duebell.rules.schedules.schedule import Schedule, Status
from duebell.rules.schedules.sweeps import pass_on_change, refuse_if_being_cancelled
from duebell.timing.instants import Instant, format_instant

_WAY_BACK: dict[Status, str] = {
    "cancelled": "Resume it first.",
    "completed": "It has no times left; replace it to give it new ones.",
    "disabled_invalid": "Replace it with a definition that can be computed.",
}


def pause(agenda: Agenda, context: Context, by_file: str | None = None, until: Instant | None = None) -> None:
    """Whoever pauses last owns the pause and its end, so a file cannot undo one that a person repeated."""
    schedule = agenda.schedule
    _refuse_if(schedule, "paused", "cancelled", "completed", "disabled_invalid")
    if until is not None and until <= context.now:
        raise invalid("/until", "This has passed. Give a later instant, or leave it out.")
    schedule.paused_by_file = by_file
    if schedule.status == "paused" and schedule.paused_until == until:
        return
    _cancel_all(agenda.unstarted_times, "paused", context.now)
    change_status(schedule, "paused", "schedule.paused", context, until)
    follow_up(agenda, context.now)


def resume(agenda: Agenda, context: Context) -> None:
    schedule = agenda.schedule
    if schedule.status == "active":
        return
    _refuse_if(schedule, "resumed", "completed", "disabled_invalid")
    refuse_if_being_cancelled(agenda)
    try:
        Plan(schedule, context).after(context.now)
    except UNCOMPUTABLE as error:
        disable(agenda, str(error), context)
        return
    change_status(schedule, "active", "schedule.resumed", context)
    start_plan(agenda, context)


def cancel(agenda: Agenda, context: Context) -> None:
    if agenda.schedule.status == "cancelled":
        return
    _refuse_if(agenda.schedule, "cancelled", "completed")
    _cancel_all(agenda.unstarted_times, "cancelled", context.now)
    agenda.stop_retries(agenda.occurrences, "cancelled", context.now)
    change_status(agenda.schedule, "cancelled", "schedule.cancelled", context)
    pass_on_change(agenda, context)


def trigger(
    agenda: Agenda, context: Context, planned_for: Instant | None = None, data: str | None = None
) -> Occurrence:
    refuse_if_it_cannot_run(agenda, "triggered", context.now)
    occurrence = _request_run(agenda, context.now if planned_for is None else planned_for, "trigger", context)
    occurrence.own_data = data
    _record("schedule.triggered", occurrence, context)
    release_queued(agenda)
    return occurrence


def replay(agenda: Agenda, original: Occurrence, context: Context) -> Occurrence:
    if original.settled_at is None:
        raise Refusal(
            "state_conflict",
            f"This occurrence is still {original.state}. Wait until it has settled, then replay it.",
        )
    refuse_if_it_cannot_run(agenda, "replayed", context.now)
    occurrence = _request_run(agenda, original.planned_for, "replay", context)
    original.replayed_as, occurrence.replay_of = occurrence.id, original.id
    occurrence.own_data = original.own_data
    _record("occurrence.replayed", occurrence, context, replayOf=original.id)
    release_queued(agenda)
    return occurrence


def backfill(agenda: Agenda, times: Sequence[Instant], context: Context) -> None:
    """`times` are in order, and at least one."""
    for time in times:
        _request_run(agenda, time, "trigger", context).is_backfill = True
    period = {"from": format_instant(times[0]), "to": format_instant(times[-1])}
    schedule = agenda.schedule
    context.record("schedule.backfilled", schedule.project_id, schedule.id, [], count=len(times), **period)
    release_queued(agenda)


def dismiss(occurrence: Occurrence, context: Context) -> None:
    """Write off what is owed. Repeating it changes nothing."""
    if occurrence.dismissed_at is not None:
        return
    if occurrence.owed_at is None:
        raise Refusal(
            "state_conflict", "Nothing is owed for this occurrence, so there is nothing to dismiss."
        )
    occurrence.owed_at, occurrence.dismissed_at = None, context.now
    _record("occurrence.dismissed", occurrence, context, [Change("/owed", True, False)])


def refuse_if_it_cannot_run(agenda: Agenda, action: str, now: Instant) -> None:
    _refuse_if(agenda.schedule, action, "cancelled", "disabled_invalid")
    if agenda.has_expired(now):
        raise Refusal(
            "state_conflict", f"Its expiresAt has passed, so it cannot be {action}. Change that first."
        )


def _request_run(agenda: Agenda, planned_for: Instant, origin: Origin, context: Context) -> Occurrence:
    if agenda.schedule.status == "completed":
        agenda.schedule.set_status("active", context.now)
    occurrence = agenda.add_requested(origin, planned_for, context)
    occurrence.wake_at = None  # it joins the schedule's queue, which may let it through at once
    return occurrence


def _record(
    type: EventType, occurrence: Occurrence, context: Context, changes: Sequence[Change] = (), **data: str
) -> None:
    data = {"occurrence": occurrence.id, "plannedFor": format_instant(occurrence.planned_for), **data}
    context.record(type, occurrence.project_id, occurrence.schedule_id, list(changes), **data)


def _refuse_if(schedule: Schedule, action: str, *statuses: Status) -> None:
    if schedule.status in statuses:
        raise Refusal(
            "state_conflict", f"A {schedule.status} schedule cannot be {action}. {_WAY_BACK[schedule.status]}"
        )


def _cancel_all(occurrences: list[Occurrence], reason: Reason, now: Instant) -> None:
    for occurrence in occurrences:
        occurrence.settle("cancelled", now, reason)
