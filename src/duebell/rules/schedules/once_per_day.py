"""Edits that would run a local date twice, or not at all."""

from duebell.rules.context import Context
from duebell.rules.occurrences.occurrence import Occurrence
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.plan import Plan
from duebell.rules.schedules.schedule import Schedule
from duebell.timing.advice import Advice
from duebell.timing.cron import has_one_time_of_day
from duebell.timing.instants import DAY, Instant
from duebell.timing.timetable import Time
from duebell.timing.zones import Tzdata


def end_of_days_started(schedule: Schedule, tzdata: Tzdata) -> Instant:
    """In the zone that the schedule has now."""
    return _start_of(schedule.last_day_started + 1, schedule, tzdata) - 1


def displaced_time(schedule: Schedule, plan: Plan, waiting: Occurrence, first: Time | None) -> Time | None:
    """The time of an occurrence's date, if the plan has one there that it will not reach."""
    if waiting.local_time is None or (day := waiting.local_time // DAY) <= schedule.last_day_started:
        return None
    if first is not None and (first.local or 0) // DAY <= day:
        return None
    time = plan.after(_start_of(day, schedule, plan.timetable.tzdata) - 1)
    return time if time and (time.local or 0) // DAY == day else None


def edit_warning(agenda: Agenda, waiting: Occurrence | None, context: Context) -> Advice | None:
    """After a replace without oncePerDay. `waiting` was the first unstarted time before it."""
    schedule, first = agenda.schedule, agenda.due or agenda.planned
    if (
        schedule.status != "active"
        or agenda.settings.once_per_day
        or not has_one_time_of_day(schedule.cron or "")
    ):
        return None
    time = Time(first.planned_for, first.local_time) if first else None
    if time and (time.local or 0) // DAY <= schedule.last_day_started:
        detail = "Today's run has started, and the new time runs today too. oncePerDay prevents that."
        return Advice("runs_twice_today", detail)
    if waiting and displaced_time(schedule, Plan(schedule, context), waiting, time):
        detail = (
            "Today's run had not started, and the new time has passed. oncePerDay keeps it; or trigger it."
        )
        return Advice("skips_today", detail)
    return None


def _start_of(day: int, schedule: Schedule, tzdata: Tzdata) -> Instant:
    return tzdata.resolve(schedule.time_zone or "UTC", day * DAY)
