"""Read a body as JSON, or say where it goes wrong."""

import codecs
import json
from contextlib import suppress
from itertools import islice

import msgspec

from duebell.rules.refusals import Refusal, invalid
from duebell.service.requests.caller import decode_json
from duebell.service.requests.validation import pointer_to

_MOST_FIELDS = 50


def json_value(body: bytes) -> object:
    """The body is JSON whatever its Content-Type, since curl's default says otherwise."""
    body = body.removeprefix(codecs.BOM_UTF8)
    if not body or body.isspace():
        raise invalid("", "The body is empty. Send a JSON object.")
    try:
        return decode_json(body)
    except RecursionError:
        raise too_deep() from None
    except (ArithmeticError, msgspec.ValidationError):
        raise invalid(
            _field_with_huge_number(body),
            "A number has over 4,300 digits or too large an exponent. Quote it.",
        ) from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise _unreadable(body, str(error).removeprefix("JSON is malformed: ")) from None


def too_deep() -> Refusal:
    return invalid("", "The body nests too deeply. Keep data within 64 levels.")


def _unreadable(body: bytes, cause: str) -> Refusal:
    """The standard library's reader is slower, but tells lines and lets half an emoji through to be found."""
    try:
        value = json.loads(body.decode(), parse_int=str, parse_float=str, parse_constant=_refuse_constant)
    except UnicodeDecodeError:
        cause = "it is not UTF-8"
    except json.JSONDecodeError as error:
        cause = f"{error.msg.lower().removesuffix(' at')} at line {error.lineno}, column {error.colno}"
    except RecursionError:
        cause = "it nests too deeply"
    else:
        for name, member in islice(value.items(), _MOST_FIELDS) if isinstance(value, dict) else ():
            if _has_lone_surrogate([name, member]):
                return invalid(
                    pointer_to([name.encode(errors="replace").decode()]),
                    r"This holds a lone surrogate (\ud800 to \udfff), such as half an emoji. Remove it.",
                )
    return invalid("", f"The body is not valid JSON: {cause}. Send a JSON object in UTF-8.")


def _refuse_constant(name: str) -> None:
    raise invalid("", f"The body is not valid JSON, which has no {name}. Send null or a string instead.")


def _has_lone_surrogate(value: object) -> bool:
    with suppress(RecursionError):
        try:
            json.dumps(value, ensure_ascii=False).encode()
        except UnicodeEncodeError:
            return True
    return False


def _field_with_huge_number(body: bytes) -> str:
    with suppress(msgspec.MsgspecError, RecursionError, UnicodeDecodeError):
        for name, text in islice(
            msgspec.json.decode(body, type=dict[str, msgspec.Raw]).items(), _MOST_FIELDS
        ):
            try:
                decode_json(text)
            except (ArithmeticError, msgspec.ValidationError):
                return pointer_to([name])
    return ""
