"""The runs that a schedule has to come, with its grid, spread and limits."""

from copy import copy
from dataclasses import replace
from typing import Literal, NamedTuple

from duebell.rules.context import Context
from duebell.rules.occurrences.lateness import is_stale
from duebell.rules.schedules import controls
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.plan import Plan
from duebell.rules.schedules.planning import UNCOMPUTABLE
from duebell.timing.instants import Instant
from duebell.timing.preview import local_text, preview
from duebell.timing.timetable import Time, Timetable
from duebell.timing.zones import Tzdata


class UpcomingRun(NamedTuple):
    planned_for: Instant
    due_at: Instant
    local: str  # of `due_at`
    note: Literal["gap", "repeated"] | None


def upcoming_runs(agenda: Agenda, count: int, context: Context) -> list[UpcomingRun]:
    """A run that is due and may still start comes first. If paused or cancelled: as if resumed now."""
    if agenda.schedule.status in ("paused", "cancelled"):
        agenda = Agenda(copy(agenda.schedule), [copy(each) for each in agenda.occurrences])
        controls.resume(agenda, replace(context, events=[]))
    due = agenda.due
    waiting = []
    if due is not None and not is_stale(agenda, due, context):
        waiting = _runs_from(agenda, due.planned_for, 1, context.tzdata)
    return (waiting + planned_runs(agenda, count, context.tzdata))[:count]


def planned_runs(agenda: Agenda, count: int, tzdata: Tzdata) -> list[UpcomingRun]:
    """The planned occurrence, and the times after it."""
    planned, limit = agenda.planned, agenda.settings.max_occurrences
    if planned is None:
        return []
    left = count if limit is None else limit - agenda.schedule.times_due
    return _runs_from(agenda, planned.planned_for, min(count, left), tzdata)


def _runs_from(agenda: Agenda, first: Instant, count: int, tzdata: Tzdata) -> list[UpcomingRun]:
    schedule, settings = agenda.schedule, agenda.settings
    try:
        plan = Plan(schedule, tzdata)
        timetable = Timetable(
            schedule.recurrence,
            tzdata,
            anchor=schedule.anchor,
            starts_at=settings.starts_at,
            ends_at=settings.ends_at,
        )
        runs = []
        for time in preview(timetable, first - 1, count):
            due_at = plan.due_at(Time(time.at, None))
            runs.append(UpcomingRun(time.at, due_at, local_text(timetable, due_at), time.note))
        return runs
    except UNCOMPUTABLE:  # the worker will disable it
        return []
