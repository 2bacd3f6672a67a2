"""Between a schedule and the fields of its form."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from duebell.dashboard import forms
from duebell.dashboard.clock import duration
from duebell.dashboard.forms import Reader
from duebell.definition import fields as definition
from duebell.definition.field import Field as DefinitionField
from duebell.files.format.durations import parse_duration
from duebell.rules.refusals import invalid
from duebell.service.requests.caller import decode_json, encode_json
from duebell.service.schedules.summaries import ScheduleDetails
from duebell.timing.errors import TimingError
from duebell.timing.instants import SECOND, parse_date_time

Fields = dict[str, Any]  # a request, with nested names flattened as `retry.maxAttempts`


class Field(NamedTuple):
    label: str
    read: Reader
    show: Callable[[Any], str]
    hint: str
    choices: tuple[str, ...]
    default: str  # in words


def _form_field(field: DefinitionField) -> Field:
    read, show = _SPELLINGS.get(field.type, (str, str))
    varies = field.one_shot_default is not None or field.default_when is not None
    default = "Default" if varies else show(field.default) if field.default else "None"
    choices = ("yes", "no") if field.type == "switch" else field.choices
    return Field(field.label, read, show, field.explanation if varies else field.help, choices, default)


def _instant_text(text: str) -> str:
    return text.replace(".000Z", "Z")


# How each type of field is read from a form, and shown in one.
_SPELLINGS: dict[str, tuple[Reader, Callable[[Any], str]]] = {
    "seconds": (parse_duration, lambda seconds: duration(seconds * SECOND).replace(",", "")),
    "count": (forms.whole_number, str),
    "switch": (lambda text: text == "yes", lambda value: "yes" if value else "no"),
    "time": (str, _instant_text),
    "instant": (str, _instant_text),
    "labels": (forms.pairs("="), lambda labels: forms.pairs_text(labels, "=")),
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
    "url": "https://example.com/",
}
_BOUNDS = ("startsAt", "endsAt", "maxOccurrences")
# The form draws these from their descriptions alone.
SETTINGS = [field.path for field in definition.SETTINGS.values() if field.path not in _BOUNDS]
TIMING = (*KINDS, "timeZone", *_BOUNDS)
_WIRE_NAME = re.compile(r"\b(everySeconds|delaySeconds|timeZone|startsAt|endsAt|maxOccurrences)\b")


def in_form_words(advice: str) -> str:
    """Advice names the API's fields, which the form knows by their labels."""
    return _WIRE_NAME.sub(lambda name: f"“{KINDS.get(name[0]) or FIELDS[name[0]].label}”", advice)


def stored_fields(details: ScheduleDetails) -> Fields:
    schedule = details.schedule
    body = decode_json(encode_json(schedule["definition"]))
    implied = {"key": schedule["key"], "timeZone": schedule["recurrence"].get("timeZone")}
    fields = {path: field.value_in(body) for path, field in definition.FIELDS.items()} | implied
    return {path: value for path, value in fields.items() if value is not None or path in body}


def changed_settings(body: dict[str, Any]) -> dict[str, tuple[str, str]]:
    """By path, the label and text of each setting that a definition names."""
    values = {field.path: field.value_in(body) for field in definition.SETTINGS.values()}
    return {
        path: (FIELDS[path].label, FIELDS[path].show(value))
        for path, value in values.items()
        if value is not None
    }


def shown_values(stored: Fields, viewer_zone: str) -> dict[str, str]:
    values = {name: field.show(stored[name]) if name in stored else "" for name, field in FIELDS.items()}
    values["kind"] = next((kind for kind in KINDS if kind in stored), "cron")
    values["timeZone"] = values["timeZone"] or viewer_zone
    return values


def typed_request(typed: Mapping[str, str], stored: Fields, timing_only: bool = False) -> dict[str, Any]:
    """The stored request with the form's edits.

    A field that was not touched keeps its stored value, even one that a form cannot spell.
    """
    used = _used_fields(typed)
    shown = shown_values(stored, "")
    edited = [
        name
        for name in used
        if (name in TIMING or not timing_only) and not forms.is_untouched(typed.get(name, ""), shown[name])
    ]
    fields = {
        name: value
        for name, value in stored.items()
        if (name in used or name not in FIELDS) and name not in edited
    }
    read = forms.read_fields(typed, {name: FIELDS[name].read for name in edited})
    fields |= {name: value for name, value in read.items() if typed.get(name, "").strip()}
    required = [typed["kind"], *([] if timing_only or "url" not in used else ["url"])]
    if missing := [name for name in required if name not in fields]:
        raise invalid(f"/{missing[0]}", "This is required.")
    request: dict[str, Any] = {}
    for name, value in fields.items():
        section, _, leaf = name.rpartition(".")
        if name in TIMING or not timing_only:
            (request.setdefault(section, {}) if section else request)[leaf] = value
    return request


def differences(typed: Mapping[str, str], stored: Fields) -> dict[str, str]:
    """By label, the stored values that the form would overwrite."""
    shown = shown_values(stored, "")
    names = dict.fromkeys([*_used_fields(typed), shown["kind"]])
    return {
        FIELDS[name].label: shown[name]
        for name in names
        if not forms.is_untouched(typed.get(name, ""), shown[name])
    }


def _used_fields(typed: Mapping[str, str]) -> list[str]:
    """A form sends the fields of every kind, so that switching between kinds loses nothing."""
    kind = typed.get("kind", "")
    if kind not in KINDS:
        raise invalid("", "Choose a kind of timing.")
    unused = {*KINDS, "url" if typed.get("endpoint") else "endpoint"} - {kind}
    unused.update(path for path, field in definition.FIELDS.items() if kind not in field.only_with)
    if kind == "at" and not _is_local(typed.get("at", "")):
        unused.add("timeZone")
    return [name for name in FIELDS if name not in unused]


def _is_local(at: str) -> bool:
    with suppress(TimingError):  # reported when the request is checked
        return parse_date_time(at, "at")[1] is None
    return False
