"""A project's health, read from running totals and the ends of indexes, however large the project is."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from duebell.rules.activity import PERIOD
from duebell.rules.occurrences.holds import OVERDUE_AFTER
from duebell.rules.occurrences.occurrence import FAILED, State
from duebell.rules.schedules.schedule import Schedule
from duebell.service.answers import views
from duebell.service.answers.documents import EndpointDocument
from duebell.service.history.runs import Run, load_runs
from duebell.service.requests.caller import Caller
from duebell.store.listings.occurrences import OccurrenceFilter, occurrence_page
from duebell.store.listings.schedules import ScheduleFilter, schedule_page
from duebell.store.queries import activity, summaries
from duebell.store.queries.backlog import Backlog, backlogged_endpoints, backlogs
from duebell.store.rows.records import ENDPOINTS
from duebell.timing.instants import DAY, Instant

SHOWN = 4
UPCOMING = 6
# Replayed failures need no attention and one schedule gets one line, so this many are read to find the few.
RUNS_READ = 200


class HeldEndpoint(NamedTuple):
    endpoint: EndpointDocument
    backlog: Backlog


class ScheduleFailures(NamedTuple):
    """A schedule's runs that failed, or that are retrying."""

    latest: Run
    runs: int
    may_be_more: bool


class Overview(NamedTuple):
    is_empty: bool
    activity: dict[Instant, Counter[str]]  # the last day, by period
    overdue: Backlog
    held: list[HeldEndpoint]  # down, paused or behind; empty if the key may not read endpoints
    disabled: list[Schedule]
    retrying: list[ScheduleFailures]
    failed: list[ScheduleFailures]  # in the last day, and not replayed
    upcoming: list[Run]


async def read_overview(caller: Caller, now: Instant) -> Overview:
    caller.require("schedules:read")
    project_id = caller.project_id

    def failures(connection: Connection, states: Sequence[State]) -> list[ScheduleFailures]:
        found = occurrence_page(connection, OccurrenceFilter(project_id, states), None, RUNS_READ).records
        recent = [each for each in found if (each.settled_at or now) >= now - DAY]
        ids: defaultdict[str, list[str]] = defaultdict(list)
        for occurrence in recent:
            if not occurrence.replayed_as:
                ids[occurrence.schedule_id].append(occurrence.id)
        latest = load_runs(connection, caller, [each[0] for each in ids.values()][:SHOWN])
        return [ScheduleFailures(run, len(ids[run.schedule.id]), len(recent) == RUNS_READ) for run in latest]

    def query(connection: Connection) -> Overview:
        period = now - now % PERIOD
        behind = {
            id: backlog
            for id, backlog in backlogged_endpoints(connection, now, project_id).items()
            if backlog.oldest is not None and now - backlog.oldest >= OVERDUE_AFTER
        }
        oldest = min((each.oldest for each in behind.values() if each.oldest is not None), default=None)
        upcoming = load_runs(connection, caller, summaries.soonest_planned(connection, project_id, UPCOMING))
        return Overview(
            not upcoming and not schedule_page(connection, ScheduleFilter(project_id), None, 1).records,
            activity.periods(connection, project_id, range(period - DAY + PERIOD, period + 1, PERIOD)),
            Backlog(sum(each.size for each in behind.values()), oldest),
            _held(connection, caller, behind, now) if caller.may("endpoints:read") else [],
            schedule_page(connection, ScheduleFilter(project_id, ["disabled_invalid"]), None, SHOWN).records,
            failures(connection, ["retry_wait"]),
            failures(connection, FAILED),
            sorted(upcoming, key=lambda run: run.occurrence.due_at),
        )

    return await caller.read(query)


async def read_backlogs(
    caller: Caller, found: Sequence[EndpointDocument], now: Instant
) -> list[HeldEndpoint]:
    """For endpoints that this caller has just read."""
    caller.require("endpoints:read")
    sizes = await caller.read(lambda connection: backlogs(connection, [each["id"] for each in found], now))
    return [HeldEndpoint(each, sizes.get(each["id"], Backlog())) for each in found]


def _held(
    connection: Connection, caller: Caller, behind: dict[str, Backlog], now: Instant
) -> list[HeldEndpoint]:
    worst = sorted(behind, key=lambda id: -behind[id].size)[:SHOWN]
    found = [
        *summaries.halted_endpoints(connection, caller.project_id, SHOWN),
        *ENDPOINTS.by_ids(connection, worst),
    ]
    held = {
        each.id: HeldEndpoint(views.endpoint_view(each, caller, now), behind.get(each.id, Backlog()))
        for each in found
    }
    return sorted(held.values(), key=lambda each: (each.endpoint["status"] != "down", -each.backlog.size))
