"""The fields that a newer server has and this release lacks. Editing or exporting must not drop them."""

from duebell.definition.fields import FIELDS
from duebell.definition.reading import Body
from duebell.definition.settings import SECTIONS


def with_unknown_fields(body: Body, definition: Body) -> Body:
    """`body`, and what this release does not know of a schedule's `definition`."""
    merged = dict(body)
    for name, value in definition.items():
        if name in SECTIONS:
            if unknown := {inner: each for inner, each in value.items() if f"{name}.{inner}" not in FIELDS}:
                merged[name] = body.get(name, {}) | unknown
        elif name not in FIELDS:
            merged[name] = value
    return merged
