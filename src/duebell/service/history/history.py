"""What became of each time: occurrences, their attempts, and events."""

from dataclasses import replace
from typing import Annotated

from pydantic import ConfigDict, Field
from sqlalchemy import Connection

from duebell.definition.models import any_case
from duebell.definition.text import is_name
from duebell.rules.endpoints.masking import masked_attempt
from duebell.rules.events import EventType
from duebell.rules.occurrences.attempts import Attempt
from duebell.rules.occurrences.holds import OVERDUE_AFTER
from duebell.rules.occurrences.occurrence import UNSTARTED, Occurrence, State
from duebell.rules.refusals import Refusal
from duebell.rules.schedules import controls
from duebell.rules.schedules.schedule import Status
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
from duebell.service.requests.validation import Input, read_instant
from duebell.service.schedules import schedules
from duebell.service.schedules.changes import ScheduleChanges
from duebell.service.schedules.schedules import FilterText, LabelPair, RefFilter
from duebell.store.listings.events import event_page
from duebell.store.listings.occurrences import OccurrenceFilter, occurrence_page
from duebell.store.rows.records import ATTEMPTS, ENDPOINTS, OCCURRENCES, SCHEDULES
from duebell.store.transaction import Transaction
from duebell.timing.instants import Instant

_POSITION = r"-?[0-9]{1,15} occ_[0-9a-z]+"


class OwnerQuery(Input):
    model_config = ConfigDict(strict=False)

    schedule: RefFilter | None = Field(None, description="A schedule's id or key.")
    endpoint: RefFilter | None = None
    label: list[LabelPair] = Field(
        default_factory=list, max_length=16, description="Of the schedule, as `name=value`; all must match."
    )
    schedule_status: Annotated[list[Annotated[Status, any_case(Status)]], COMMAS] = Field(
        default_factory=list
    )
    key_prefix: FilterText | None = None

    def wanted(self, connection: Connection, caller: Caller) -> OccurrenceFilter | None:
        """None if it names a schedule that does not exist."""
        schedule = schedules.find(connection, caller, self.schedule) if self.schedule else None
        if self.schedule and schedule is None:
            return None
        return OccurrenceFilter(
            caller.project_id,
            schedule_id=schedule.id if schedule else None,
            endpoint_id=filter_id(connection, caller, self.endpoint),
            labels=self.label,
            statuses=self.schedule_status,
            key_prefix=caller.narrowed(self.key_prefix),
        )


class OccurrenceQuery(OwnerQuery, ListQuery):
    state: Annotated[list[Annotated[State, any_case(State)]], COMMAS] = Field(default_factory=list)
    owed: bool | None = None
    overdue: bool = Field(
        False, description="Only those that have waited five seconds for their first attempt."
    )
    earliest: QueryInstant | None = Field(
        None, alias="from", description="The earliest `plannedFor`, inclusive."
    )
    latest: QueryInstant | None = Field(None, alias="to", description="The latest `plannedFor`, inclusive.")
    settled_since: QueryInstant | None = Field(
        None, description="Settled at or after this; if unsettled, due."
    )


class EventQuery(ListQuery):
    schedule: RefFilter | None = Field(None, description="A schedule's id or key.")
    type: Annotated[list[Annotated[EventType, any_case(EventType)]], COMMAS] = Field(default_factory=list)


class ReplayInput(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"ifOwed": False}]})

    if_owed: bool = Field(
        False, description="Refuse unless it is owed, so that a repeat cannot run it twice."
    )


_IN_ANY_CASE = ReplayInput.model_validate({})


def only_overdue(wanted: OccurrenceFilter, now: Instant) -> OccurrenceFilter:
    states = [each for each in wanted.states or UNSTARTED if each in UNSTARTED] or ["planned"]
    due_by = now - OVERDUE_AFTER if set(states) <= set(wanted.states or UNSTARTED) else -1
    return replace(wanted, states=states, due_by=due_by)


async def list_occurrences(caller: Caller, request: OccurrenceQuery) -> Page[OccurrenceDocument]:
    caller.require("schedules:read")
    earliest, latest = read_instant(request.earliest, "from"), read_instant(request.latest, "to")
    settled_since = read_instant(request.settled_since, "settledSince")
    position = request.after(_POSITION)
    after = (int(position.split()[0]), position.split()[1]) if position else None

    def query(transaction: Transaction) -> Page[OccurrenceDocument]:
        wanted = request.wanted(transaction.connection, caller)
        if wanted is None:
            return {"items": [], "nextCursor": None}
        wanted = replace(
            wanted,
            states=request.state,
            earliest=earliest,
            latest=latest,
            owed=request.owed,
            settled_since=settled_since,
        )
        if request.overdue:
            wanted = only_overdue(wanted, transaction.context.now)
        found, stopped_at = occurrence_page(transaction.connection, wanted, after, request.limit + 1)
        last = None if stopped_at is None else "{} {}".format(*stopped_at)
        page = request.page(found, lambda each: each, lambda each: f"{each.planned_for} {each.id}", last)
        return {"items": occurrence_views(transaction, page["items"]), "nextCursor": page["nextCursor"]}

    return await caller.look(query)


async def read_occurrence(caller: Caller, id: str) -> OccurrenceAnswer:
    caller.require("schedules:read")
    view = await caller.look(lambda each: occurrence_view(each, _find(each.connection, caller, id)))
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


async def replay(caller: Caller, id: str, request: ReplayInput = _IN_ANY_CASE) -> OccurrenceAnswer:
    caller.require("schedules:write")

    def change(transaction: Transaction) -> OccurrenceAnswer:
        refuse_if_overtaken(transaction)
        original = _find(transaction.connection, caller, id)
        if request.if_owed and original.owed_at is None:
            raise Refusal(
                "state_conflict",
                "This is not owed: its time has been replayed or dismissed, or it did not fail.",
            )
        return {"occurrence": occurrence_view(transaction, replay_one(transaction, caller, original))}

    return await caller.write(change)


async def dismiss(caller: Caller, id: str) -> OccurrenceAnswer:
    caller.require("schedules:write")

    def change(transaction: Transaction) -> OccurrenceAnswer:
        dismissed = dismiss_one(transaction, caller, _find(transaction.connection, caller, id))
        return {"occurrence": occurrence_view(transaction, dismissed)}

    return await caller.write(change)


def dismiss_one(transaction: Transaction, caller: Caller, found: Occurrence) -> Occurrence:
    agenda = transaction.find(caller.project_id, found.schedule_id)
    if agenda is None:
        raise not_found("occurrence")
    controls.dismiss(occurrence := transaction.attach(agenda, found), transaction.context)
    return occurrence


def replay_one(transaction: Transaction, caller: Caller, original: Occurrence) -> Occurrence:
    agenda = ScheduleChanges(transaction, caller).runnable(original.schedule_id)
    return controls.replay(agenda, transaction.attach(agenda, original), transaction.context)


async def list_events(caller: Caller, request: EventQuery) -> Page[EventDocument]:
    caller.require("schedules:read")
    after = request.after("evt_[0-9a-z]+")

    def query(connection: Connection) -> Page[EventDocument]:
        schedule = schedules.find(connection, caller, request.schedule) if request.schedule else None
        schedule_id = schedule.id if schedule else request.schedule  # a deleted one's id finds its deletion
        found = event_page(connection, caller.project_id, request.type, schedule_id, after, request.limit + 1)
        page = request.page(found, views.event_view, lambda event: event.id)
        return {"items": visible_events(connection, caller, page["items"]), "nextCursor": page["nextCursor"]}

    return await caller.read(query)


def visible_events(
    connection: Connection, caller: Caller, events: list[EventDocument]
) -> list[EventDocument]:
    """Not those of a schedule that is being erased. A key with a prefix sees only its own schedules'."""
    owners = SCHEDULES.by_ids(connection, {each["schedule"] for each in events if each["schedule"]})
    keys: dict[str | None, str | None] = {None: None} | {each.id: each.key for each in owners}
    return [
        each
        for each in events
        if (each["type"] == "schedule.deleted" and caller.sees(each["data"].get("key")))
        or (each["schedule"] in keys and caller.sees(keys[each["schedule"]]))
    ]


def _find(connection: Connection, caller: Caller, id: str) -> Occurrence:
    occurrence = OCCURRENCES.by_id(connection, id) if is_name(id) else None
    if occurrence is None or schedules.find(connection, caller, occurrence.schedule_id) is None:
        raise not_found("occurrence")
    return occurrence
