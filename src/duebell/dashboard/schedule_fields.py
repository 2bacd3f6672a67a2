"""The schedule form's fields, and how a stored schedule is shown in them."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec

from duebell.dashboard import forms
from duebell.dashboard.clock import duration
from duebell.dashboard.forms import Reader
from duebell.definition import fields as definition
from duebell.definition.field import Field as DefinitionField
from duebell.definition.reading import Body, kind_of
from duebell.files.format.durations import parse_duration
from duebell.service.answers.documents import ScheduleDocument
from duebell.service.requests.json_values import decode_json, encode_json
from duebell.timing.instants import SECOND


class Field(NamedTuple):
    label: str
    read: Reader
    show: Callable[[Any], str]
    hint: str
    choices: tuple[str, ...]
    default: str  # in words


def _form_field(field: DefinitionField) -> Field:
    read, show = _SPELLINGS.get(field.type, (str, str))
    if field.least < 0:
        read = forms.signed_number
    if field.type in ("seconds", "count") and field.most:
        read = _within(field.least, field.most, read, show)
    choices = ("yes", "no") if field.type == "switch" else field.choices
    usual = show(field.default) if field.default or field.type == "switch" else "None"
    if other := _other_default(field, show):
        hint = f"{field.help} By default {usual if field.default else 'none'}, or {other}."
        return Field(field.label, read, show, hint, choices, "Default")
    return Field(field.label, read, show, field.help, choices, usual)


def _other_default(field: DefinitionField, show: Callable[[Any], str]) -> str | None:
    if field.path == "delivery.completion":
        return "callback for a pull endpoint"
    if when := field.default_when:
        return f"{show(when.default)} with {when.value}"
    return None if field.one_shot_default is None else f"{show(field.one_shot_default)} for a one-shot"


def _within(least: int, most: int, read: Reader, show: Callable[[Any], str]) -> Reader:
    """The API's own complaint would give a bare number of seconds."""

    def read_within(text: str) -> int:
        number: int = read(text)
        if not least <= number <= most:
            raise ValueError(f"Use from {show(least)} to {show(most)}.")
        return number

    return read_within


def _seconds_text(seconds: int) -> str:
    return duration(seconds * SECOND).replace(",", "") if seconds else "0 s"


def _instant_text(text: str) -> str:
    return text.replace(".000Z", "Z")


def _quoted_if_needed(text: str) -> str:
    """So that a line end or an outer space survives the trip through a text box."""
    is_plain = text.isprintable() and text == text.strip() == _unquoted(text)
    return text if is_plain else msgspec.json.encode(text).decode()


def _unquoted(text: str) -> str:
    try:
        return msgspec.json.decode(text, type=str)
    except msgspec.DecodeError:
        return text


def _labels_text(labels: dict[str, str]) -> str:
    return forms.pairs_text(
        {_quoted_if_needed(name): _quoted_if_needed(value) for name, value in labels.items()}, "="
    )


def read_labels(text: str) -> dict[str, str]:
    return {_unquoted(name): _unquoted(value) for name, value in forms.pairs("=")(text).items()}


# How each type of field is read from a form, and shown in one.
_SPELLINGS: dict[str, tuple[Reader, Callable[[Any], str]]] = {
    "seconds": (parse_duration, _seconds_text),
    "count": (forms.whole_number, str),
    "switch": (lambda text: text == "yes", lambda value: "yes" if value else "no"),
    "time": (str, _instant_text),
    "instant": (str, _instant_text),
    "labels": (read_labels, _labels_text),
    "json": (forms.json_value, lambda data: forms.json_text(encode_json(data))),
}
KINDS = {"cron": "Cron", "everySeconds": "Interval", "at": "At a time", "delaySeconds": "After a delay"}
FIELDS = {path: _form_field(field) for path, field in definition.FIELDS.items() if path != "paused"}
# Valid values for the fields that cannot be empty.
STAND_INS = {
    "cron": "@daily",
    "everySeconds": "1d",
    "at": "2999-01-01T00:00Z",
    "delaySeconds": "1d",
    "timeZone": "UTC",
    "endpoint": "any",
    "url": "https://example.com/",
}
_BOUNDS = ("startsAt", "endsAt", "maxOccurrences")
# The form draws these from their descriptions alone.
CRON_SETTINGS = [field.path for field in definition.SETTINGS.values() if field.only_with == ("cron",)]
SETTINGS = [
    field.path for field in definition.SETTINGS.values() if field.path not in (*_BOUNDS, *CRON_SETTINGS)
]
# A name with no capital, such as `at` or `data`, is an ordinary word too.
_LABELS = {
    field.name: KINDS.get(path, field.label)
    for path, field in definition.FIELDS.items()
    if not field.name.islower()
}
_API_NAME = re.compile(rf"\b({'|'.join(_LABELS)})\b")


def in_form_words(advice: str) -> str:
    """Advice names the API's fields, which the form knows by their labels."""
    return _API_NAME.sub(lambda name: f"“{_LABELS[name[0]]}”", advice)


def changed_settings(body: Body) -> dict[str, tuple[str, str]]:
    """By path, the label and text of each setting that a definition names."""
    values = {field.path: field.value_in(body) for field in definition.SETTINGS.values()}
    return {
        path: (FIELDS[path].label, FIELDS[path].show(value))
        for path, value in values.items()
        if value is not None
    }


def definition_of(schedule: ScheduleDocument) -> Body:
    body: Body = decode_json(encode_json(schedule["definition"]))
    return body


def shown_values(body: Body, viewer_zone: str) -> dict[str, str]:
    """The viewer's zone is offered to a timing that has none, should it be changed to one that has."""
    values = {}
    for path, field in FIELDS.items():
        value = definition.FIELDS[path].value_in(body)
        values[path] = "" if value is None and path not in body else field.show(value)
    kind = kind_of(body)
    implied_zone = "UTC" if kind in ("cron", "at") else viewer_zone
    return values | {"kind": kind or "cron", "timeZone": values["timeZone"] or implied_zone}


def stored_values(schedule: ScheduleDocument, viewer_zone: str) -> dict[str, str]:
    values = shown_values(definition_of(schedule), viewer_zone)
    return values | {"key": schedule["key"] or "", "status": schedule["status"]}
