"""Fill defaults in, and leave them out again. Some depend on the kind of schedule, or on another setting."""

from collections.abc import Mapping
from typing import Any

from duebell.definition.field import Field
from duebell.definition.fields import SETTINGS
from duebell.definition.settings import Settings


def default_of(field: Field, one_shot: bool, values: Mapping[str, Any]) -> Any:
    """`values` has the other settings, by path."""
    when = field.default_when
    if when and values[when.path] == when.value:
        return when.default
    return field.one_shot_default if one_shot and field.one_shot_default is not None else field.default


def with_defaults(given: Mapping[str, Any], one_shot: bool) -> Settings:
    """`given` is by path."""
    values: dict[str, Any] = {}
    for field in SETTINGS.values():
        value = given.get(field.path)
        values[field.path] = default_of(field, one_shot, values) if value is None else value
    return Settings(**dict(zip(SETTINGS, values.values(), strict=True)))


def without_defaults(settings: Settings, one_shot: bool) -> list[tuple[Field, Any]]:
    values = {field.path: getattr(settings, attribute) for attribute, field in SETTINGS.items()}
    return [
        (field, values[field.path])
        for field in SETTINGS.values()
        if values[field.path] != default_of(field, one_shot, values)
    ]


ONE_SHOT_DEFAULTS = with_defaults({}, one_shot=True)
REPEATING_DEFAULTS = with_defaults({}, one_shot=False)
