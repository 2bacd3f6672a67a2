"""What to tell someone who has just saved where calls go."""

from duebell.rules.endpoints.endpoint import Endpoint
from duebell.service.answers.documents import WarningDocument
from duebell.service.requests.caller import Caller
from duebell.store.listings.endpoints import oldest_endpoints_at
from duebell.store.transaction import Transaction


def address_warnings(caller: Caller, endpoint: Endpoint) -> list[WarningDocument]:
    refusal = caller.guard.foreseen_refusal(endpoint.url)
    return [{"code": "destination_refused", "detail": f"Calls will fail: {refusal}"}] if refusal else []


def url_warnings(transaction: Transaction, caller: Caller, endpoint: Endpoint) -> list[WarningDocument]:
    if endpoint.is_pull:
        return []
    return address_warnings(caller, endpoint) + _same_url_warnings(transaction, endpoint)


def _same_url_warnings(transaction: Transaction, endpoint: Endpoint) -> list[WarningDocument]:
    found = oldest_endpoints_at(transaction.connection, endpoint.project_id, endpoint.url)
    other = next((each for each in found if each.id != endpoint.id), None)
    if other is None:
        return []
    detail = (
        f"The endpoint {other.name or other.id} has this URL too, with its own secret and limits. "
        "A schedule put by url keeps the endpoint that it has, or else takes the oldest."
    )
    return [{"code": "same_url", "detail": detail}]
