"""A schedule's `data` as JSON text, within its limits."""

from typing import Any

import msgspec

from duebell.definition.field import DefinitionError

MAX_DATA_BYTES = 65_536
MAX_DATA_DEPTH = 64

_encode = msgspec.json.Encoder(decimal_format="number").encode


def data_text(data: Any) -> str:
    level = [data]
    for _ in range(MAX_DATA_DEPTH + 1):
        containers = [
            each.values() if type(each) is dict else each for each in level if type(each) in (dict, list)
        ]
        if not containers:
            break
        level = [member for container in containers for member in container]
    else:
        raise DefinitionError("data", f"This nests more than {MAX_DATA_DEPTH} levels deep. Flatten it.")
    text = _encode(data)
    if len(text) > MAX_DATA_BYTES:
        raise DefinitionError(
            "data",
            f"This is {len(text):,} bytes as JSON, and the limit is {MAX_DATA_BYTES:,}. "
            "Send an id, and let the receiver look up the rest.",
        )
    return text.decode()
