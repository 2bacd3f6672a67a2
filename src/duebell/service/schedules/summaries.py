"""A schedule in brief: its timing in words, its latest outcomes and its next runs."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from duebell.definition.stored import read_settings
from duebell.rules.calendars import in_words
from duebell.rules.schedules.planning import UNCOMPUTABLE
from duebell.rules.schedules.schedule import Schedule
from duebell.rules.schedules.upcoming import planned_runs
from duebell.service.answers import views
from duebell.service.answers.documents import ScheduleDocument, UpcomingDocument
from duebell.service.requests.caller import Caller, not_found
from duebell.service.schedules import schedules
from duebell.store.queries import agendas
from duebell.store.queries.summaries import RecentRun, recent_runs
from duebell.store.rows.records import SCHEDULES

RECENT_RUNS = 12
NEXT_RUNS = 5


class ScheduleSummary(NamedTuple):
    timing: str
    recent: list[RecentRun]


class ScheduleDetails(NamedTuple):
    schedule: ScheduleDocument
    summary: ScheduleSummary
    next_runs: list[UpcomingDocument]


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
        schedule = schedules.find(connection, caller, ref)
        if schedule is None:
            raise not_found("schedule")
        [agenda] = agendas.with_occurrences(connection, [schedule])
        return ScheduleDetails(
            views.schedule_view(agenda),
            _summaries(connection, [schedule])[schedule.id],
            list(
                map(
                    views.upcoming_view,
                    planned_runs(
                        agenda, NEXT_RUNS, caller.database.rehearsal(connection, [caller.project_id]).context
                    ),
                )
            ),
        )

    return await caller.read(query)


def _summaries(connection: Connection, found: list[Schedule]) -> dict[str, ScheduleSummary]:
    recent = recent_runs(connection, [each.id for each in found], RECENT_RUNS)
    return {each.id: ScheduleSummary(timing_in_words(each), recent[each.id]) for each in found}
