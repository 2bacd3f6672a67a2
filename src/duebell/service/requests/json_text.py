"""Read a request's JSON. A batch is read one operation at a time."""

import codecs
from typing import Any

import msgspec

from duebell.rules.refusals import Refusal, invalid
from duebell.service.requests.json_values import decode_json

MOST_OPERATIONS = 1000
_LARGEST_OPERATION = 1024 * 1024

# As an array, a struct passes over whatever follows its fields. A list would first hold millions of them.
_FirstOperations: Any = msgspec.defstruct(
    "FirstOperations",
    [(f"item{place}", msgspec.Raw, None) for place in range(MOST_OPERATIONS + 1)],
    array_like=True,
)


class _Batch(msgspec.Struct, forbid_unknown_fields=True):
    operations: _FirstOperations


class UnreadOperation:
    """Decoded, JSON can take thirty times its size, so only one operation of a batch is at any time."""

    def __init__(self, text: msgspec.Raw) -> None:
        self.text = text

    def read(self) -> object:
        if len(self.text) > _LARGEST_OPERATION:
            raise Refusal("too_large", "This operation is over 1 MiB. Send less in it.")
        return read_json(bytes(self.text))


def read_json(body: bytes) -> object:
    try:
        return decode_json(body.removeprefix(codecs.BOM_UTF8))
    except RecursionError:
        raise _too_deep() from None
    except (ArithmeticError, msgspec.ValidationError):
        raise invalid("", "A number has over 4,300 digits or too large an exponent. Quote it.") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise _malformed(error) from None


def read_batch(body: bytes) -> object:
    try:
        batch = msgspec.json.decode(body.removeprefix(codecs.BOM_UTF8), type=_Batch)
    except RecursionError:
        raise _too_deep() from None
    except msgspec.ValidationError:
        if len(body) <= _LARGEST_OPERATION:
            return read_json(body)  # its model will name the field that is wrong
        raise invalid("", 'Send {"operations": [...]}, with no other field.') from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise _malformed(error) from None
    texts = msgspec.structs.astuple(batch.operations)
    return {"operations": [UnreadOperation(text) for text in texts if text is not None]}


def canonical_json(value: object) -> bytes:
    """The same bytes however the request was spaced or ordered."""
    try:
        return _encode_sorted(value)
    except RecursionError:
        raise _too_deep() from None


def _read_if_valid(operation: UnreadOperation) -> object:
    try:
        return operation.read()
    except Refusal:
        return operation.text


_encode_sorted = msgspec.json.Encoder(decimal_format="number", order="sorted", enc_hook=_read_if_valid).encode


def _too_deep() -> Refusal:
    return invalid("", "The body nests too deeply. Keep data within 64 levels.")


def _malformed(error: Exception) -> Refusal:
    return invalid("", f"{error}. Send a whole JSON object in UTF-8, with no NaN and no half of an emoji.")
