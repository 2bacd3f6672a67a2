"""Find an endpoint by its id or its name."""

from sqlalchemy import Connection

from duebell.definition.text import is_name
from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.refusals import Refusal
from duebell.service.requests.caller import Caller
from duebell.store.listings.endpoints import endpoint_by_ref
from duebell.store.transaction import Transaction


def find_endpoint(connection: Connection, caller: Caller, ref: str) -> Endpoint:
    found = endpoint_by_ref(connection, caller.project_id, ref) if is_name(ref) else None
    return _required(found if found and caller.key.endpoint_id in (None, found.id) else None)


def find_for_change(transaction: Transaction, caller: Caller, ref: str) -> Endpoint:
    id = ref if ref.startswith("ep_") else find_endpoint(transaction.connection, caller, ref).id
    found = transaction.endpoint(caller.project_id, id) if is_name(id) else None
    return _required(found if found and found.alert_name is None else None)


def filter_id(connection: Connection, caller: Caller, ref: str | None) -> str | None:
    """The id to filter by. An unknown ref stays as it is, so a deleted endpoint's id finds its history."""
    found = endpoint_by_ref(connection, caller.project_id, ref) if ref and is_name(ref) else None
    return found.id if found else ref


def refuse_taken_name(connection: Connection, endpoint: Endpoint, name: str | None) -> None:
    namesake = endpoint_by_ref(connection, endpoint.project_id, name) if name else None
    if name and namesake and namesake.id != endpoint.id:
        raise name_is_taken(name)


def name_is_taken(name: str) -> Refusal:
    return Refusal("state_conflict", f"An endpoint named {name} exists. Choose another name.")


def _required(endpoint: Endpoint | None) -> Endpoint:
    if endpoint is None:
        raise Refusal(
            "not_found",
            "There is no such endpoint in this project. Check its name or id, and which key you use.",
        )
    return endpoint
