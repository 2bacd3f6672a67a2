"""Occurrences together with everything needed to say what became of them, and a schedule's timeline."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from duebell.rules.endpoints.masking import masked_attempt
from duebell.rules.events import Event
from duebell.rules.occurrences.attempts import Attempt
from duebell.rules.occurrences.occurrence import Occurrence
from duebell.rules.schedules.schedule import Schedule
from duebell.service.answers import views
from duebell.service.answers.documents import EndpointDocument, EventDocument, OccurrenceDocument, Page
from duebell.service.answers.occurrences import occurrence_views
from duebell.service.requests.caller import Caller, not_found
from duebell.service.requests.paging import ListQuery
from duebell.service.schedules import schedules
from duebell.store.listings.events import event_page
from duebell.store.listings.occurrences import OccurrenceFilter, occurrence_page
from duebell.store.queries.installation import read_moment
from duebell.store.rows.records import ATTEMPTS, ENDPOINTS, OCCURRENCES, SCHEDULES
from duebell.timing.instants import LAST_INSTANT, Instant

# How far each of the two lists has been read.
_POSITION = r"-?[0-9]{1,15} occ_[0-9a-z]+ evt_[0-9a-z]+"
_BEGINNING = f"{LAST_INSTANT + 1} occ_z evt_z"


class Run(NamedTuple):
    occurrence: Occurrence
    schedule: Schedule
    attempts: list[Attempt]  # those that have reported, in order
    endpoint: EndpointDocument | None  # None if it is deleted, or the key may not read endpoints
    view: OccurrenceDocument


class Entry(NamedTuple):
    """One of `run` and `event`."""

    at: Instant
    run: Run | None = None
    event: EventDocument | None = None


async def read_runs(caller: Caller, ids: Sequence[str]) -> list[Run]:
    caller.require("schedules:read")
    return await caller.read(lambda connection: load_runs(connection, caller, ids))


def load_runs(connection: Connection, caller: Caller, ids: Sequence[str]) -> list[Run]:
    """In the order asked for, leaving out any that are gone."""
    found = [each for each in OCCURRENCES.by_ids(connection, ids) if each.project_id == caller.project_id]
    owners = {each.id: each for each in SCHEDULES.by_ids(connection, {each.schedule_id for each in found})}
    stored = {each.id: each for each in ENDPOINTS.by_ids(connection, {each.endpoint_id for each in found})}
    endpoints = {}
    if stored and caller.may("endpoints:read"):
        now = read_moment(connection).now
        endpoints = {id: views.endpoint_view(each, caller, now) for id, each in stored.items()}
    attempts: defaultdict[str, list[Attempt]] = defaultdict(list)
    tried = {each.id: stored.get(each.endpoint_id) for each in found if each.attempt_count}
    for attempt in sorted(ATTEMPTS.by_ids(connection, list(tried)), key=lambda each: each.number):
        attempts[attempt.occurrence_id].append(masked_attempt(attempt, tried[attempt.occurrence_id]))
    runs = {
        each.id: Run(each, owners[each.schedule_id], attempts[each.id], endpoints.get(each.endpoint_id), view)
        for each, view in zip(
            found,
            occurrence_views(caller.database.rehearsal(connection, [caller.project_id]), found),
            strict=True,
        )
        if each.schedule_id in owners and caller.sees(owners[each.schedule_id].key)
    }
    return [runs[id] for id in ids if id in runs]


async def read_timeline(caller: Caller, ref: str, request: ListQuery) -> Page[Entry]:
    """Occurrences and events, newest first. Pages are cut by planned time, which is what the index holds."""
    caller.require("schedules:read")
    planned_for, occurrence_id, event_id = (request.after(_POSITION) or _BEGINNING).split()

    def query(connection: Connection) -> Page[Entry]:
        schedule = schedules.find(connection, caller, ref)
        if schedule is None:
            raise not_found("schedule")
        wanted, limit = OccurrenceFilter(caller.project_id, schedule_id=schedule.id), request.limit + 1
        occurrences = occurrence_page(connection, wanted, (int(planned_for), occurrence_id), limit).records
        events = event_page(connection, caller.project_id, (), schedule.id, event_id, limit)
        merged: list[Occurrence | Event] = sorted([*occurrences, *events], key=_listed_at, reverse=True)
        shown = merged[: request.limit]
        occurrences = [each for each in shown if isinstance(each, Occurrence)]
        events = [each for each in shown if isinstance(each, Event)]

        last = (
            (occurrences[-1].planned_for, occurrences[-1].id) if occurrences else (planned_for, occurrence_id)
        )
        position = f"{last[0]} {last[1]} {events[-1].id if events else event_id}"
        runs = load_runs(connection, caller, [each.id for each in occurrences])
        entries = [Entry(each.created_at, event=views.event_view(each)) for each in events]
        entries += [Entry(_happened_at(run.occurrence), run=run) for run in runs]
        entries.sort(key=lambda entry: entry.at, reverse=True)
        return {"items": entries, "nextCursor": request.page(merged, str, lambda _: position)["nextCursor"]}

    return await caller.read(query)


def _listed_at(record: Occurrence | Event) -> Instant:
    return record.created_at if isinstance(record, Event) else record.planned_for


def _happened_at(occurrence: Occurrence) -> Instant:
    """A run that was called off ahead of its time belongs beside the pause or edit that did it."""
    return min(occurrence.due_at, occurrence.settled_at or occurrence.due_at)
