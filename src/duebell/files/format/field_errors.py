"""Puts pydantic's findings in the words of someone editing the file."""

from collections.abc import Iterator
from typing import get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from duebell.files.format.models import Manifest, nearest

Path = tuple[str | int, ...]

UNKNOWN_FIELD = "unknown field"
_MISSING = {
    "name": "the file has no name. Add one at the top, such as name: billing. It marks what the file owns.",
    "schedules": "the file has no schedules. Add a list of them, or schedules: [] for none.",
    "key": "this schedule has no key. Add one, such as key: nightly-report. It names the schedule.",
}
_EXPECTED = {
    "string_type": "text. If it begins with { or [, put it in quotes",
    "int_type": "a whole number",
    "int_parsing": "a whole number",
    "int_parsing_size": "a smaller number",
    "bool_type": "true or false",
    "bool_parsing": "true or false",
    "dict_type": "a mapping, with a 'name: value' on each line",
    "model_type": "a mapping, with a 'name: value' on each line",
    "list_type": "a list, with '- ' before each item",
}
_NO_DELAY = "delaySeconds cannot be used in a file, because every apply would move the time. Use at."


def explain(error: ValidationError) -> Iterator[tuple[Path, str]]:
    for fault in error.errors():
        path = tuple(step for step in fault["loc"] if step != "[key]")
        yield path, _detail(fault, path)


def _detail(fault: ErrorDetails, path: Path) -> str:
    field = _label(path)
    match fault["type"]:
        case "missing":
            return _MISSING.get(str(path[-1]), f"{field}: is required. Add it.")
        case "extra_forbidden":
            return _unknown_field(path)
        case "value_error":
            return f"{field}: {fault['ctx']['error']}"
        case _ if fault["input"] is None:
            return (
                f"{field}: has no value. Give it one, in quotes if it is null or begins with #, or remove it."
            )
        case "string_too_long" | "too_long":
            unit = "entries" if fault["type"] == "too_long" else "characters"
            return f"{field}: has more than {fault['ctx']['max_length']:,} {unit}. Shorten it."
        case "list_type" if path == ("schedules",):
            return f"{field}: must be a list, with '- key: ...' before each item."
        case kind if kind in _EXPECTED:
            return f"{field}: must be {_EXPECTED[kind]}."
        case _:
            return f"{field}: {fault['msg'].replace('Input should', 'must')}."


def _label(path: Path) -> str:
    """The line number says which schedule or endpoint is meant."""
    if len(path) == 2 and path[0] == "schedules":
        return "schedule"
    return ".".join(str(step)[:200] for step in path[2:] or path) or "the file"


def _unknown_field(path: Path) -> str:
    name = str(path[-1])
    if name == "delaySeconds":
        return _NO_DELAY
    model: type[BaseModel] = Manifest
    for step in (*path[:1], *path[2:-1]) if len(path) > 1 else ():
        model = _sections(model)[str(step)]
    known = _names(model)
    unknown = f"{UNKNOWN_FIELD} {name[:60]!r}."
    for section, inner in _sections(model).items():
        if name in _names(inner):
            return f"{unknown} It belongs under {section}."
    if suggestion := nearest(name, known):
        return f"{unknown} Did you mean {suggestion}?"
    return f"{unknown} The fields here are {', '.join(known)}."


def _names(model: type[BaseModel]) -> list[str]:
    return [field.alias or name for name, field in model.model_fields.items()]


def _sections(model: type[BaseModel]) -> dict[str, type[BaseModel]]:
    return {
        field.alias or name: inner
        for name, field in model.model_fields.items()
        for inner in get_args(field.annotation)
        if isinstance(inner, type) and issubclass(inner, BaseModel)
    }
