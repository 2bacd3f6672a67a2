"""Read a request's key, headers, query and body, or refuse it."""

import codecs
import hashlib
import re
from typing import get_origin

import msgspec
from starlette.requests import Request

from duebell.api.operation import MEBIBYTE
from duebell.rules.refusals import Refusal, invalid
from duebell.service.caller import Idempotency, decode_json
from duebell.service.validation import Input

_IDEMPOTENCY_KEY = re.compile(r"[ -~]{1,255}")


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


def idempotency(request: Request, body: bytes) -> Idempotency | None:
    key = request.headers.get("idempotency-key")
    if key is None:
        return None
    if not _IDEMPOTENCY_KEY.fullmatch(key):
        raise invalid("", "The Idempotency-Key must be 1 to 255 printable ASCII characters.")
    line = f"{request.method} {request.scope['path']}\n".encode()
    return Idempotency(key, hashlib.sha256(line + body).hexdigest())


def json_value(body: bytes) -> object:
    """The body is JSON whatever its Content-Type, since curl's default says otherwise."""
    try:
        return decode_json(body.removeprefix(codecs.BOM_UTF8))
    except RecursionError:
        cause = "it nests too deeply"
    except ArithmeticError:
        cause = "a number is out of range"
    except UnicodeDecodeError:
        cause = "it is not UTF-8"
    except msgspec.MsgspecError as error:
        cause = str(error).removeprefix("JSON is malformed: ") if body.strip() else "it is empty"
    raise invalid("", f"The body is not valid JSON: {cause}. Send a JSON object in UTF-8.")


def query_value(request: Request, model: type[Input]) -> dict[str, object]:
    """A parameter left empty counts as absent."""
    lists = {field.alias for field in model.model_fields.values() if get_origin(field.annotation) is list}
    value: dict[str, object] = {}
    for name in request.query_params:
        given = [text.strip() for text in request.query_params.getlist(name) if text.strip()]
        if len(given) > 1 and name not in lists:
            raise invalid(f"/{name[:100]}", "This is given more than once. Keep one.")
        if given:
            value[name] = given if name in lists else given[0]
    return value
