"""Create, read, change and delete endpoints."""

import base64
import secrets
from collections.abc import Callable
from copy import copy
from functools import partial
from typing import Annotated

from msgspec.structs import astuple
from pydantic import Field
from pydantic.alias_generators import to_camel
from sqlalchemy import Connection

from duebell.definition.models import NO_NUL
from duebell.rules.context import Context
from duebell.rules.endpoints import circuit
from duebell.rules.endpoints.damage import refuse_if_damaged
from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.endpoints.url_secrets import possible_secrets
from duebell.rules.endpoints.urls import normal_url
from duebell.rules.events import EventType
from duebell.rules.occurrences.occurrence import RUNNING
from duebell.rules.refusals import Refusal, invalid
from duebell.rules.schedules.schedule import LIVE_STATUSES
from duebell.service.answers import views
from duebell.service.answers.documents import (
    EndpointAnswer,
    EndpointDocument,
    NewEndpointAnswer,
    Page,
    SecretAnswer,
    UpdatedEndpointAnswer,
)
from duebell.service.endpoints.audit import record_endpoint
from duebell.service.endpoints.inputs import EndpointInput, EndpointPatch, RotationInput
from duebell.service.endpoints.lookup import find_endpoint, find_for_change, refuse_taken_name
from duebell.service.endpoints.secret_values import check_secret_values, names_without_value
from duebell.service.endpoints.settings import configure
from duebell.service.endpoints.warnings import url_warnings
from duebell.service.requests.caller import Caller
from duebell.service.requests.paging import ListQuery
from duebell.service.requests.quotas import count_new_endpoint
from duebell.store.listings.endpoints import endpoint_page
from duebell.store.listings.occurrences import OccurrenceFilter, occurrence_page
from duebell.store.listings.schedules import ScheduleFilter, schedule_page
from duebell.store.queries.alerts import destinations_of
from duebell.store.queries.installation import read_moment
from duebell.store.transaction import Transaction

_PLAIN_ROTATION = RotationInput.model_validate({})


class EndpointQuery(ListQuery):
    name: Annotated[str, Field(max_length=200), NO_NUL] | None = None
    url: Annotated[str, Field(max_length=2048), NO_NUL] | None = None


def new_endpoint(project_id: str, url: str, context: Context) -> Endpoint:
    id, now = context.new_id("ep"), context.now
    return Endpoint(id, project_id, url, normal_url(url), _new_secret(), now, now)


def configured_endpoint(project_id: str, request: EndpointInput, context: Context) -> Endpoint:
    if request.url is None and request.mode != "pull":
        raise invalid("/url", "This is required. Add it, or set the mode to pull.")
    endpoint = new_endpoint(project_id, request.url or "", context)
    endpoint.is_pull = request.mode == "pull"
    _check_mode(endpoint, request)
    endpoint.secret = request.secret or endpoint.secret
    configure(endpoint, request)
    check_secret_values(endpoint)
    return endpoint


def apply_patch(endpoint: Endpoint, request: EndpointPatch, context: Context) -> None:
    before = astuple(endpoint)
    _check_mode(endpoint, request)
    literal_names = names_without_value(endpoint)
    if request.url:
        endpoint.url, endpoint.normal_url = request.url, normal_url(request.url)
    configure(endpoint, request, bool(request.merge))
    check_secret_values(endpoint, literal_names)
    if not endpoint.circuit_breaker and not endpoint.is_pull:
        circuit.reset(endpoint)
    if astuple(endpoint) != before:
        endpoint.updated_at = context.now
        _probe_at_once(endpoint, context)


async def create(caller: Caller, request: EndpointInput) -> NewEndpointAnswer:
    caller.require("endpoints:write")

    def change(transaction: Transaction) -> NewEndpointAnswer:
        endpoint = configured_endpoint(caller.project_id, request, transaction.context)
        refuse_taken_name(transaction.connection, endpoint, request.name)
        count_new_endpoint(transaction, caller.project_id)
        transaction.add_endpoint(endpoint)
        record_endpoint("endpoint.created", None, endpoint, transaction.context)
        return {
            "endpoint": views.endpoint_view(endpoint, caller, transaction.context.now),
            "secret": endpoint.secret,
            "warnings": url_warnings(transaction, caller, endpoint),
        }

    return await caller.write(change)


async def read(caller: Caller, id: str) -> EndpointAnswer:
    caller.require("endpoints:read")

    def query(connection: Connection) -> EndpointAnswer:
        endpoint = find_endpoint(connection, caller, id)
        return {"endpoint": views.endpoint_view(endpoint, caller, read_moment(connection).now)}

    return await caller.read(query)


async def list_endpoints(caller: Caller, request: EndpointQuery) -> Page[EndpointDocument]:
    caller.require("endpoints:read")
    if request.url and possible_secrets(request.url):
        caller.require("endpoints:write")  # or a match would confirm a guess at a hidden URL

    def query(connection: Connection) -> Page[EndpointDocument]:
        found = endpoint_page(
            connection, caller.project_id, request.after(), request.limit + 1, request.url, request.name
        )
        view = partial(views.endpoint_view, caller=caller, now=read_moment(connection).now)
        return request.page(found, view, lambda endpoint: endpoint.id)

    return await caller.read(query)


async def update(caller: Caller, id: str, request: EndpointPatch) -> UpdatedEndpointAnswer:
    caller.require("endpoints:write")

    def change(transaction: Transaction) -> UpdatedEndpointAnswer:
        endpoint, now = find_for_change(transaction, caller, id), transaction.context.now
        before = copy(endpoint)
        apply_patch(endpoint, request, transaction.context)
        record_endpoint("endpoint.updated", before, endpoint, transaction.context)
        refuse_taken_name(transaction.connection, endpoint, request.name)
        return {
            "endpoint": views.endpoint_view(endpoint, caller, now),
            "warnings": url_warnings(transaction, caller, endpoint) if request.url else [],
        }

    return await caller.write(change)


async def pause(caller: Caller, id: str) -> EndpointAnswer:
    def apply(transaction: Transaction, endpoint: Endpoint) -> None:
        endpoint.paused = True

    return await _change(caller, id, apply, "endpoint.paused")


async def resume(caller: Caller, id: str) -> EndpointAnswer:
    def apply(transaction: Transaction, endpoint: Endpoint) -> None:
        refuse_if_damaged(endpoint)
        endpoint.paused = False
        _probe_at_once(endpoint, transaction.context)

    return await _change(caller, id, apply, "endpoint.resumed")


async def probe(caller: Caller, id: str) -> EndpointAnswer:
    def apply(transaction: Transaction, endpoint: Endpoint) -> None:
        if endpoint.paused:
            raise Refusal("state_conflict", "This endpoint is paused, so it was not probed. Resume it first.")
        _probe_at_once(endpoint, transaction.context)

    return await _change(caller, id, apply)


async def rotate_secret(caller: Caller, id: str, request: RotationInput = _PLAIN_ROTATION) -> SecretAnswer:
    caller.require("endpoints:write")

    def change(transaction: Transaction) -> SecretAnswer:
        endpoint = find_for_change(transaction, caller, id)
        before = copy(endpoint)
        endpoint.rotate_secret(
            request.secret or _new_secret(), bool(request.revoke_old), transaction.context.now
        )
        endpoint.updated_at = transaction.context.now
        record_endpoint("endpoint.secret_rotated", before, endpoint, transaction.context)
        return {
            "endpoint": views.endpoint_view(endpoint, caller, transaction.context.now),
            "secret": endpoint.secret,
        }

    return await caller.write(change)


async def delete(caller: Caller, id: str) -> EndpointAnswer:
    def apply(transaction: Transaction, endpoint: Endpoint) -> None:
        connection, project_id = transaction.connection, caller.project_id
        live = ScheduleFilter(project_id, LIVE_STATUSES, endpoint_id=endpoint.id)
        unsettled = OccurrenceFilter(project_id, ("due", *RUNNING), endpoint_id=endpoint.id)
        users = [each.key or each.id for each in schedule_page(connection, live, None, 1).records]
        users += [each.schedule_id for each in occurrence_page(connection, unsettled, None, 1).records]
        if users:
            named = f", {users[0]} among them" if caller.sees(users[0]) else ""
            raise Refusal(
                "state_conflict", f"Schedules still use this endpoint{named}. Cancel them or move them first."
            )
        if users := [
            each.name for each in destinations_of(connection, [project_id]) if each.endpoint_id == endpoint.id
        ]:
            raise Refusal(
                "state_conflict", f"Alerts go to this endpoint. Change the destination {users[0]} first."
            )
        transaction.remove_endpoint(endpoint)
        if project := transaction.projects.get(project_id):
            project.endpoints -= 1
        record_endpoint("endpoint.deleted", endpoint, None, transaction.context)

    return await _change(caller, id, apply)


async def _change(
    caller: Caller,
    id: str,
    apply: Callable[[Transaction, Endpoint], None],
    event: EventType = "endpoint.updated",
) -> EndpointAnswer:
    caller.require("endpoints:write")

    def change(transaction: Transaction) -> EndpointAnswer:
        endpoint = find_for_change(transaction, caller, id)
        before = copy(endpoint)
        apply(transaction, endpoint)
        record_endpoint(event, before, endpoint, transaction.context)
        if endpoint != before:
            endpoint.updated_at = transaction.context.now
        return {"endpoint": views.endpoint_view(endpoint, caller, transaction.context.now)}

    return await caller.write(change)


def _check_mode(endpoint: Endpoint, request: EndpointInput | EndpointPatch) -> None:
    if request.mode is not None and (request.mode == "pull") != endpoint.is_pull:
        raise invalid(
            "/mode", "An endpoint's mode cannot change. Make another, and move the schedules to it."
        )
    if not endpoint.is_pull:
        return
    if request.url:
        raise invalid("/url", "A pull endpoint is never called. Remove this.")
    for field in ("secret_headers", "secret_values", "auth", "client_certificate"):
        if getattr(request, field):
            raise invalid(
                f"/{to_camel(field)}", "A pull endpoint is never called. Keep secrets with its worker."
            )


def _probe_at_once(endpoint: Endpoint, context: Context) -> None:
    """Whoever has just changed a down endpoint has probably fixed it."""
    if endpoint.probe_at is not None:
        endpoint.probe_at = context.now


def _new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
