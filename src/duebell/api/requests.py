"""Read a request's key, headers, query and bytes, or refuse it."""

import hashlib
import re
from functools import cache
from itertools import islice
from typing import get_origin

import msgspec
from starlette.requests import Request

from duebell.api.bodies import too_deep
from duebell.api.operation import MEBIBYTE
from duebell.rules.refusals import Refusal, invalid
from duebell.service.requests.caller import Idempotency
from duebell.service.requests.validation import Input

_IDEMPOTENCY_KEY = re.compile(r"[ -~]{1,255}")
_encode_sorted = msgspec.json.Encoder(decimal_format="number", order="sorted").encode


def bearer_token(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        raise Refusal("unauthenticated", "Send a key in the header Authorization: Bearer KEY.")
    return token.strip()


async def read_body(request: Request, limit: int) -> bytes:
    chunks, size = [], 0
    if int(request.headers.get("content-length", 0)) <= limit:
        async for chunk in request.stream():
            chunks.append(chunk)
            size += len(chunk)
            if size > limit:
                break
        else:
            return b"".join(chunks)
    raise Refusal("too_large", f"The body is over {limit // MEBIBYTE} MiB. Send less in each request.")


def idempotency(request: Request, value: object) -> Idempotency | None:
    """A repeat is the same request however its JSON is spaced or ordered."""
    key = request.headers.get("idempotency-key")
    if key is None:
        return None
    if not _IDEMPOTENCY_KEY.fullmatch(key):
        raise invalid("", "The Idempotency-Key must be 1 to 255 printable ASCII characters.")
    try:
        text = _encode_sorted([request.method, request.scope["path"], value])
    except RecursionError:
        raise too_deep() from None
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
