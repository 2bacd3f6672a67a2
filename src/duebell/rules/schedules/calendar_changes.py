"""Move waiting occurrences when their calendar has changed."""

from duebell.rules.calendars import calendar_of
from duebell.rules.context import Context
from duebell.rules.occurrences.occurrence import Occurrence
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.follow_up import follow_up
from duebell.rules.schedules.once_per_day import end_of_days_started
from duebell.rules.schedules.plan import Plan, match_of
from duebell.rules.schedules.schedule import Schedule
from duebell.rules.schedules.skips import refresh_skips
from duebell.timing.errors import TimingError
from duebell.timing.instants import Instant, format_instant, to_datetime
from duebell.timing.timetable import Time


def stamp_calendar(schedule: Schedule, context: Context) -> None:
    """One that is gone counts as the earliest revision, so that making it again replans the schedule."""
    stored = context.calendar(schedule.project_id, schedule.calendar) if schedule.calendar else None
    schedule.calendar_revision = stored.revision if stored else schedule.calendar and ""


def note_planned(agenda: Agenda, plan: Plan, time: Time, context: Context) -> None:
    """For a schedule with a calendar: remember what is still to run, and say when its holidays run out."""
    schedule = agenda.schedule
    if agenda.settings.moves_runs:
        # Not `time.at`, which oncePerDay may have kept from an earlier definition.
        at = context.tzdata.resolve(schedule.time_zone or "UTC", time.local or 0)
        before = plan.timetable.last_until(at - 1)
        schedule.passed_match = match_of(before) if before else schedule.started_match or match_of(time) - 1
    stored = context.calendar(schedule.project_id, schedule.calendar or "")
    known_through = stored and calendar_of(stored.dates).known_through
    was_past = schedule.is_past_calendar
    schedule.is_past_calendar = bool(known_through and to_datetime(time.local or 0).date() > known_through)
    if schedule.is_past_calendar and not was_past:
        context.emit(
            "schedule.calendar_outrun",
            schedule.project_id,
            schedule.id,
            calendar=schedule.calendar,
            knownThrough=known_through,
            plannedFor=format_instant(time.at),
        )


def follow_calendar(agenda: Agenda, context: Context) -> None:
    """Raises TimingError if the calendar is gone, or leaves an endless schedule no run."""
    schedule, now = agenda.schedule, context.now
    revision = schedule.calendar_revision
    stamp_calendar(schedule, context)
    if schedule.calendar_revision == revision:
        return
    plan = Plan(schedule, context)
    if schedule.status == "active":
        old = _withdraw_moved_due(agenda, plan, context.now) or agenda.planned
        before = old and old.planned_for
        _replan(agenda, plan, context)
        new = agenda.planned
        if (moved := new or old) and before != (new and new.planned_for):
            context.emit(
                "schedule.replanned",
                schedule.project_id,
                schedule.id,
                occurrence=moved.id,
                calendar=schedule.calendar,
                oldPlannedFor=before and format_instant(before),
                newPlannedFor=new and format_instant(new.planned_for),
            )
    refresh_skips(agenda, plan, now)
    follow_up(agenda, now)


def _withdraw_moved_due(agenda: Agenda, plan: Plan, now: Instant) -> Occurrence | None:
    schedule, due = agenda.schedule, agenda.due
    if due is None:
        return None
    if kept := _same_local_time(due, schedule, plan):
        due.match = kept.match
        schedule.passed_match = kept.match  # later matches may have left it for dates of their own
        return None
    due.settle("cancelled", now, "moved")
    schedule.times_due -= 1
    schedule.passed_match = due.match and due.match - 1
    return due


def _replan(agenda: Agenda, plan: Plan, context: Context) -> None:
    schedule, now, planned = agenda.schedule, context.now, agenda.planned
    time = _first_time(agenda, plan, now)
    kept = planned and _same_local_time(planned, schedule, plan)
    # oncePerDay may be keeping it at an earlier definition's instant.
    if planned and kept and (time is None or time.at >= kept.at):
        planned.match = kept.match
        note_planned(agenda, plan, kept, context)
        return
    limit = agenda.settings.max_occurrences
    if time is None and planned is not None and agenda.settings.last_instant is None:
        raise TimingError("calendar.name", f"The calendar {schedule.calendar} leaves it no run.")
    schedule.plan_count += 1
    if time is None or (limit is not None and schedule.times_due >= limit):
        if planned is not None:
            planned.settle("cancelled", now, "moved")
        return
    if planned is None:
        agenda.add_time("planned", time, plan.due_at(time))
    else:
        planned.planned_for, planned.local_time, planned.match = time.at, time.local, time.match
        planned.due_at = planned.wake_at = plan.due_at(time)
        schedule.planned_through = max(schedule.planned_through, time.at)
    note_planned(agenda, plan, time, context)


def _same_local_time(occurrence: Occurrence, schedule: Schedule, plan: Plan) -> Time | None:
    zone = schedule.time_zone or "UTC"
    return plan.matching(plan.timetable.tzdata.resolve(zone, occurrence.local_time or 0))


def _first_time(agenda: Agenda, plan: Plan, now: Instant) -> Time | None:
    """A match that was still to run may have moved into the past. One that was dropped stays so."""
    schedule, due, planned = agenda.schedule, agenda.due, agenda.planned
    floor = max(schedule.started_through or 0, due.planned_for if due else 0)
    if agenda.settings.once_per_day:
        floor = max(floor, end_of_days_started(schedule, plan.timetable.tzdata))
    time = plan.first_to_come(now)
    if agenda.settings.moves_runs and schedule.passed_match is not None:
        pending = plan.timetable.first_from_match(schedule.passed_match + 1)
        since = pending.at if pending else None
    else:
        floor = max(floor, schedule.anchor)
        since = planned.planned_for if planned else None  # it may have come, with no worker to see it
    if since is not None and (time is None or since < time.at):
        return plan.after(max(floor, since - 1))
    return plan.after(floor) if time and time.at <= floor else time
