"""A schedule in brief: its timing in words, its latest outcomes and its next runs."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace
from sqlalchemy import Connection

from duebell.definition.stored import read_settings
from duebell.rules.calendars import in_words
from duebell.rules.context import Context
from duebell.rules.refusals import Refusal
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.plan import timetable_of
from duebell.rules.schedules.planning import UNCOMPUTABLE
from duebell.rules.schedules.schedule import Schedule
from duebell.rules.schedules.upcoming import UpcomingRun, planned_runs, upcoming_runs
from duebell.service.answers import views
from duebell.service.answers.documents import DroppedDocument, ScheduleDocument, UpcomingDocument
from duebell.service.requests.caller import Caller
from duebell.service.schedules import schedules
from duebell.store.queries import agendas
from duebell.store.queries.summaries import RecentRun, recent_runs
from duebell.store.rows.records import SCHEDULES
from duebell.timing.instants import format_instant
from duebell.timing.preview import dropped

RECENT_RUNS = 12
NEXT_RUNS = 5
MOST_DROPPED = 10


class ScheduleSummary(NamedTuple):
    timing: str
    recent: list[RecentRun]


class ScheduleDetails(NamedTuple):
    schedule: ScheduleDocument
    summary: ScheduleSummary
    next_runs: list[UpcomingDocument]
    dropped: list[DroppedDocument]  # by its calendar, among those
    if_resumed: UpcomingRun | None  # the first run of one that is paused or cancelled


def timing_in_words(schedule: Schedule) -> str:
    try:
        return in_words(schedule.recurrence, read_settings(schedule.settings))
    except UNCOMPUTABLE:
        return "Its timing cannot be read"


async def read_summaries(caller: Caller, ids: Sequence[str]) -> dict[str, ScheduleSummary]:
    caller.require("schedules:read")

    def query(connection: Connection) -> dict[str, ScheduleSummary]:
        found = SCHEDULES.by_ids(connection, ids)
        return _summaries(
            connection,
            [each for each in found if each.project_id == caller.project_id and caller.sees(each.key)],
        )

    return await caller.read(query)


async def read_details(caller: Caller, ref: str) -> ScheduleDetails:
    caller.require("schedules:read")

    def query(connection: Connection) -> ScheduleDetails:
        schedule = schedules.require_schedule(connection, caller, ref)
        [agenda] = agendas.with_occurrences(connection, [schedule])
        context = caller.database.rehearsal(connection, [caller.project_id]).context
        runs = planned_runs(agenda, NEXT_RUNS, context)
        return ScheduleDetails(
            views.schedule_view(agenda),
            _summaries(connection, [schedule])[schedule.id],
            list(map(views.upcoming_view, runs)),
            _dropped(schedule, runs, context),
            _first_if_resumed(agenda, context),
        )

    return await caller.read(query)


def _summaries(connection: Connection, found: list[Schedule]) -> dict[str, ScheduleSummary]:
    recent = recent_runs(connection, [each.id for each in found], RECENT_RUNS)
    return {each.id: ScheduleSummary(timing_in_words(each), recent[each.id]) for each in found}


def _dropped(schedule: Schedule, runs: list[UpcomingRun], context: Context) -> list[DroppedDocument]:
    if not (runs and schedule.calendar):
        return []
    after = schedule.paused_until or context.now
    found = dropped(timetable_of(schedule, context), after, runs[-1].planned_for, MOST_DROPPED)
    return [{"at": format_instant(each.at), "local": each.local, "holiday": each.holiday} for each in found]


def _first_if_resumed(agenda: Agenda, context: Context) -> UpcomingRun | None:
    if agenda.schedule.status in ("paused", "cancelled"):
        stopped = Agenda(replace(agenda.schedule, paused_until=None), agenda.occurrences)
        with suppress(Refusal):  # a cancel that is still under way
            return next(iter(upcoming_runs(stopped, 1, context)), None)
    return None
