"""Put, read, test and delete a project's alert destinations."""

import asyncio
from time import monotonic

import msgspec
from msgspec.structs import astuple
from typing_extensions import TypedDict

from duebell.definition.stored_json import read_or
from duebell.definition.text import NAME_RULE, is_name
from duebell.rules.alert_destinations import DEFAULT_DESTINATION, Destination, Format
from duebell.rules.alert_notices import notice
from duebell.rules.alerts import AlertGroup
from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.endpoints.urls import origin
from duebell.rules.events import Hidden, changes_between
from duebell.rules.occurrences.attempts import Outcome
from duebell.rules.refusals import Refusal, invalid
from duebell.rules.schedules import controls
from duebell.rules.schedules.schedule import LIVE_STATUSES
from duebell.service.alerts.inputs import DefaultInput, DestinationInput
from duebell.service.answers.documents import Timestamp
from duebell.service.endpoints.endpoints import new_endpoint
from duebell.service.endpoints.lookup import find_for_change
from duebell.service.requests.caller import Caller
from duebell.store.listings.schedules import ScheduleFilter, schedule_page
from duebell.store.queries.alerts import destinations_of, find_destination
from duebell.store.rows.records import ALERT_GROUPS, DESTINATIONS
from duebell.store.transaction import Transaction
from duebell.timing.instants import format_instant

MOST_DESTINATIONS = 20
TEST_SECONDS = 10  # that the answer waits for the test's outcome
_SLACK_PATH = "WEBHOOK"


class DeliveryDocument(TypedDict):
    at: Timestamp
    outcome: Outcome
    detail: str | None
    occurrence: str


class DestinationDocument(TypedDict):
    """`url` is only the origin of a Slack webhook."""

    name: str
    format: Format
    endpoint: str | None
    url: str | None
    to: list[str]
    label: list[str]
    lastDelivery: DeliveryDocument | None
    createdAt: Timestamp
    updatedAt: Timestamp


class DestinationAnswer(TypedDict):
    alert: DestinationDocument


class DestinationsAnswer(TypedDict):
    alerts: list[DestinationDocument]


class DefaultAnswer(TypedDict):
    endpoint: str | None


async def put(caller: Caller, name: str, request: DestinationInput) -> DestinationAnswer:
    _require_writer(caller)
    if not is_name(name):
        raise invalid("/name", f"This is not a valid name. {NAME_RULE}")
    return await caller.write(lambda transaction: {"alert": _put(transaction, caller, name, request)})


async def read(caller: Caller, name: str) -> DestinationAnswer:
    caller.require("endpoints:read")
    return {"alert": await caller.look(lambda each: _view(each, _require(each, caller, name)))}


async def list_destinations(caller: Caller) -> DestinationsAnswer:
    caller.require("endpoints:read")

    def query(transaction: Transaction) -> DestinationsAnswer:
        found = destinations_of(transaction.connection, [caller.project_id])
        return {"alerts": [_view(transaction, each) for each in found]}

    return await caller.look(query)


async def delete(caller: Caller, name: str) -> DestinationAnswer:
    _require_writer(caller)
    return await caller.write(lambda each: {"alert": _delete(each, _require(each, caller, name))})


async def test(caller: Caller, name: str) -> DestinationAnswer:
    """If no worker has sent it within the wait, `lastDelivery` is still the one before."""
    _require_writer(caller)

    def send(transaction: Transaction) -> dict[str, str | None]:
        destination, now = _require(transaction, caller, name), transaction.context.now
        group = AlertGroup(caller.project_id, name, "test", 1, first_at=now, last_at=now)
        transaction.add(agenda := notice(group, destination, {}, transaction.context))
        return {"notice": agenda.schedule.last_occurrence_id}

    sent, give_up_at = (await caller.write(send))["notice"], monotonic() + TEST_SECONDS
    while True:
        view = await caller.look(lambda each: _view(each, _require(each, caller, name)))
        if ((last := view["lastDelivery"]) and last["occurrence"] == sent) or monotonic() > give_up_at:
            return {"alert": view}
        await asyncio.sleep(0.05)


async def read_default(caller: Caller) -> DefaultAnswer:
    caller.require("endpoints:read")
    found = await caller.look(lambda transaction: _find(transaction, caller, DEFAULT_DESTINATION))
    return {"endpoint": found.endpoint_id if found and found.format == "json" else None}


async def set_default(caller: Caller, request: DefaultInput) -> DefaultAnswer:
    _require_writer(caller)

    def change(transaction: Transaction) -> DefaultAnswer:
        if request.endpoint is not None:
            given = DestinationInput.model_validate({"endpoint": request.endpoint or " "})
            return {"endpoint": _put(transaction, caller, DEFAULT_DESTINATION, given)["endpoint"]}
        if found := _find(transaction, caller, DEFAULT_DESTINATION):
            _delete(transaction, found)
        return {"endpoint": None}

    return await caller.write(change)


def _require_writer(caller: Caller) -> None:
    caller.require("endpoints:write")
    caller.require_whole_project()  # alerts name any schedule


def _put(
    transaction: Transaction, caller: Caller, name: str, request: DestinationInput
) -> DestinationDocument:
    connection, context = transaction.connection, transaction.context
    stored = _find(transaction, caller, name)
    if stored is None and len(destinations_of(connection, [caller.project_id])) >= MOST_DESTINATIONS:
        raise Refusal(
            "quota_exceeded", f"A project may have {MOST_DESTINATIONS} alert destinations. Delete one."
        )
    before = _fields(transaction, stored) if stored else {}
    kept = stored if stored and stored.format == request.format else None
    endpoint = _endpoint_for(transaction, caller, name, request, kept)
    labels = msgspec.json.encode(sorted(set(request.label))).decode()
    put = Destination(caller.project_id, name, request.format, endpoint.id, labels, context.now, context.now)
    changes = changes_between(before, _fields(transaction, put))
    if stored and not changes:
        return _view(transaction, stored)
    if stored:
        put.created_at = stored.created_at
        if all(each.pointer == "/label" for each in changes):  # so how it fared still holds
            put = msgspec.structs.replace(stored, labels=labels, updated_at=context.now)
        if kept is None:
            _remove_own_endpoint(transaction, stored)
        DESTINATIONS.save(connection, astuple(stored), put)
    else:
        DESTINATIONS.insert(connection, [put])
    context.record(
        "alert.updated" if stored else "alert.created", caller.project_id, None, changes, alert=name
    )
    return _view(transaction, put)


def _endpoint_for(
    transaction: Transaction, caller: Caller, name: str, request: DestinationInput, kept: Destination | None
) -> Endpoint:
    """`kept` is the stored destination if it has the same format. Its notices then follow a new address."""
    if request.endpoint:
        named = find_for_change(transaction, caller, request.endpoint)
        if named.is_pull:
            raise invalid(
                "/endpoint", "Alerts must not wait for a worker. Choose an endpoint that has a URL."
            )
        return named
    endpoint = transaction.endpoint(caller.project_id, kept.endpoint_id) if kept else None
    if endpoint is None:
        if not (request.url or request.to):
            raise invalid("/url", "This is required. Add the webhook's URL.")
        endpoint = new_endpoint(caller.project_id, "", transaction.context)
        endpoint.alert_name, endpoint.circuit_breaker, endpoint.max_concurrency = name, False, 2
        transaction.add_endpoint(endpoint)
    if request.url or request.to:
        endpoint.paused = False  # it was paused if it was damaged, and nothing else can resume it
    if request.to:
        endpoint.url = f"mailto:{','.join(request.to)}"
    elif request.url:
        path = request.url[len(origin(request.url)) :].removeprefix("/")
        endpoint.url = f"{origin(request.url)}/${{{_SLACK_PATH}}}"
        endpoint.secret_values = msgspec.json.encode({_SLACK_PATH: path}).decode()
    return endpoint


def _delete(transaction: Transaction, stored: Destination) -> DestinationDocument:
    connection, view = transaction.connection, _view(transaction, stored)
    changes = changes_between(_fields(transaction, stored), {})
    groups = ALERT_GROUPS.by_ids(connection, [stored.project_id])
    ALERT_GROUPS.delete(connection, [each for each in groups if each.destination == stored.name])
    DESTINATIONS.delete(connection, [stored])
    _remove_own_endpoint(transaction, stored)
    transaction.context.record("alert.deleted", stored.project_id, None, changes, alert=stored.name)
    return view


def _remove_own_endpoint(transaction: Transaction, stored: Destination) -> None:
    """With the notices that wait for it. Alerts are sent at growing gaps, so those are few."""
    endpoint = transaction.endpoint(stored.project_id, stored.endpoint_id)
    if endpoint is None or endpoint.alert_name is None:
        return
    waiting = ScheduleFilter(stored.project_id, LIVE_STATUSES, endpoint_id=endpoint.id)
    transaction.load_agendas(
        each.id for each in schedule_page(transaction.connection, waiting, None, 1000).records
    )
    for agenda in transaction.agendas.values():
        controls.cancel(agenda, transaction.context)
    transaction.remove_endpoint(endpoint)


def _find(transaction: Transaction, caller: Caller, name: str) -> Destination | None:
    return find_destination(transaction.connection, caller.project_id, name)


def _require(transaction: Transaction, caller: Caller, name: str) -> Destination:
    found = _find(transaction, caller, name)
    if found is None:
        raise Refusal(
            "not_found", "There is no such alert destination. GET /v1/alert-destinations lists them."
        )
    return found


def _fields(transaction: Transaction, destination: Destination) -> dict[str, object]:
    view = _view(transaction, destination)
    endpoint = transaction.endpoint(destination.project_id, destination.endpoint_id)
    url = Hidden((endpoint.url, endpoint.secret_values)) if endpoint and view["url"] else None
    return {
        "format": view["format"],
        "endpoint": view["endpoint"],
        "url": url,
        "to": view["to"] or None,
        "label": view["label"] or None,
    }


def _view(transaction: Transaction, destination: Destination) -> DestinationDocument:
    endpoint = transaction.endpoint(destination.project_id, destination.endpoint_id)
    url, format = endpoint.url if endpoint else "", destination.format
    last: DeliveryDocument | None = None
    if destination.last_outcome:
        last = {
            "at": format_instant(destination.last_at or 0),
            "outcome": destination.last_outcome,
            "detail": destination.last_error,
            "occurrence": destination.last_occurrence_id or "",
        }
    return {
        "name": destination.name,
        "format": format,
        "endpoint": destination.endpoint_id if format == "json" else None,
        "url": origin(url) if format == "slack" else None,
        "to": url.removeprefix("mailto:").split(",") if format == "email" else [],
        "label": read_or(destination.labels, list[str], []),
        "lastDelivery": last,
        "createdAt": format_instant(destination.created_at),
        "updatedAt": format_instant(destination.updated_at),
    }
