"""Create, read, change and delete endpoints."""

import base64
import secrets
from collections.abc import Callable
from typing import Annotated

import msgspec
from msgspec.structs import astuple
from pydantic import Field

from duebell.definition.models import NO_NUL
from duebell.definition.text import is_name
from duebell.rules.context import Context
from duebell.rules.endpoints import circuit
from duebell.rules.endpoints.endpoint import DEFAULT_MAX_CONCURRENCY, Endpoint
from duebell.rules.endpoints.urls import normal_url
from duebell.rules.occurrences.occurrence import RUNNING, UNSTARTED
from duebell.rules.refusals import Refusal, invalid
from duebell.rules.schedules.schedule import LIVE_STATUSES
from duebell.service.answers import views
from duebell.service.answers.documents import EndpointAnswer, EndpointDocument, Page, SecretAnswer
from duebell.service.endpoints.inputs import EndpointFields, EndpointInput, EndpointPatch
from duebell.service.endpoints.secret_values import check_secret_values, names_without_value
from duebell.service.requests.caller import Caller, not_found
from duebell.service.requests.paging import ListQuery
from duebell.store.queries.listings import (
    OccurrenceFilter,
    ScheduleFilter,
    endpoint_page,
    occurrence_page,
    schedule_page,
)
from duebell.store.rows.records import ENDPOINTS, PROJECTS
from duebell.store.transaction import Transaction


class EndpointQuery(ListQuery):
    name: Annotated[str, Field(max_length=200), NO_NUL] | None = None
    url: Annotated[str, Field(max_length=2048), NO_NUL] | None = None


def new_endpoint(project_id: str, url: str, context: Context) -> Endpoint:
    id, now = context.new_id("ep"), context.now
    return Endpoint(id, project_id, url, normal_url(url), _new_secret(), now, now)


async def create(caller: Caller, request: EndpointInput) -> SecretAnswer:
    caller.require("endpoints:write")

    def change(transaction: Transaction) -> SecretAnswer:
        endpoint = new_endpoint(caller.project_id, request.url, transaction.context)
        _configure(transaction, endpoint, request)
        check_secret_values(endpoint)
        transaction.add_endpoint(endpoint)
        return {"endpoint": views.endpoint_view(endpoint), "secret": endpoint.secret}

    return await caller.write(change)


async def read(caller: Caller, id: str) -> EndpointAnswer:
    caller.require("endpoints:read")
    endpoint = await caller.read(lambda connection: ENDPOINTS.by_id(connection, id)) if is_name(id) else None
    if endpoint is None or endpoint.project_id != caller.project_id:
        raise not_found("endpoint")
    return {"endpoint": views.endpoint_view(endpoint)}


async def list_endpoints(caller: Caller, request: EndpointQuery) -> Page[EndpointDocument]:
    caller.require("endpoints:read")
    found = await caller.read(
        lambda connection: endpoint_page(
            connection,
            caller.project_id,
            request.after(),
            request.limit + 1,
            url=request.url,
            name=request.name,
        )
    )
    return request.page(found, views.endpoint_view, lambda endpoint: endpoint.id)


async def update(caller: Caller, id: str, request: EndpointPatch) -> EndpointAnswer:
    def apply(transaction: Transaction, endpoint: Endpoint) -> None:
        before = astuple(endpoint)
        literal_names = names_without_value(endpoint)
        if request.url:
            endpoint.url, endpoint.normal_url = request.url, normal_url(request.url)
        _configure(transaction, endpoint, request)
        check_secret_values(endpoint, literal_names)
        if not endpoint.circuit_breaker:
            circuit.reset(endpoint)
        if astuple(endpoint) != before:
            _probe_at_once(endpoint, transaction.context)

    return await _change(caller, id, apply)


async def pause(caller: Caller, id: str) -> EndpointAnswer:
    def apply(transaction: Transaction, endpoint: Endpoint) -> None:
        endpoint.paused = True

    return await _change(caller, id, apply)


async def resume(caller: Caller, id: str) -> EndpointAnswer:
    def apply(transaction: Transaction, endpoint: Endpoint) -> None:
        endpoint.paused = False
        _probe_at_once(endpoint, transaction.context)

    return await _change(caller, id, apply)


async def rotate_secret(caller: Caller, id: str) -> SecretAnswer:
    caller.require("endpoints:write")

    def change(transaction: Transaction) -> SecretAnswer:
        endpoint = find_for_change(transaction, caller, id)
        endpoint.rotate_secret(_new_secret(), transaction.context.now)
        endpoint.updated_at = transaction.context.now
        return {"endpoint": views.endpoint_view(endpoint), "secret": endpoint.secret}

    return await caller.write(change)


async def delete(caller: Caller, id: str) -> EndpointAnswer:
    def apply(transaction: Transaction, endpoint: Endpoint) -> None:
        connection, project_id = transaction.connection, caller.project_id
        live = ScheduleFilter(project_id, LIVE_STATUSES, endpoint_id=id)
        unsettled = OccurrenceFilter(project_id, UNSTARTED + RUNNING, endpoint_id=id)
        users = [each.key or each.id for each in schedule_page(connection, live, None, 1)]
        users += [each.schedule_id for each in occurrence_page(connection, unsettled, None, 1)]
        if users:
            raise Refusal(
                "state_conflict",
                f"Schedules still use this endpoint, {users[0]} among them. Cancel them or move them first.",
            )
        if any(project.alert_endpoint_id == id for project in PROJECTS.by_ids(connection, [project_id])):
            raise Refusal(
                "state_conflict", "Alerts go to this endpoint. Change that with PUT /v1/alerts first."
            )
        ENDPOINTS.delete(connection, [endpoint])

    return await _change(caller, id, apply)


def find_for_change(transaction: Transaction, caller: Caller, id: str) -> Endpoint:
    endpoint = transaction.endpoint(caller.project_id, id) if is_name(id) else None
    if endpoint is None:
        raise not_found("endpoint")
    return endpoint


async def _change(caller: Caller, id: str, apply: Callable[[Transaction, Endpoint], None]) -> EndpointAnswer:
    caller.require("endpoints:write")

    def change(transaction: Transaction) -> EndpointAnswer:
        endpoint = find_for_change(transaction, caller, id)
        before = astuple(endpoint)
        apply(transaction, endpoint)
        if astuple(endpoint) != before:
            endpoint.updated_at = transaction.context.now
        return {"endpoint": views.endpoint_view(endpoint)}

    return await caller.write(change)


def _configure(transaction: Transaction, endpoint: Endpoint, request: EndpointFields) -> None:
    values = {
        "name": request.name,
        "description": request.description,
        "headers": msgspec.json.encode(request.headers or {}).decode(),
        "secret_headers": msgspec.json.encode(request.secret_headers or {}).decode(),
        "secret_values": msgspec.json.encode(request.secret_values or {}).decode(),
        "max_concurrency": request.max_concurrency or DEFAULT_MAX_CONCURRENCY,
        "max_per_second": request.max_per_second,
        "circuit_breaker": request.circuit_breaker is not False,
    }
    for field in request.model_fields_set & values.keys():
        setattr(endpoint, field, values[field])
    names = [
        name.lower()
        for text in (endpoint.headers, endpoint.secret_headers)
        for name in msgspec.json.decode(text)
    ]
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise invalid("/headers", f"{repeated} is given twice in headers and secretHeaders. Keep one.")
    if request.name:
        namesakes = endpoint_page(transaction.connection, endpoint.project_id, name=request.name)
        if any(each.id != endpoint.id for each in namesakes):
            raise Refusal("state_conflict", f"An endpoint named {request.name} exists. Choose another name.")


def _probe_at_once(endpoint: Endpoint, context: Context) -> None:
    """Whoever has just changed a down endpoint has probably fixed it."""
    if endpoint.probe_at is not None:
        endpoint.probe_at = context.now


def _new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
