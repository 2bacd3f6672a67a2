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
    InFlightAnswer,
    Page,
    PutAnswer,
    ScheduleAnswer,
    ScheduleDocument,
)
from duebell.service.answers.occurrences import schedule_answer
from duebell.service.endpoints.lookup import filter_id
from duebell.service.requests.caller import Caller, not_found
from duebell.service.requests.paging import COMMAS, ListQuery
from duebell.service.schedules.changes import ScheduleChanges
from duebell.service.schedules.inputs import IncludeQuery, ScheduleInput, SchedulePatch, WriteQuery
from duebell.store.listings.schedules import ScheduleFilter, schedule_page
from duebell.store.queries import agendas
from duebell.store.transaction import Transaction

T = TypeVar("T")

_FOR_REAL = WriteQuery.model_validate({})


def _label_pair(text: str) -> str:
    name, separator, value = text.partition("=" if "=" in text else ":")
    if not separator:
        raise ValueError("Write the label as name=value.")
    return f"{name}={value}"


LabelPair = Annotated[str, Field(max_length=400), NO_NUL, AfterValidator(_label_pair)]
FilterText = Annotated[str, Field(max_length=200), NO_NUL]


class ScheduleQuery(IncludeQuery, ListQuery):
    status: Annotated[list[Annotated[Status, any_case(Status)]], COMMAS] = Field(default_factory=list)
    kind: Annotated[list[Annotated[Kind, any_case(Kind)]], COMMAS] = Field(default_factory=list)
    endpoint: FilterText | None = None
    label: list[LabelPair] = Field(
        default_factory=list, max_length=16, description="`name=value`; all must match."
    )
    key_prefix: FilterText | None = Field(None, description="Orders the list by key instead of newest first.")


async def create(caller: Caller, request: ScheduleInput, query: WriteQuery = _FOR_REAL) -> CreateAnswer:
    return await _define(caller, lambda changes: changes.create(request), request.key or "", query)


async def put(
    caller: Caller,
    ref: str,
    request: ScheduleInput,
    if_match: str | None = None,
    query: WriteQuery = _FOR_REAL,
) -> PutAnswer:
    return await _define(caller, lambda changes: changes.put(ref, request, if_match), ref, query)


async def patch(
    caller: Caller,
    ref: str,
    request: SchedulePatch,
    if_match: str | None = None,
    query: WriteQuery = _FOR_REAL,
) -> PutAnswer:
    return await _define(caller, lambda changes: changes.patch(ref, request, if_match), ref, query)


async def _define(caller: Caller, action: Callable[[ScheduleChanges], T], ref: str, query: WriteQuery) -> T:
    caller.require("schedules:write")

    def change(transaction: Transaction) -> T:
        return action(ScheduleChanges(transaction, caller, dry_run=query.dry_run, upcoming=query.upcoming))

    if query.dry_run:
        return await caller.rehearse(change)
    return await caller.write_schedules(change, [ref] if is_name(ref) else [])


async def pause(caller: Caller, ref: str, if_match: str | None = None) -> ScheduleAnswer:
    return await _change(caller, ScheduleChanges.pause, ref, if_match)


async def resume(caller: Caller, ref: str, if_match: str | None = None) -> ScheduleAnswer:
    return await _change(caller, ScheduleChanges.resume, ref, if_match)


async def cancel(caller: Caller, ref: str, if_match: str | None = None) -> CancelAnswer:
    return await _change(caller, ScheduleChanges.cancel, ref, if_match)


async def trigger(caller: Caller, ref: str, if_match: str | None = None) -> ScheduleAnswer:
    return await _change(caller, ScheduleChanges.trigger, ref, if_match)


async def delete(caller: Caller, ref: str, if_match: str | None = None) -> InFlightAnswer:
    return await _change(caller, ScheduleChanges.delete, ref, if_match)


async def _change(
    caller: Caller, action: Callable[[ScheduleChanges, str, str | None], T], ref: str, if_match: str | None
) -> T:
    caller.require("schedules:write")
    return await caller.write_schedules(
        lambda transaction: action(ScheduleChanges(transaction, caller), ref, if_match),
        [ref] if is_name(ref) else [],
    )


async def read(caller: Caller, ref: str) -> ScheduleAnswer:
    caller.require("schedules:read")

    def query(connection: Connection) -> ScheduleAnswer:
        schedule = find(connection, caller, ref)
        if schedule is None:
            raise not_found("schedule")
        return schedule_answer(connection, agendas.with_occurrences(connection, [schedule], latest=True)[0])

    return await caller.read(query)


async def list_schedules(caller: Caller, request: ScheduleQuery) -> Page[ScheduleDocument]:
    caller.require("schedules:read")
    after = request.after() if request.key_prefix else request.after("sch_[0-9a-z]+")

    def query(connection: Connection) -> Page[ScheduleDocument]:
        endpoint_id = filter_id(connection, caller, request.endpoint)
        wanted = ScheduleFilter(
            caller.project_id, request.status, request.kind, endpoint_id, request.label, request.key_prefix
        )
        found, stopped_at = schedule_page(connection, wanted, after, request.limit + 1)
        loaded = agendas.with_occurrences(connection, found)
        view = partial(views.schedule_view, with_definition="definition" in request.include)
        return request.page(loaded, view, lambda agenda: wanted.position(agenda.schedule), stopped_at)

    return await caller.read(query)


def find(connection: Connection, caller: Caller, ref: str) -> Schedule | None:
    return next(
        iter(agendas.schedules_by_refs(connection, caller.project_id, [ref] if is_name(ref) else [])), None
    )
