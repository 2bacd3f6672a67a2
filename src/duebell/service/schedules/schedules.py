"""Create, read, list, replace and control schedules."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, TypeVar

from pydantic import AfterValidator, Field
from sqlalchemy import Connection

from duebell.definition.models import NO_NUL, any_case
from duebell.definition.text import is_name
from duebell.rules.schedules.schedule import Kind, Schedule, Status
from duebell.service.answers import views
from duebell.service.answers.documents import (
    CancelAnswer,
    CreateAnswer,
    Page,
    PutAnswer,
    ScheduleAnswer,
    ScheduleDocument,
)
from duebell.service.answers.occurrences import schedule_answer
from duebell.service.endpoints.lookup import filter_id
from duebell.service.requests.caller import Caller, not_found
from duebell.service.requests.paging import COMMAS, ListQuery
from duebell.service.requests.validation import read_instant
from duebell.service.schedules.changes import ScheduleChanges
from duebell.service.schedules.inputs import (
    IncludeQuery,
    PauseInput,
    ScheduleInput,
    SchedulePatch,
    SkipInput,
    TriggerInput,
    WriteQuery,
)
from duebell.store.listings.schedules import ScheduleFilter, schedule_page
from duebell.store.queries import agendas
from duebell.store.transaction import Transaction

T = TypeVar("T")

FOR_REAL = WriteQuery.model_validate({})
_NO_END = PauseInput.model_validate({})
_NEXT_TIME = SkipInput.model_validate({})
_AS_IT_IS = TriggerInput.model_validate({})


def _label_pair(text: str) -> str:
    name, separator, value = text.partition("=" if "=" in text else ":")
    if not separator:
        raise ValueError("Write the label as name=value.")
    return f"{name.strip()}={value.strip()}" if f" {separator} " in text else f"{name}={value}"


def _one_ref(text: str) -> str:
    if "," in text:
        raise ValueError("Give one key, name or id. Ask once for each.")
    return text


LabelPair = Annotated[str, Field(max_length=400), NO_NUL, AfterValidator(_label_pair)]
FilterText = Annotated[str, Field(max_length=200), NO_NUL]
RefFilter = Annotated[FilterText, AfterValidator(_one_ref)]


class ScheduleQuery(IncludeQuery, ListQuery):
    status: Annotated[list[Annotated[Status, any_case(Status)]], COMMAS] = Field(default_factory=list)
    kind: Annotated[list[Annotated[Kind, any_case(Kind)]], COMMAS] = Field(default_factory=list)
    endpoint: RefFilter | None = None
    label: list[LabelPair] = Field(
        default_factory=list, max_length=16, description="`name=value`; all must match."
    )
    key_prefix: FilterText | None = Field(None, description="Orders the list by key instead of newest first.")


async def create(caller: Caller, request: ScheduleInput, query: WriteQuery = FOR_REAL) -> CreateAnswer:
    return await define(caller, lambda changes: changes.create(request), request.key or "", query)


async def put(
    caller: Caller,
    ref: str,
    request: ScheduleInput,
    if_match: str | None = None,
    query: WriteQuery = FOR_REAL,
) -> PutAnswer:
    return await define(caller, lambda changes: changes.put(ref, request, if_match), ref, query)


async def patch(
    caller: Caller,
    ref: str,
    request: SchedulePatch,
    if_match: str | None = None,
    query: WriteQuery = FOR_REAL,
) -> PutAnswer:
    return await define(caller, lambda changes: changes.patch(ref, request, if_match), ref, query)


async def define(caller: Caller, action: Callable[[ScheduleChanges], T], ref: str, query: WriteQuery) -> T:
    caller.require("schedules:write")

    def apply(transaction: Transaction) -> T:
        return action(ScheduleChanges(transaction, caller, dry_run=query.dry_run, upcoming=query.upcoming))

    if query.dry_run:
        return await caller.rehearse(apply)
    return await caller.write_schedules(apply, [ref] if is_name(ref) else [])


async def pause(
    caller: Caller, ref: str, if_match: str | None = None, request: PauseInput = _NO_END
) -> ScheduleAnswer:
    until = read_instant(request.until, "until")
    return await change(caller, ref, lambda changes: changes.pause(ref, if_match, until))


async def resume(caller: Caller, ref: str, if_match: str | None = None) -> ScheduleAnswer:
    return await change(caller, ref, lambda changes: changes.resume(ref, if_match))


async def cancel(caller: Caller, ref: str, if_match: str | None = None) -> CancelAnswer:
    return await change(caller, ref, lambda changes: changes.cancel(ref, if_match))


async def skip(
    caller: Caller, ref: str, if_match: str | None = None, request: SkipInput = _NEXT_TIME
) -> ScheduleAnswer:
    planned_for = read_instant(request.planned_for, "plannedFor")
    return await change(caller, ref, lambda changes: changes.skip(ref, if_match, planned_for))


async def unskip(
    caller: Caller, ref: str, if_match: str | None = None, request: SkipInput = _NEXT_TIME
) -> ScheduleAnswer:
    planned_for = read_instant(request.planned_for, "plannedFor")
    return await change(caller, ref, lambda changes: changes.unskip(ref, if_match, planned_for))


async def trigger(
    caller: Caller, ref: str, if_match: str | None = None, request: TriggerInput = _AS_IT_IS
) -> ScheduleAnswer:
    planned_for, data = read_instant(request.planned_for, "plannedFor"), request.data_text()
    return await change(caller, ref, lambda changes: changes.trigger(ref, if_match, planned_for, data))


async def change(caller: Caller, ref: str, action: Callable[[ScheduleChanges], T]) -> T:
    return await define(caller, action, ref, FOR_REAL)


async def read(caller: Caller, ref: str) -> ScheduleAnswer:
    caller.require("schedules:read")

    def query(transaction: Transaction) -> ScheduleAnswer:
        schedule = require_schedule(transaction.connection, caller, ref)
        return schedule_answer(
            transaction, agendas.with_occurrences(transaction.connection, [schedule], latest=True)[0]
        )

    return await caller.look(query)


async def list_schedules(caller: Caller, request: ScheduleQuery) -> Page[ScheduleDocument]:
    caller.require("schedules:read")
    key_prefix = caller.narrowed(request.key_prefix)
    after = request.after() if key_prefix else request.after("sch_[0-9a-z]+")

    def query(connection: Connection) -> Page[ScheduleDocument]:
        endpoint_id = filter_id(connection, caller, request.endpoint)
        wanted = ScheduleFilter(
            caller.project_id, request.status, request.kind, endpoint_id, request.label, key_prefix
        )
        found, stopped_at = schedule_page(connection, wanted, after, request.limit + 1)
        loaded = agendas.with_occurrences(connection, found)
        view = partial(views.schedule_view, with_definition="definition" in request.include)
        return request.page(loaded, view, lambda agenda: wanted.position(agenda.schedule), stopped_at)

    return await caller.read(query)


def find(connection: Connection, caller: Caller, ref: str) -> Schedule | None:
    found = agendas.schedules_by_refs(connection, caller.project_id, [ref] if is_name(ref) else [])
    return next((each for each in found if caller.sees(each.key)), None)


def require_schedule(connection: Connection, caller: Caller, ref: str) -> Schedule:
    schedule = find(connection, caller, ref)
    if schedule is None:
        raise not_found("schedule")
    return schedule
