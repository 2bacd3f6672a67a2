"""Occurrences together with everything needed to say what became of them, and a schedule's timeline."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from duebell.definition.text import is_name
from duebell.rules.endpoints.masking import masked_attempt
from duebell.rules.events import EventType
from duebell.rules.occurrences.attempts import Attempt
from duebell.rules.occurrences.occurrence import Occurrence
from duebell.rules.schedules.schedule import Schedule
from duebell.service.answers import views
from duebell.service.answers.documents import EndpointDocument, EventDocument, OccurrenceDocument, Page
from duebell.service.answers.occurrences import occurrence_views
from duebell.service.history.history import visible_events
from duebell.service.requests.caller import Caller, not_found
from duebell.service.requests.paging import ListQuery
from duebell.service.schedules import schedules
from duebell.store.listings.events import event_page
from duebell.store.listings.occurrences import OccurrenceFilter, occurrence_page
from duebell.store.queries.installation import read_moment
from duebell.store.rows.records import ATTEMPTS, ENDPOINTS, EVENTS, OCCURRENCES, SCHEDULES
from duebell.timing.instants import Instant

MOST_READ = 1000  # for one page, among runs that edits have withdrawn
LATEST_REQUESTS = 10

_POSITION = r"-?[0-9]{1,15} occ_[0-9a-z]+"


class Run(NamedTuple):
    occurrence: Occurrence
    schedule: Schedule
    attempts: list[Attempt]  # those that have reported, in order
    endpoint: EndpointDocument | None  # None if it is deleted, or the key may not read endpoints
    view: OccurrenceDocument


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


async def read_timeline(caller: Caller, ref: str, request: ListQuery) -> Page[Run]:
    """Newest first. Pages are cut by planned time, and the first also has the latest replays and triggers."""
    caller.require("schedules:read")
    position = request.after(_POSITION)
    after = (int(position.split()[0]), position.split()[1]) if position else None

    def query(connection: Connection) -> Page[Run]:
        schedule = schedules.require_schedule(connection, caller, ref)
        wanted = OccurrenceFilter(caller.project_id, schedule_id=schedule.id)
        for most in (2 * request.limit, MOST_READ):
            found = occurrence_page(connection, wanted, after, most).records
            told = _without_withdrawn(found)
            if len(told) > request.limit or len(found) < most:
                break
        stopped_at = _position(found[-1]) if len(found) == most else None
        page = request.page(told, lambda each: each, _position, stopped_at)
        shown = page["items"]
        if after is None and page["nextCursor"]:
            since = min((each.due_at for each in shown), default=0)
            shown += [each for each in _requested(connection, schedule) if each.due_at >= since]
        ids = dict.fromkeys(each.id for each in sorted(shown, key=_happened_at, reverse=True))
        return {"items": load_runs(connection, caller, list(ids)), "nextCursor": page["nextCursor"]}

    return await caller.read(query)


async def read_event(caller: Caller, id: str) -> EventDocument:
    caller.require("schedules:read")

    def query(connection: Connection) -> EventDocument:
        found = EVENTS.by_ids(connection, [id] if is_name(id) else [])
        own = [views.event_view(each) for each in found if each.project_id == caller.project_id]
        if not (visible := visible_events(connection, caller, own)):
            raise not_found("event")
        return visible[0]

    return await caller.read(query)


async def read_subject_names(caller: Caller, events: Sequence[EventDocument]) -> dict[str, str]:
    """By id, the schedules and endpoints that still exist, of events that this caller has just read."""

    def query(connection: Connection) -> dict[str, str]:
        owners = SCHEDULES.by_ids(connection, {each["schedule"] for each in events if each["schedule"]})
        ids = {id for each in events if (id := each["data"].get("endpoint"))}
        endpoints = ENDPOINTS.by_ids(connection, ids) if caller.may("endpoints:read") else []
        return {each.id: each.key or each.id for each in owners} | {
            each.id: each.name or each.id for each in endpoints
        }

    return await caller.read(query)


def _without_withdrawn(found: list[Occurrence]) -> list[Occurrence]:
    """One that was called off ahead of its time, or that an edit planned anew, says nothing of that time."""
    standing = {each.planned_for for each in found if each.reason != "replaced"}
    return [
        each
        for each in found
        if each.attempt_count
        or each.settled_at is None
        or (
            each.settled_at >= each.due_at
            and not (each.reason == "replaced" and each.planned_for in standing)
        )
    ]


def _requested(connection: Connection, schedule: Schedule) -> list[Occurrence]:
    """Their planned times may be old, so they are found through their events."""
    types: list[EventType] = ["occurrence.replayed", "schedule.triggered"]
    events = event_page(connection, schedule.project_id, types, schedule.id, None, LATEST_REQUESTS)
    return OCCURRENCES.by_ids(
        connection, [views.event_view(each)["data"].get("occurrence", "") for each in events]
    )


def _position(occurrence: Occurrence) -> str:
    return f"{occurrence.planned_for} {occurrence.id}"


def _happened_at(occurrence: Occurrence) -> tuple[Instant, str]:
    return occurrence.due_at, occurrence.id
