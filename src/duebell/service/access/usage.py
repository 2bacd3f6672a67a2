"""What a project holds and does, against its limits."""

from sqlalchemy import Connection
from typing_extensions import TypedDict

from duebell.rules.activity import DAY_CALLS, DAY_FAILED_CALLS
from duebell.rules.occurrences.holds import OVERDUE_AFTER
from duebell.rules.projects import Project
from duebell.service.access.authentication import require_project
from duebell.service.access.projects import project_view
from duebell.service.answers.documents import Page, ProjectDocument
from duebell.service.requests.caller import Caller
from duebell.service.requests.paging import ListQuery
from duebell.store.listings.counts import overdue_by_project
from duebell.store.queries import accounts, activity
from duebell.store.queries.installation import read_moment
from duebell.timing.instants import DAY, format_instant

DAYS = 30
MOST_OVERDUE = 10_000  # counted in each project


class DayDocument(TypedDict):
    date: str
    calls: int
    failedCalls: int


class UsageDocument(TypedDict):
    """`days` are by UTC, and end with today. `schedules` are those that count against `maxSchedules`."""

    project: ProjectDocument
    schedules: int
    endpoints: int
    openCalls: int
    overdue: int
    days: list[DayDocument]


async def read(caller: Caller) -> UsageDocument:
    caller.require("schedules:read")
    caller.require_whole_project()
    found = await caller.read(
        lambda connection: _usage(connection, [require_project(connection, caller.project_id)], DAYS)
    )
    return found[0]


async def list_all(caller: Caller, request: ListQuery) -> Page[UsageDocument]:
    """With yesterday and today alone."""
    caller.require_admin()
    after = request.after()
    found = await caller.read(
        lambda connection: _usage(connection, accounts.project_page(connection, after, request.limit + 1), 2)
    )
    return request.page(found, lambda each: each, lambda each: each["project"]["id"])


def _usage(connection: Connection, projects: list[Project], day_count: int) -> list[UsageDocument]:
    now, ids = read_moment(connection).now, [each.id for each in projects]
    days = {
        start: format_instant(start)[:10]
        for back in reversed(range(day_count))
        if (start := (now // DAY - back) * DAY) >= 0
    }
    calls = activity.calls_by_day(connection, ids, list(days))
    overdue = overdue_by_project(connection, ids, now - OVERDUE_AFTER, MOST_OVERDUE)
    return [
        {
            "project": project_view(project),
            "schedules": project.live_schedules,
            "endpoints": project.endpoints,
            "openCalls": project.open_calls,
            "overdue": overdue[project.id],
            "days": [
                {
                    "date": date,
                    "calls": calls[project.id, start, DAY_CALLS],
                    "failedCalls": calls[project.id, start, DAY_FAILED_CALLS],
                }
                for start, date in days.items()
            ],
        }
        for project in projects
    ]
