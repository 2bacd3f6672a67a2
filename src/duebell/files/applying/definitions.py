"""One spelling of a schedule's definition, so that a file's and a server's can be compared.

Fields have the API's names, with every default filled in. The endpoint and `paused` are not among them.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from duebell.client import Schedule
from duebell.definition.defaults import default_of
from duebell.definition.reading import as_pulled, read_timing
from duebell.definition.writing import details_body, timing_body
from duebell.exact_numbers import as_written
from duebell.files.format import models
from duebell.files.format.data import NULL_DATA
from duebell.timing.cron import normalise
from duebell.timing.zones import Tzdata

Fields = dict[str, Any]

_COMPARED = [
    field for path, field in models.FILE_FIELDS.items() if path not in ("key", "endpoint", "url", "paused")
]
# What a preview takes. It could not show a spread.
TIMING = tuple(
    field.section or field.name
    for field in _COMPARED
    if field.decides_times and field.path != "spreadSeconds"
)
_sorted_json = msgspec.json.Encoder(decimal_format="number", order="sorted", enc_hook=as_written).encode


class Difference(NamedTuple):
    field: str
    old: Any
    new: Any


def stored_fields(schedule: Schedule) -> Fields:
    """It must have been read with its `definition`."""
    definition = schedule.definition
    if definition is None:
        raise ValueError(f"{schedule.id} was read without its definition")
    is_null = "data" in definition and definition["data"] is None
    return _with_defaults(definition | {"data": NULL_DATA} if is_null else definition)


def comparable_fields(schedule: Schedule, tzdata: Tzdata) -> Fields:
    """Its stored fields, with the zone named as `wanted_fields` would name it."""
    fields = stored_fields(schedule)
    return fields | {"timeZone": fields["timeZone"] and tzdata.current_name(fields["timeZone"])}


def wanted_fields(schedule: models.Schedule, owner: str, tzdata: Tzdata, is_pulled: bool) -> Fields:
    given = as_pulled(schedule.fields()) if is_pulled else schedule.fields()
    recurrence, settings = read_timing(given, 0, tzdata)
    data = given.get("data")
    return _with_defaults(
        timing_body(recurrence)
        | details_body(settings, given.get("description"), "{}", None, one_shot="at" in given)
        | {"labels": schedule.labels | {models.OWNER_LABEL: owner}}
        | {"data": None if data is NULL_DATA and settings.body != "data" else data}
    )


def without_defaults(fields: Fields) -> Fields:
    """A cron expression keeps its zone, even UTC, since people read the two together."""
    values = {field.path: field.value_in(fields) for field in _COMPARED}
    shortened: Fields = {}
    for field in _COMPARED:
        default = {} if field.type == "labels" else default_of(field, bool(fields["at"]), values)
        if values[field.path] != default:
            field.set_in(shortened, values[field.path])
    return shortened


def _with_defaults(body: Fields) -> Fields:
    values: dict[str, Any] = {}
    fields: Fields = {}
    for field in _COMPARED:
        given = field.value_in(body)
        values[field.path] = default_of(field, "at" in body, values) if given is None else given
        field.set_in(fields, values[field.path])
    zone = body.get("timeZone", "UTC" if "cron" in body else None)
    return fields | {"labels": body.get("labels", {}), "timeZone": zone}


def differences(old: Fields, new: Fields) -> Iterator[Difference]:
    """As the server judges them: how cron is typed, and the order of an object's members, do not count."""
    for name, value in new.items():
        if name == "cron" and old[name] and value and normalise(old[name]) == normalise(value):
            continue
        yield from _differences(name, old[name], value)


def _differences(path: str, old: Any, new: Any) -> Iterator[Difference]:
    # Not ==, for which True is 1. No data and NULL_DATA have the same JSON, and differ.
    if _sorted_json(old) == _sorted_json(new) and (old is None) == (new is None):
        return
    inner = []
    if isinstance(old, dict) and isinstance(new, dict):
        inner = [
            each for key in old | new for each in _differences(f"{path}.{key}", old.get(key), new.get(key))
        ]
    yield from inner or [Difference(path, old, new)]
