"""One spelling of a schedule's definition, so that a file's and a server's can be compared.

Fields have the API's names, with every default filled in. The endpoint and `paused` are not among them.
"""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

import msgspec

from duebell.client import Schedule
from duebell.definition.defaults import ONE_SHOT_DEFAULTS, REPEATING_DEFAULTS
from duebell.definition.reading import read_timing
from duebell.definition.settings import DEFAULT_STALENESS_SECONDS
from duebell.definition.writing import timing_body
from duebell.exact_numbers import as_written
from duebell.files.format import models
from duebell.timing.cron import normalise
from duebell.timing.instants import format_instant, from_datetime, parse_instant
from duebell.timing.zones import Tzdata

Fields = dict[str, Any]

TIMING = ("cron", "everySeconds", "at", "timeZone", "startsAt", "endsAt", "maxOccurrences")
_SECTIONS = ("lateness", "delivery", "retry")
_sorted_json = msgspec.json.Encoder(decimal_format="number", order="sorted", enc_hook=as_written).encode


class Difference(NamedTuple):
    field: str
    old: Any
    new: Any


def stored_fields(schedule: Schedule) -> Fields:
    recurrence = schedule.recurrence
    return {
        "description": schedule.description,
        "cron": recurrence.cron,
        "everySeconds": recurrence.every_seconds,
        "at": recurrence.local_time or _instant_text(recurrence.at),
        "timeZone": recurrence.time_zone,
        "startsAt": _instant_text(schedule.starts_at),
        "endsAt": _instant_text(schedule.ends_at),
        "maxOccurrences": schedule.max_occurrences,
        "spreadSeconds": schedule.spread_seconds,
        "labels": schedule.labels,
        **{name: msgspec.to_builtins(getattr(schedule, name)) for name in _SECTIONS},
        "data": schedule.data,
    }


def wanted_fields(schedule: models.Schedule, owner: str, tzdata: Tzdata) -> Fields:
    given = schedule.fields()
    defaults = _defaults(given)
    fields = {name: given.get(name, default) for name, default in defaults.items()}
    fields["timeZone"] = "UTC" if "cron" in given else None
    fields |= {name: defaults[name] | given.get(name, {}) for name in _SECTIONS}
    fields |= {
        name: format_instant(parse_instant(given[name], name))
        for name in given.keys() & {"startsAt", "endsAt"}
    }
    return (
        fields
        | timing_body(read_timing(given, 0, tzdata)[0])
        | {"labels": schedule.labels | {models.OWNER_LABEL: owner}}
    )


def without_defaults(fields: Fields) -> Fields:
    defaults = _defaults(fields)
    shortened = {name: value for name, value in fields.items() if value != defaults[name]}
    for name in shortened.keys() & _SECTIONS:
        shortened[name] = {key: value for key, value in fields[name].items() if value != defaults[name][key]}
    return shortened


def differences(old: Fields, new: Fields) -> Iterator[Difference]:
    """As the server judges them: how cron is typed, and the order of an object's members, do not count."""
    for name, value in new.items():
        if name == "cron" and old[name] and value and normalise(old[name]) == normalise(value):
            continue
        yield from _differences(name, old[name], value)


def _differences(path: str, old: Any, new: Any) -> Iterator[Difference]:
    if _sorted_json(old) == _sorted_json(new):  # not ==, for which True is 1
        return
    inner = []
    if isinstance(old, dict) and isinstance(new, dict):
        inner = [
            each for key in old | new for each in _differences(f"{path}.{key}", old.get(key), new.get(key))
        ]
    yield from inner or [Difference(path, old, new)]


def _defaults(fields: Fields) -> Fields:
    """Some depend on the schedule's kind, and on its lateness policy."""
    settings = ONE_SHOT_DEFAULTS if fields.get("at") else REPEATING_DEFAULTS
    catches_up = fields.get("lateness", {}).get("policy", settings.lateness_policy) == "catchUp"
    return dict.fromkeys(("description", *TIMING)) | {
        "spreadSeconds": settings.spread_seconds,
        "labels": {},
        "lateness": {
            "policy": settings.lateness_policy,
            "maxStalenessSeconds": DEFAULT_STALENESS_SECONDS if catches_up else None,
        },
        "delivery": {
            "method": settings.method,
            "body": settings.body,
            "maxDurationSeconds": settings.max_duration_seconds,
            "onOverlap": settings.on_overlap,
        },
        "retry": {
            "maxAttempts": settings.max_attempts,
            "initialDelaySeconds": settings.initial_delay_seconds,
            "maxDelaySeconds": settings.max_delay_seconds,
            "maxAgeSeconds": settings.max_age_seconds,
            "onAmbiguous": settings.on_ambiguous,
        },
        "data": None,
    }


def _instant_text(moment: datetime | None) -> str | None:
    return None if moment is None else format_instant(from_datetime(moment))
