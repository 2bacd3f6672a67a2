"""A project's health, read from running totals and the ends of indexes, however large the project is."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from sqlalchemy import Connection

from duebell.rules.activity import PERIOD
from duebell.rules.occurrences.holds import OVERDUE_AFTER
from duebell.rules.occurrences.occurrence import Hold
from duebell.rules.occurrences.owed import OWING
from duebell.rules.schedules.schedule import Schedule
from duebell.rules.schedules.skips import is_skipped
from duebell.service.answers import views
from duebell.service.answers.documents import EndpointDocument
from duebell.service.answers.occurrences import occurrence_views
from duebell.service.history.counts import CountsAnswer, counts
from duebell.service.history.history import OwnerQuery, only_overdue
from duebell.service.history.runs import Run, load_runs
from duebell.service.requests.caller import Caller
from duebell.service.requests.paging import QueryInstant
from duebell.service.requests.validation import parse, read_instant
from duebell.store.listings.counts import Count, count_occurrences
from duebell.store.listings.occurrences import OccurrenceFilter, occurrence_page
from duebell.store.listings.schedules import FEW, ScheduleFilter, schedule_page
from duebell.store.queries import activity, summaries
from duebell.store.queries.backlog import Backlog, backlogged_endpoints, backlogs
from duebell.store.rows.records import ENDPOINTS, OCCURRENCES
from duebell.timing.instants import DAY, Instant

SHOWN = 4
UPCOMING = 6
# One schedule gets one line, so this many are read to find a few different ones.
RUNS_READ = 200

Group = Literal["owed", "retrying", "overdue"]


class RecentQuery(OwnerQuery):
    """For counts that match a list with `settledSince`."""

    settled_since: QueryInstant | None = None

    def wanted(self, connection: Connection, caller: Caller) -> OccurrenceFilter | None:
        wanted = super().wanted(connection, caller)
        return wanted and replace(wanted, settled_since=read_instant(self.settled_since, "settledSince"))


class HeldEndpoint(NamedTuple):
    endpoint: EndpointDocument
    backlog: Backlog | None  # None for a key with a prefix, since it counts every schedule's calls
    held_by: Hold | None = None  # of the call that has waited longest


class Trouble(NamedTuple):
    """One schedule's runs in one of the lists."""

    group: Group
    latest: Run
    runs: Count


class Overview(NamedTuple):
    is_empty: bool
    activity: dict[
        Instant, Counter[str]
    ]  # by period, for a whole day at least; empty for a key with a prefix
    counts: CountsAnswer
    held: list[HeldEndpoint]  # down, paused or behind; empty if the key may not read endpoints
    disabled: list[Schedule]
    troubles: list[Trouble]
    upcoming: list[Run]


async def read_overview(caller: Caller, now: Instant) -> Overview:
    caller.require("schedules:read")
    project_id, prefix = caller.project_id, caller.key.key_prefix
    runs = OccurrenceFilter(project_id, key_prefix=prefix)
    schedules = ScheduleFilter(project_id, key_prefix=prefix)

    def query(connection: Connection) -> Overview:
        period = now - now % PERIOD
        upcoming = _upcoming(connection, caller)
        held = _held(connection, caller, now) if caller.may("endpoints:read") else []
        told = {each.endpoint["id"] for each in held}
        overdue = _troubles(connection, caller, "overdue", only_overdue(runs, now))
        return Overview(
            not upcoming and not schedule_page(connection, schedules, None, 1).records,
            {}
            if prefix
            else activity.periods(connection, project_id, range(period - DAY, period + 1, PERIOD)),
            counts(connection, caller, parse(OwnerQuery, {})),
            held,
            schedule_page(connection, replace(schedules, statuses=["disabled_invalid"]), None, SHOWN).records,
            [
                *_troubles(connection, caller, "owed", replace(runs, states=OWING, owed=True)),
                *_troubles(connection, caller, "retrying", replace(runs, states=["retry_wait"])),
                *(each for each in overdue if each.latest.occurrence.endpoint_id not in told),
            ],
            upcoming,
        )

    return await caller.read(query)


async def read_backlogs(
    caller: Caller, found: Sequence[EndpointDocument], now: Instant
) -> list[HeldEndpoint]:
    """For endpoints that this caller has just read."""
    caller.require("endpoints:read")
    ids = [each["id"] for each in found]
    return await caller.read(
        lambda connection: _with_backlogs(connection, caller, found, backlogs(connection, ids, now))
    )


def _troubles(
    connection: Connection, caller: Caller, group: Group, wanted: OccurrenceFilter
) -> list[Trouble]:
    latest: dict[str, str] = {}
    for occurrence in occurrence_page(connection, wanted, None, RUNS_READ).records:
        latest.setdefault(occurrence.schedule_id, occurrence.id)
    return [
        Trouble(group, run, count_occurrences(connection, replace(wanted, schedule_id=run.schedule.id)))
        for run in load_runs(connection, caller, list(latest.values())[:SHOWN])
    ]


def _upcoming(connection: Connection, caller: Caller) -> list[Run]:
    prefix, most = caller.key.key_prefix, 2 * UPCOMING  # some may be skipped on request
    own = ScheduleFilter(caller.project_id, ["active"], key_prefix=prefix)
    # A few schedules could lie anywhere among the project's planned runs.
    if prefix and len(few := schedule_page(connection, own, None, FEW + 1).records) <= FEW:
        ids = summaries.soonest_of(connection, [each.id for each in few], most)
    else:
        ids = summaries.soonest_due(connection, caller.project_id, prefix, most)
    found = load_runs(connection, caller, ids)
    return [run for run in found if not is_skipped(run.schedule, run.occurrence.planned_for)][:UPCOMING]


def _held(connection: Connection, caller: Caller, now: Instant) -> list[HeldEndpoint]:
    sizes = {} if caller.key.key_prefix else backlogged_endpoints(connection, now, caller.project_id)
    behind = {id: each for id, each in sizes.items() if now - (each.oldest or now) >= OVERDUE_AFTER}
    worst = sorted(behind, key=lambda id: -behind[id].size)[:SHOWN]
    found = [
        *summaries.halted_endpoints(connection, caller.project_id, SHOWN),
        *ENDPOINTS.by_ids(connection, worst),
    ]
    shown = {each.id: views.endpoint_view(each, caller, now) for each in found if each.alert_name is None}
    held = _with_backlogs(connection, caller, list(shown.values()), behind)
    return sorted(
        held, key=lambda each: (each.endpoint["status"] != "down", -(each.backlog or Backlog()).size)
    )


def _with_backlogs(
    connection: Connection, caller: Caller, found: Sequence[EndpointDocument], sizes: dict[str, Backlog]
) -> list[HeldEndpoint]:
    if caller.key.key_prefix:
        return [HeldEndpoint(each, None) for each in found]
    ids = summaries.longest_waiting(connection, [each["id"] for each in found if each["id"] in sizes])
    transaction = caller.database.rehearsal(connection, [caller.project_id])
    holds = {
        each["endpoint"]: each["heldBy"]
        for each in occurrence_views(transaction, OCCURRENCES.by_ids(connection, ids))
    }
    return [HeldEndpoint(each, sizes.get(each["id"], Backlog()), holds.get(each["id"])) for each in found]
