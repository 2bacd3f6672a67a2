"""A schedule at a glance: its timing in words, its latest outcomes and its next runs."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from duebell.rules.agenda import Agenda
from duebell.rules.plan import Plan
from duebell.rules.planning import UNCOMPUTABLE
from duebell.rules.schedules import Schedule
from duebell.service import schedules, views
from duebell.service.caller import Caller, not_found
from duebell.service.documents import ScheduleDocument
from duebell.store import agendas
from duebell.store.glances import Mark, recent_marks
from duebell.store.records import SCHEDULES
from duebell.timing.describe import describe
from duebell.timing.instants import Instant
from duebell.timing.preview import PreviewTime, preview
from duebell.timing.timetable import Time, Timetable
from duebell.timing.zones import Tzdata

MARKS = 12
NEXT_RUNS = 5


class Glance(NamedTuple):
    timing: str
    marks: list[Mark]


class Outlook(NamedTuple):
    schedule: ScheduleDocument
    has_data: bool  # the document shows null both for that value and for none
    glance: Glance
    next_runs: list[PreviewTime]  # `at` includes the spread; `local` is the nominal time
    planned_for: Instant | None


def timing_in_words(schedule: Schedule) -> str:
    try:
        return describe(schedule.recurrence)
    except UNCOMPUTABLE:
        return "Its timing cannot be read"


async def read_glances(caller: Caller, ids: Sequence[str]) -> dict[str, Glance]:
    caller.require("schedules:read")

    def query(connection: Connection) -> dict[str, Glance]:
        found = SCHEDULES.by_ids(connection, ids)
        return _glances(connection, [each for each in found if each.project_id == caller.project_id])

    return await caller.read(query)


async def read_outlook(caller: Caller, ref: str) -> Outlook:
    caller.require("schedules:read")

    def query(connection: Connection) -> Outlook:
        schedule = schedules.find(connection, caller, ref)
        if schedule is None:
            raise not_found("schedule")
        [agenda] = agendas.with_occurrences(connection, [schedule])
        return Outlook(
            views.schedule_view(agenda),
            schedule.data is not None,
            _glances(connection, [schedule])[schedule.id],
            _next_runs(agenda, caller.database.tzdata),
            agenda.planned.planned_for if agenda.planned else None,
        )

    return await caller.read(query)


def _glances(connection: Connection, found: list[Schedule]) -> dict[str, Glance]:
    marks = recent_marks(connection, [each.id for each in found], MARKS)
    return {each.id: Glance(timing_in_words(each), marks[each.id]) for each in found}


def _next_runs(agenda: Agenda, tzdata: Tzdata) -> list[PreviewTime]:
    schedule, settings, planned = agenda.schedule, agenda.settings, agenda.planned
    if planned is None:
        return []
    left = settings.max_occurrences - schedule.times_due if settings.max_occurrences else NEXT_RUNS
    try:
        timetable = Timetable(
            schedule.recurrence,
            tzdata,
            anchor=schedule.anchor,
            starts_at=settings.starts_at,
            ends_at=settings.ends_at,
        )
        plan = Plan(schedule, tzdata)
        times = preview(timetable, planned.planned_for - 1, min(left, NEXT_RUNS))
        return [time._replace(at=plan.due_at(Time(time.at, None))) for time in times]
    except UNCOMPUTABLE:  # the worker will disable it
        return []
