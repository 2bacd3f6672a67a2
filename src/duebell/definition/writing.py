"""From a definition back to the API's fields."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import msgspec

from duebell.definition.defaults import without_defaults
from duebell.definition.field import Field
from duebell.definition.fields import SETTINGS
from duebell.definition.reading import Body, Definition
from duebell.definition.settings import Settings
from duebell.definition.stored_json import read_texts
from duebell.timing.instants import format_instant, format_local
from duebell.timing.recurrence import At, Cron, Every, LocalAt, Recurrence


def shortest_body(definition: Definition) -> Body:
    """The least that a request must say to make this definition. `data` is its JSON text, a msgspec.Raw."""
    timing = timing_body(definition.recurrence)
    details = (definition.settings, definition.description, definition.labels, definition.data)
    return timing | {"endpoint": definition.endpoint_id} | details_body(*details, one_shot="at" in timing)


def details_body(
    settings: Settings, description: str | None, labels: str, data: str | None, one_shot: bool
) -> Body:
    body: Body = {}
    if description is not None:
        body["description"] = description
    if labels != "{}":
        body["labels"] = read_texts(labels)
    body |= _changed_settings(settings, one_shot)
    if data is not None:
        body["data"] = msgspec.Raw(data)
    return body


def all_settings(settings: Settings) -> Body:
    return _nested((field, getattr(settings, attribute)) for attribute, field in SETTINGS.items())


@lru_cache(maxsize=1024)
def _changed_settings(settings: Settings, one_shot: bool) -> Body:
    """Its sections are shared between bodies, so they are never to be changed."""
    return _nested(without_defaults(settings, one_shot))


def _nested(values: Iterable[tuple[Field, Any]]) -> Body:
    body: Body = {}
    for field, value in values:
        field.set_in(body, format_instant(value) if field.type == "instant" and value is not None else value)
    return body


def timing_body(recurrence: Recurrence) -> Body:
    match recurrence:
        case Cron(expression, "UTC"):
            return {"cron": expression}
        case Cron(expression, zone):
            return {"cron": expression, "timeZone": zone}
        case Every(seconds):
            return {"everySeconds": seconds}
        case LocalAt(local, zone):
            return {"at": format_local(local), "timeZone": zone}
        case At(at):
            return {"at": format_instant(at)}
