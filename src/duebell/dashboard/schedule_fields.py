"""Between a schedule and the fields of its form."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from duebell.dashboard import forms
from duebell.dashboard.clock import duration
from duebell.dashboard.forms import Reader
from duebell.definition.defaults import ONE_SHOT_DEFAULTS, REPEATING_DEFAULTS
from duebell.definition.settings import DEFAULT_STALENESS_SECONDS
from duebell.files.format.durations import parse_duration
from duebell.rules.refusals import invalid
from duebell.service.requests.caller import decode_json, encode_json
from duebell.service.schedules.summaries import ScheduleDetails
from duebell.timing.errors import TimingError
from duebell.timing.instants import SECOND, parse_date_time

Fields = dict[str, Any]  # a request, with nested names flattened as `retry.maxAttempts`


class Field(NamedTuple):
    label: str
    read: Reader = str
    show: Callable[[Any], str] = str


def _seconds(label: str) -> Field:
    return Field(label, parse_duration, lambda seconds: duration(seconds * SECOND).replace(",", ""))


def _instant(label: str) -> Field:
    return Field(label, show=lambda text: text.replace(".000Z", "Z"))


KINDS = {"cron": "Cron", "everySeconds": "Interval", "at": "At a time", "delaySeconds": "After a delay"}
FIELDS = {
    "cron": Field("Cron expression"),
    "everySeconds": _seconds("Every"),
    "at": _instant("Date and time"),
    "delaySeconds": _seconds("Delay"),
    "timeZone": Field("Time zone"),
    "startsAt": _instant("Starts at"),
    "endsAt": _instant("Ends at"),
    "maxOccurrences": Field("Most runs", forms.whole_number),
    "endpoint": Field("Endpoint"),
    "url": Field("URL"),
    "key": Field("Key"),
    "description": Field("Description"),
    "labels": Field("Labels", forms.pairs("="), lambda labels: forms.pairs_text(labels, "=")),
    "data": Field("Data", forms.json_value, lambda data: forms.json_text(encode_json(data))),
    "spreadSeconds": _seconds("Spread"),
    "lateness.policy": Field("When a run is late"),
    "retry.maxAttempts": Field("Most attempts", forms.whole_number),
    "delivery.maxDurationSeconds": _seconds("Timeout"),
}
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
TIMING = (*KINDS, "timeZone", *_BOUNDS)
_WIRE_NAME = re.compile(r"\b(everySeconds|delaySeconds|timeZone|startsAt|endsAt|maxOccurrences)\b")


def in_form_words(advice: str) -> str:
    """Advice names the API's fields, which the form knows by their labels."""
    return _WIRE_NAME.sub(lambda name: f"“{KINDS.get(name[0]) or FIELDS[name[0]].label}”", advice)


def stored_fields(details: ScheduleDetails) -> Fields:
    """The request that would make this schedule.

    Defaults that depend on the kind or the policy are left out, so that they follow a change of either.
    """
    schedule: dict[str, Any] = dict(details.schedule)
    recurrence = schedule["recurrence"]
    fields = {name: schedule[name] for name in ("key", "endpoint", "description", "labels", *_BOUNDS)}
    fields |= {name: recurrence.get(name) for name in ("cron", "everySeconds", "timeZone")}
    fields["at"] = recurrence.get("localTime") or recurrence.get("at")
    fields["spreadSeconds"] = schedule["spreadSeconds"] or None
    for section in ("lateness", "delivery", "retry"):
        fields |= {f"{section}.{name}": value for name, value in schedule[section].items()}
    usual = ONE_SHOT_DEFAULTS if fields["at"] else REPEATING_DEFAULTS
    catches_up = fields["lateness.policy"] == "catchUp"
    defaults = {
        "lateness.policy": usual.lateness_policy,
        "lateness.maxStalenessSeconds": DEFAULT_STALENESS_SECONDS if catches_up else None,
        "retry.maxAttempts": usual.max_attempts,
        "delivery.maxDurationSeconds": usual.max_duration_seconds,
        "delivery.onOverlap": usual.on_overlap,
    }
    fields = {name: value for name, value in fields.items() if value not in (None, defaults.get(name))}
    return fields | ({"data": decode_json(schedule["data"])} if details.has_data else {})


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
    if kind in ("at", "delaySeconds"):
        unused.update(_BOUNDS)
    if kind != "cron" and not (kind == "at" and _is_local(typed.get("at", ""))):
        unused.add("timeZone")
    return [name for name in FIELDS if name not in unused]


def _is_local(at: str) -> bool:
    with suppress(TimingError):  # reported when the request is checked
        return parse_date_time(at, "at")[1] is None
    return False
