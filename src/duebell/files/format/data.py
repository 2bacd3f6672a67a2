"""A schedule's `data`: the one place where YAML's spelling decides a value's type."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from typing import Any

import msgspec

from duebell.definition.data import MAX_DATA_BYTES, MAX_DATA_DEPTH
from duebell.exact_numbers import as_written, exact_number
from duebell.files.format.yaml_tree import Node

# A `data` of null, which is a body when the data is sent alone. None stands for no data.
NULL_DATA = msgspec.Raw(b"null")
_encoder = msgspec.json.Encoder(decimal_format="number", enc_hook=as_written)
# As YAML spells them, and as Python writes them into JSON.
_NOT_FINITE = re.compile(r"[-+]?((?i:\.inf|\.nan)|Infinity|NaN)")
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]*)")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|(0|[1-9][0-9]*)(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_DISPUTED_NUMBER = re.compile(r"[-+]?(0[0-9]+(\.[0-9]*)?|0x[0-9a-fA-F]+|0o[0-7]+|0b[01]+|[0-9]+(_[0-9]+)+)")


def read_data(node: Node, complain: Callable[[int, str], None]) -> Any:
    """The JSON value under `node`. Spellings on which YAML's versions disagree are refused."""
    if isinstance(node.value, dict):
        return {key: read_data(child, complain) for key, child in node.value.items()}
    if isinstance(node.value, list):
        return [read_data(child, complain) for child in node.value]
    if node.is_null:
        return None
    try:
        return _unquoted_value(node.value) if node.unquoted else node.value
    except ValueError as error:
        complain(node.line, f"data: {error}")
        return None


def _unquoted_value(text: str) -> bool | int | float | Decimal | str:
    lowered = text.lower()
    if lowered in ("true", "false"):
        return lowered == "true"
    if lowered in ("yes", "no", "on", "off"):
        truth = "true" if lowered in ("yes", "on") else "false"
        raise ValueError(f'{text} could be text or a boolean. Write "{text}" or {truth}.')
    if _DISPUTED_NUMBER.fullmatch(text):
        raise ValueError(f'{text} could be text or a number. Write "{text}", or a plain decimal number.')
    if _INTEGER.fullmatch(text):
        try:
            return int(text)
        except ValueError:
            raise ValueError(f"a number of {len(text)} digits is too long. Put it in quotes.") from None
    if _FLOAT.fullmatch(text) and math.isfinite(float(text)):
        with suppress(ArithmeticError):  # an exponent beyond even Decimal's range
            return exact_number(text)
    if _FLOAT.fullmatch(text) or _NOT_FINITE.fullmatch(text):
        raise ValueError(f"JSON has no number {text}. Put it in quotes to send it as text.")
    return text


def compact_json(value: Any) -> str:
    return _encoder.encode(value).decode()


def check_data(value: Any) -> Any:
    level = [value]
    for _ in range(MAX_DATA_DEPTH):
        level = [
            child
            for parent in level
            if isinstance(parent, dict | list)
            for child in (parent.values() if isinstance(parent, dict) else parent)
        ]
    if any(isinstance(deepest, dict | list) for deepest in level):
        raise ValueError(f"is nested more than {MAX_DATA_DEPTH} levels deep. Flatten it.")
    if (size := len(compact_json(value).encode())) > MAX_DATA_BYTES:
        raise ValueError(
            f"is {size:,} bytes as JSON, over the limit of {MAX_DATA_BYTES:,}. Send a reference to it."
        )
    return value
