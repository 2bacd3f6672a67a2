"""What became of each time: occurrences, their attempts, and events."""

from typing import Annotated

from pydantic import Field
from sqlalchemy import Connection

from duebell.definition.models import any_case
from duebell.definition.text import is_name
from duebell.rules.context import EventType
from duebell.rules.endpoints.masking import masked_attempt
from duebell.rules.occurrences.attempts import Attempt
from duebell.rules.occurrences.occurrence import Occurrence, State
from duebell.rules.schedules import controls
from duebell.service.answers import views
from duebell.service.answers.documents import (
    AttemptDocument,
    EventDocument,
    OccurrenceAnswer,
    OccurrenceDocument,
    Page,
)
from duebell.service.answers.occurrences import occurrence_view, occurrence_views
from duebell.service.endpoints.lookup import filter_id
from duebell.service.requests.caller import Caller, not_found, refuse_if_overtaken
from duebell.service.requests.paging import COMMAS, ListQuery, QueryInstant
from duebell.service.requests.validation import read_instant
from duebell.service.schedules import schedules
from duebell.service.schedules.changes import ScheduleChanges
from duebell.service.schedules.schedules import FilterText
from duebell.store.listings.events import event_page
from duebell.store.listings.occurrences import OccurrenceFilter, occurrence_page
from duebell.store.rows.records import ATTEMPTS, ENDPOINTS, OCCURRENCES
from duebell.store.transaction import Transaction

_POSITION = r"-?[0-9]{1,15} occ_[0-9a-z]+"


class OccurrenceQuery(ListQuery):
    schedule: FilterText | None = Field(None, description="A schedule's id or key.")
    endpoint: FilterText | None = None
    state: Annotated[list[Annotated[State, any_case(State)]], COMMAS] = Field(default_factory=list)
    earliest: QueryInstant | None = Field(
        None, alias="from", description="The earliest `plannedFor`, inclusive."
    )
    latest: QueryInstant | None = Field(None, alias="to", description="The latest `plannedFor`, inclusive.")


class EventQuery(ListQuery):
    schedule: FilterText | None = Field(None, description="A schedule's id or key.")
    type: Annotated[list[Annotated[EventType, any_case(EventType)]], COMMAS] = Field(default_factory=list)


async def list_occurrences(caller: Caller, request: OccurrenceQuery) -> Page[OccurrenceDocument]:
    caller.require("schedules:read")
    earliest, latest = read_instant(request.earliest, "from"), read_instant(request.latest, "to")
    position = request.after(_POSITION)
    after = (int(position.split()[0]), position.split()[1]) if position else None

    def query(connection: Connection) -> Page[OccurrenceDocument]:
        schedule = schedules.find(connection, caller, request.schedule) if request.schedule else None
        if request.schedule and schedule is None:
            return {"items": [], "nextCursor": None}
        wanted = OccurrenceFilter(
            caller.project_id,
            request.state,
            schedule.id if schedule else None,
            filter_id(connection, caller, request.endpoint),
            earliest,
            latest,
        )
        found, stopped_at = occurrence_page(connection, wanted, after, request.limit + 1)
        last = None if stopped_at is None else "{} {}".format(*stopped_at)
        page = request.page(found, lambda each: each, lambda each: f"{each.planned_for} {each.id}", last)
        return {"items": occurrence_views(connection, page["items"]), "nextCursor": page["nextCursor"]}

    return await caller.read(query)


async def read_occurrence(caller: Caller, id: str) -> OccurrenceAnswer:
    caller.require("schedules:read")
    view = await caller.read(lambda connection: occurrence_view(connection, _find(connection, caller, id)))
    return {"occurrence": view}


async def list_attempts(caller: Caller, id: str, request: ListQuery) -> Page[AttemptDocument]:
    caller.require("schedules:read")
    after = int(request.after("[0-9]{1,9}") or 0)

    def query(connection: Connection) -> list[Attempt]:
        occurrence = _find(connection, caller, id)
        endpoint = ENDPOINTS.by_id(connection, occurrence.endpoint_id)
        found = ATTEMPTS.by_ids(connection, [occurrence.id])
        return [masked_attempt(each, endpoint) for each in found if each.number > after]

    rest = sorted(await caller.read(query), key=lambda each: each.number)
    return request.page(rest, views.attempt_view, lambda each: str(each.number))


async def replay(caller: Caller, id: str) -> OccurrenceAnswer:
    caller.require("schedules:write")

    def change(transaction: Transaction) -> OccurrenceAnswer:
        refuse_if_overtaken(transaction)
        original = _find(transaction.connection, caller, id)
        return {
            "occurrence": occurrence_view(transaction.connection, replay_one(transaction, caller, original))
        }

    return await caller.write(change)


def replay_one(transaction: Transaction, caller: Caller, original: Occurrence) -> Occurrence:
    agenda = ScheduleChanges(transaction, caller).runnable(original.schedule_id)
    return controls.replay(agenda, transaction.attach(agenda, original), transaction.context)


async def list_events(caller: Caller, request: EventQuery) -> Page[EventDocument]:
    caller.require("schedules:read")
    after = request.after("evt_[0-9a-z]+")

    def query(connection: Connection) -> Page[EventDocument]:
        schedule = schedules.find(connection, caller, request.schedule) if request.schedule else None
        if request.schedule and schedule is None:
            return {"items": [], "nextCursor": None}
        schedule_id = schedule.id if schedule else None
        found = event_page(connection, caller.project_id, request.type, schedule_id, after, request.limit + 1)
        return request.page(found, views.event_view, lambda event: event.id)

    return await caller.read(query)


def _find(connection: Connection, caller: Caller, id: str) -> Occurrence:
    occurrence = OCCURRENCES.by_id(connection, id) if is_name(id) else None
    if occurrence is None or occurrence.project_id != caller.project_id:
        raise not_found("occurrence")
    return occurrence
