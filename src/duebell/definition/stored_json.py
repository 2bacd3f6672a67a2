"""Read JSON that the database holds as text. Damaged text reads as empty, so that its owner can be mended."""

from typing import Any

import msgspec

_decode_texts = msgspec.json.Decoder(dict[str, str]).decode
_skim = msgspec.json.Decoder(msgspec.Raw).decode


def read_or(text: str, type: Any, otherwise: Any) -> Any:
    try:
        return msgspec.json.decode(text, type=type)
    except msgspec.DecodeError:
        return otherwise


def read_texts(text: str) -> dict[str, str]:
    """Names and values, such as labels or headers."""
    try:
        return _decode_texts(text)
    except msgspec.DecodeError:
        return {}


def is_json(text: str) -> bool:
    try:
        _skim(text)
    except msgspec.DecodeError:
        return False
    return True
