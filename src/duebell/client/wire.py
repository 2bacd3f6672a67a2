"""Python values to the API's JSON, and back."""

import math
from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import cache
from typing import Any, TypeVar
from urllib.parse import quote

import msgspec

from duebell.client.definition import DURATIONS, SECTIONS
from duebell.client.errors import DuebellError, invalid
from duebell.exact_numbers import as_written, exact_number

T = TypeVar("T")

# Arguments whose own keys are names of fields. The keys of any other mapping are the user's.
NESTED = {*SECTIONS, "auth", "client_certificate", "holidays", "limits"}
_DURATIONS = {"bucket", *DURATIONS}
_encoder = msgspec.json.Encoder(decimal_format="number", enc_hook=as_written)


def fields(given: Mapping[str, Any]) -> dict[str, Any]:
    """Keyword arguments under the API's names. The API's own names pass through as they are."""
    return {_wire_name(name): _wire_value(name, value, given) for name, value in given.items()}


def present(**given: Any) -> dict[str, Any]:
    return fields({name: value for name, value in given.items() if value is not None})


def segment(ref: str) -> str:
    """An id or key as one step of a path. A slash or dots alone would lead to another route."""
    if "/" in ref or not ref.strip("."):
        raise invalid(f"{ref[:200]!r} is not an id or a key. Use letters, digits and . _ : @ -")
    return quote(ref, safe=":@", errors="replace")


def label_pairs(labels: Mapping[str, str] | None) -> list[str] | None:
    return [f"{name}={value}" for name, value in labels.items()] if labels else None


def one_or_more(given: Iterable[object] | None) -> list[object] | None:
    """Text is one value, not a list of letters."""
    if given is None:
        return None
    return [given] if isinstance(given, str | date) else list(given)


def period(since: object, until: object) -> dict[str, str]:
    """The API's `from` is a keyword in Python."""
    names = {"since": "from", "until": "to"}
    return {names[name]: value for name, value in present(since=since, until=until).items()}


def encode(value: object) -> bytes:
    try:
        text = _encoder.encode(value)
    except (TypeError, ValueError, RecursionError) as error:
        raise invalid(f"This cannot be sent as JSON: {error}.") from None
    # msgspec writes such a float as null, which would change the data without a word.
    if b"null" in text and _holds_non_finite(value):
        raise invalid("JSON has no NaN or infinity. Send None or text in its place.")
    return text


def decode(content: bytes, shape: type[T]) -> T:
    try:
        decoded: T = _decoder(shape).decode(content)  # type: ignore[arg-type]
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise DuebellError("bad_response", f"The answer is not Duebell's ({error}). Check the URL.") from None
    return decoded


@cache
def _decoder(shape: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(shape, float_hook=exact_number)


@cache
def _wire_name(name: str) -> str:
    first, *rest = (f"{name}_seconds" if name in _DURATIONS else name).split("_")
    return first + "".join(word.capitalize() for word in rest)


def _wire_value(name: str, value: Any, siblings: Mapping[str, Any]) -> Any:
    if name == "data":
        return value
    if isinstance(value, timedelta):
        return math.ceil(value.total_seconds())  # up, so that nothing runs early
    if isinstance(value, datetime):
        return _time_text(name, value, siblings)
    if isinstance(value, tzinfo):
        return str(value)
    if isinstance(value, Mapping):
        return fields(value) if name in NESTED else dict(value)
    return value


def _time_text(name: str, moment: datetime, siblings: Mapping[str, Any]) -> str:
    if moment.utcoffset() is not None:
        return moment.astimezone(UTC).isoformat()
    if name == "at" and siblings.get("time_zone"):
        return moment.isoformat()
    fix = "Give it a tzinfo, or add time_zone." if name == "at" else "Give it a tzinfo."
    raise invalid(f"{name}: a naive datetime could be any zone's time. {fix}")


def _holds_non_finite(value: object) -> bool:
    if isinstance(value, dict):
        return any(map(_holds_non_finite, value.values()))
    if isinstance(value, list | tuple):
        return any(map(_holds_non_finite, value))
    return isinstance(value, float) and not math.isfinite(value)
