"""The runs that a schedule has to come, with its grid, spread and limits."""

from copy import copy
from dataclasses import replace
from typing import Literal, NamedTuple

from duebell.rules.context import Context
from duebell.rules.occurrences.lateness import late_rule
from duebell.rules.occurrences.occurrence import Occurrence
from duebell.rules.schedules import controls
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.plan import Plan
from duebell.rules.schedules.planning import UNCOMPUTABLE, start_plan
from duebell.rules.schedules.skips import MOST_SKIPS, skips_of
from duebell.timing.instants import Instant
from duebell.timing.preview import local_text, preview
from duebell.timing.timetable import Time


class UpcomingRun(NamedTuple):
    planned_for: Instant
    due_at: Instant
    local: str  # of `due_at`
    note: Literal["gap", "repeated"] | None
    moved_from: str | None
    holiday: str | None


def upcoming_runs(agenda: Agenda, count: int, context: Context) -> list[UpcomingRun]:
    """A run that is due and may still start comes first. If paused or cancelled: as if resumed now."""
    if agenda.schedule.status in ("paused", "cancelled") and agenda.schedule.paused_until is None:
        agenda = _copy(agenda)
        controls.resume(agenda, replace(context, events=[]))
    due = agenda.due
    waiting = []
    if due is not None and not late_rule(agenda, due, context):
        waiting = _runs_from(agenda, due, 1, 1, context)
    return (waiting + planned_runs(agenda, count, context))[:count]


def planned_runs(agenda: Agenda, count: int, context: Context) -> list[UpcomingRun]:
    """The planned occurrence and the times after it, less the skipped. A pause with an end is passed over."""
    if (until := agenda.schedule.paused_until) is not None:
        agenda = _copy(agenda)
        agenda.schedule.set_status("active", context.now)
        start_plan(agenda, replace(context, events=[]), since=until)
    planned, limit = agenda.planned, agenda.settings.max_occurrences
    if planned is None:
        return []
    left = count + MOST_SKIPS if limit is None else limit - agenda.schedule.times_due
    return _runs_from(agenda, planned, count, left, context)


def _copy(agenda: Agenda) -> Agenda:
    return Agenda(copy(agenda.schedule), [copy(each) for each in agenda.occurrences])


def _runs_from(
    agenda: Agenda, first: Occurrence, count: int, left: int, context: Context
) -> list[UpcomingRun]:
    """`left` is how many times may still come due, skipped ones included."""
    skipped = set(skips_of(agenda.schedule).values())
    runs: list[UpcomingRun] = []
    try:
        plan = Plan(agenda.schedule, context)
        time: Time | None = Time(first.planned_for, first.local_time, first.match)
        while time and len(runs) < count and left > 0:
            if time.at not in skipped:
                runs.append(_run(plan, time))
            time, left = plan.after(time.at), left - 1
    except UNCOMPUTABLE:  # the worker will disable it
        return []
    return runs


def _run(plan: Plan, time: Time) -> UpcomingRun:
    due_at = plan.due_at(time)
    local = local_text(plan.timetable, due_at)
    for shown in preview(plan.timetable, time.at - 1, 1):
        if shown.at == time.at:
            return UpcomingRun(time.at, due_at, local, shown.note, shown.moved_from, shown.holiday)
    # oncePerDay has kept it at an earlier definition's instant.
    return UpcomingRun(time.at, due_at, local, None, None, None)
