"""Apply a JSON merge patch (RFC 7396) to a definition's body."""

from typing import Any

from duebell.definition.field import KINDS
from duebell.definition.fields import FIELDS
from duebell.definition.reading import Body, kind_of
from duebell.timing.errors import TimingError
from duebell.timing.instants import parse_date_time


def patched(body: Body, patch: Body) -> Body:
    """Unlike the RFC's, `data` is replaced whole, and a new timing or URL displaces the old one."""
    kept = _merge(body, _removal_of_displaced(patch))
    merged: Body = _merge(kept, {name: value for name, value in patch.items() if name != "data"})
    return merged | {"data": patch["data"]} if "data" in patch else merged


def _removal_of_displaced(patch: Body) -> Body:
    paths = ["endpoint"] if patch.get("url") is not None else []
    if kind := kind_of(patch):
        paths += [*KINDS, *(path for path, field in FIELDS.items() if kind not in field.only_with)]
        if kind == "at" and has_offset(patch["at"]):
            paths.append("timeZone")
    removal: Body = {}
    for path in paths:
        FIELDS[path].set_in(removal, None)
    return removal


def _merge(target: Any, patch: Any) -> Any:
    if not isinstance(patch, dict):
        return patch
    merged = dict(target) if isinstance(target, dict) else {}
    for name, value in patch.items():
        if value is None:
            merged.pop(name, None)
        else:
            merged[name] = _merge(merged.get(name), value)
    return merged


def has_offset(at: str) -> bool:
    try:
        return parse_date_time(at, "at")[1] is not None
    except TimingError:  # reported when the result is read
        return False
