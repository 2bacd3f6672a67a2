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
    stored = context.calendar(schedule.project_id, schedule.calendar) if schedule.calendar else None
    schedule.calendar_revision = stored.revision if stored else None


def note_planned(agenda: Agenda, plan: Plan, time: Time, context: Context) -> None:
    """For a schedule with a calendar: remember what is still to run, and say when its holidays run out."""
    schedule = agenda.schedule
    if agenda.settings.moves_runs:
        before = plan.timetable.last_until(time.at - 1)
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
        due = agenda.due
        old = due if due and not _stays(due, plan) else agenda.planned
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


def _replan(agenda: Agenda, plan: Plan, context: Context) -> None:
    schedule, now, due, planned = agenda.schedule, context.now, agenda.due, agenda.planned
    floor = max(schedule.started_through or 0, schedule.anchor)
    if due is not None and _stays(due, plan):
        floor = max(floor, due.planned_for)
    elif due is not None:
        due.settle("cancelled", now, "moved")
        schedule.times_due -= 1
        schedule.passed_match = due.match and due.match - 1

    time = _first_time(agenda, plan, floor, now)
    if (
        planned is not None
        and _stays(planned, plan)
        and (time is None or time.local == planned.local_time or time.at >= planned.planned_for)
    ):
        kept = plan.time_of(planned.match or 0)
        planned.match = kept and kept.match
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


def _stays(occurrence: Occurrence, plan: Plan) -> bool:
    time = plan.time_of(occurrence.match or 0)
    return time is not None and time.local == occurrence.local_time


def _first_time(agenda: Agenda, plan: Plan, floor: Instant, now: Instant) -> Time | None:
    """A match that was still to run may have moved into the past. One that was dropped stays so."""
    schedule, planned = agenda.schedule, agenda.planned
    coming = plan.first_to_come(now)
    instants = [coming.at] if coming else []
    if agenda.settings.moves_runs and schedule.passed_match is not None:
        pending = plan.timetable.first_from_match(schedule.passed_match + 1)
        instants += [pending.at] if pending else []
        floor = max(schedule.started_through or 0, agenda.due.planned_for if agenda.due else 0)
    elif planned is not None:  # its time may have come already, with no worker there to see it
        instants.append(planned.planned_for)
    if agenda.settings.once_per_day:
        floor = max(floor, end_of_days_started(schedule, plan.timetable.tzdata))
    return plan.after(max(floor, min(instants) - 1)) if instants else None
