"""An endpoint whose stored settings cannot be read is paused, since its calls would go out wrong."""

import re

from duebell.definition.stored_json import read_or
from duebell.rules.context import Context
from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.refusals import Refusal

_URL = re.compile(r"https?://[!-~]+", re.IGNORECASE)
_SECRET = re.compile(r"whsec_([A-Za-z0-9+/]{4})+([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?")


def pause_if_damaged(endpoint: Endpoint, context: Context) -> bool:
    """Says whether it has just been paused."""
    if endpoint.paused or not (fields := _damaged_fields(endpoint)):
        return False
    endpoint.paused, endpoint.updated_at = True, context.now
    context.emit("endpoint.damaged", endpoint.project_id, None, endpoint=endpoint.id, fields=fields)
    return True


def refuse_if_damaged(endpoint: Endpoint) -> None:
    if fields := _damaged_fields(endpoint):
        fix = "Rotate it, with revokeOld," if fields[0] == "secret" else "Set that again,"
        raise Refusal("state_conflict", f"Its stored {fields[0]} cannot be read. {fix} and then resume it.")


def _damaged_fields(endpoint: Endpoint) -> list[str]:
    """By the API's names."""
    readable = {
        "url": endpoint.is_pull or endpoint.alert_name or _URL.fullmatch(endpoint.url),
        "headers": _holds(endpoint.headers, dict[str, str]),
        "secretHeaders": _holds(endpoint.secret_headers, dict[str, str]),
        "secretValues": _holds(endpoint.secret_values, dict[str, str]),
        "auth": _holds(endpoint.auth or "{}", dict[str, str]),
        "clientCertificate": _holds(endpoint.client_certificate or "{}", dict[str, str]),
        "secret": _SECRET.fullmatch(endpoint.secret) and _holds(endpoint.old_secrets, dict[str, int]),
    }
    return [name for name, is_readable in readable.items() if not is_readable]


def _holds(text: str, expected: type) -> bool:
    return text == "{}" or read_or(text, expected, None) is not None
