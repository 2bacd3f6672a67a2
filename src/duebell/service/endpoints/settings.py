"""Put a request's settings on an endpoint."""

from collections.abc import Callable, Mapping

import msgspec
from pydantic.alias_generators import to_camel

from duebell.definition.http_fields import MOST_HEADERS
from duebell.definition.stored_json import read_texts
from duebell.rules.endpoints.endpoint import DEFAULT_MAX_CONCURRENCY, Endpoint
from duebell.rules.refusals import invalid
from duebell.service.endpoints.credentials import auth_text, certificate_text
from duebell.service.endpoints.inputs import EndpointFields
from duebell.service.requests.validation import pointer_to

# Each map, with the form in which its names are compared.
_MAPS: dict[str, Callable[[str], str]] = {
    "headers": str.lower,
    "secret_headers": str.lower,
    "secret_values": str,
}


def configure(endpoint: Endpoint, request: EndpointFields, merge: bool = False) -> None:
    values = {
        "name": request.name,
        "description": request.description,
        "max_concurrency": request.max_concurrency or DEFAULT_MAX_CONCURRENCY,
        "max_per_second": request.max_per_second,
        "circuit_breaker": request.circuit_breaker is not False,
    }
    for field in request.model_fields_set & values.keys():
        setattr(endpoint, field, values[field])
    for field in request.model_fields_set & _MAPS.keys():
        setattr(
            endpoint, field, _changed_map(field, getattr(endpoint, field), getattr(request, field), merge)
        )
    if "auth" in request.model_fields_set:
        endpoint.auth = auth_text(request.auth, endpoint.auth)
    if "client_certificate" in request.model_fields_set:
        endpoint.client_certificate = certificate_text(request.client_certificate)
    names = [
        name.lower() for text in (endpoint.headers, endpoint.secret_headers) for name in read_texts(text)
    ]
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise invalid("/headers", f"{repeated} is given twice in headers and secretHeaders. Keep one.")
    if endpoint.auth and "authorization" in names:
        raise invalid("/auth", "The token goes in the header Authorization, which is set too. Keep one.")


def _changed_map(field: str, stored: str, given: Mapping[str, str | None] | None, merge: bool) -> str:
    if given is None:
        return "{}"
    entries = {}
    if merge:
        compared = _MAPS[field]
        named = set(map(compared, given))
        entries = {name: text for name, text in read_texts(stored).items() if compared(name) not in named}
    for name, text in given.items():
        if text is not None:
            entries[name] = text
        elif not merge:
            fix = "Send a string. Null removes a name only in a patch with merge: true."
            raise invalid(pointer_to([to_camel(field), name]), fix)
    if len(entries) > MOST_HEADERS:
        raise invalid(f"/{to_camel(field)}", f"This has too many entries. Keep at most {MOST_HEADERS}.")
    return msgspec.json.encode(entries).decode()
