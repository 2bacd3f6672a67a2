"""The event of a change to an endpoint. Any reader of events sees it, so it has no path and no secret."""

from duebell.definition.stored_json import read_texts
from duebell.rules.context import Context
from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.endpoints.urls import origin
from duebell.rules.events import EventType, Hidden, changes_between


def record_endpoint(
    type: EventType, before: Endpoint | None, after: Endpoint | None, context: Context
) -> None:
    """Records nothing if nothing changed."""
    changes = changes_between(_fields(before) if before else {}, _fields(after) if after else {})
    if changes and (endpoint := after or before):
        context.record(type, endpoint.project_id, None, changes, endpoint=endpoint.id, name=endpoint.name)


def _fields(endpoint: Endpoint) -> dict[str, object]:
    def hidden(text: str) -> dict[str, Hidden]:
        return {name: Hidden(value) for name, value in read_texts(text).items()}

    return {
        "name": endpoint.name,
        "mode": "pull" if endpoint.is_pull else None,
        "url": Hidden(endpoint.url, origin(endpoint.url)) if endpoint.url else None,
        "description": endpoint.description,
        "owner": endpoint.owner,
        "headers": hidden(endpoint.headers),  # people put tokens here too
        "secretHeaders": hidden(endpoint.secret_headers),
        "secretValues": hidden(endpoint.secret_values),
        "secret": Hidden((endpoint.secret, endpoint.old_secrets)),
        "maxConcurrency": endpoint.max_concurrency,
        "auth": hidden(endpoint.auth or "{}"),
        "clientCertificate": endpoint.client_certificate and Hidden(endpoint.client_certificate),
        "maxPerSecond": endpoint.max_per_second,
        "circuitBreaker": bool(endpoint.circuit_breaker),
        "paused": bool(endpoint.paused),
    }
