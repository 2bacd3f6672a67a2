"""Read a request's key, headers, query and bytes, or refuse it."""

import hashlib
import re
from functools import cache
from itertools import islice
from typing import get_origin

from starlette.requests import Request

from duebell.api.operation import MEBIBYTE
from duebell.rules.refusals import Refusal, invalid
from duebell.service.requests.caller import Idempotency
from duebell.service.requests.json_text import canonical_json
from duebell.service.requests.validation import Input

_IDEMPOTENCY_KEY = re.compile(r"[ -~]{1,255}")


def bearer_token(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        raise Refusal("unauthenticated", "Send a key in the header Authorization: Bearer KEY.")
    return token.strip()


async def read_body(request: Request, limit: int) -> bytes:
    """Starlette's own limit answers in plain text, where clients expect a problem document."""
    body, declared = bytearray(), int(request.headers.get("content-length", 0))
    if declared <= limit:
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                break
    if max(declared, len(body)) > limit:
        raise Refusal("too_large", f"The body is over {limit // MEBIBYTE} MiB. Send less in each request.")
    return bytes(body)


def idempotency(request: Request, value: object) -> Idempotency | None:
    """A repeat is the same request however its JSON is spaced or ordered."""
    key = request.headers.get("idempotency-key")
    if key is None:
        return None
    if not _IDEMPOTENCY_KEY.fullmatch(key):
        raise invalid("", "The Idempotency-Key must be 1 to 255 printable ASCII characters.")
    version = request.query_params.getlist("version")  # the one parameter that changes what is written
    text = canonical_json([request.method, request.scope["path"], value, *version])
    return Idempotency(key, hashlib.sha256(text).hexdigest())


def if_match(request: Request) -> str | None:
    # Ignored, it would let a request that means "create only" overwrite a schedule.
    if "if-none-match" in request.headers:
        raise invalid(
            "", "Writes do not take If-None-Match. To create only, POST /v1/schedules with the key."
        )
    return request.headers.get("if-match")


def query_value(request: Request, model: type[Input]) -> dict[str, object]:
    """A known parameter that is left empty counts as absent, but for `dryRun`, which would then be real."""
    takes_list = _parameters(model)
    value: dict[str, object] = {}
    for name in islice(request.query_params, len(takes_list) + 1):  # any more are sure to be refused
        given = [text.strip() for text in request.query_params.getlist(name) if text.strip()]
        if takes_list.get(name, True):
            value[name] = given
        elif len(given) > 1:
            raise invalid(f"/{name}", "This is given more than once. Keep one.")
        elif given:
            value[name] = given[0]
        elif name == "dryRun":
            raise invalid("/dryRun", "This has no value. Send true or false.")
    return value


@cache
def _parameters(model: type[Input]) -> dict[str | None, bool]:
    """Whether each takes a list."""
    return {field.alias: get_origin(field.annotation) is list for field in model.model_fields.values()}
