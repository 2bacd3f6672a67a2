"""From a request body to the definition that it amounts to, with the rules that span fields.

A body has the API's names, and each value has passed the model that `models` makes for its field.
"""

from functools import lru_cache
from typing import Any

import msgspec

from duebell.definition.data import data_text
from duebell.definition.defaults import with_defaults
from duebell.definition.field import KINDS, ONE_SHOT, REPEATING, DefinitionError, Field
from duebell.definition.fields import FIELDS, SETTINGS
from duebell.definition.settings import LONGEST_RESPONSE_SECONDS, SECTIONS, Settings
from duebell.timing.cron import has_one_time_of_day
from duebell.timing.errors import TimingError
from duebell.timing.instants import Instant, parse_instant
from duebell.timing.recurrence import Recurrence, read_recurrence
from duebell.timing.zones import Tzdata

Body = dict[str, Any]

_TOP_LEVEL_SETTINGS = frozenset(field.name for field in SETTINGS.values() if not field.section)


class Definition(msgspec.Struct, frozen=True):
    """What replace replaces. `labels` and `data` are compact JSON."""

    recurrence: Recurrence
    endpoint_id: str
    settings: Settings
    description: str | None = None
    labels: str = "{}"
    data: str | None = None


def read_definition(body: Body, now: Instant, tzdata: Tzdata) -> Definition:
    """Raises DefinitionError. The endpoint is as the body names it, and is left for the caller to find."""
    recurrence, settings = read_timing(body, now, tzdata)
    if (body.get("endpoint") is None) == (body.get("url") is None):
        raise DefinitionError("endpoint", "Say where to call with exactly one of endpoint and url.")
    labels = msgspec.json.encode(body.get("labels") or {}, order="sorted").decode()
    # Sent alone, an explicit null is a body and no data is none; in an envelope they are the same.
    has_data = body.get("data") is not None or (settings.body == "data" and "data" in body)
    data = data_text(body["data"]) if has_data else None
    return Definition(recurrence, body.get("endpoint") or "", settings, body.get("description"), labels, data)


def read_timing(body: Body, now: Instant, tzdata: Tzdata) -> tuple[Recurrence, Settings]:
    """The part of a definition that says when it runs. Raises DefinitionError."""
    try:
        recurrence = read_recurrence(
            at=body.get("at"),
            delay_seconds=body.get("delaySeconds"),
            every_seconds=body.get("everySeconds"),
            cron=body.get("cron"),
            cron_version=body.get("cronVersion") or 1,
            time_zone=body.get("timeZone"),
            now=now,
            tzdata=tzdata,
        )
    except TimingError as error:
        raise DefinitionError(error.field, error.detail) from None
    return recurrence, settings_of(body)


def settings_of(body: Body) -> Settings:
    """Raises DefinitionError."""
    given = []
    for name, value in body.items():
        if name in _TOP_LEVEL_SETTINGS:
            given.append((name, value))
        elif name in SECTIONS and value:
            given += [(f"{name}.{inner}", each) for inner, each in value.items()]
    try:
        settings = _read_settings(kind_of(body), tuple(given))
    except TimingError as error:
        raise DefinitionError(error.field, error.detail) from None
    _check_together(settings, body.get("data"))
    _check_completion(settings)
    if body.get("cron") is not None:
        _check_days(settings, body["cron"])
    return settings


def _check_together(settings: Settings, data: object) -> None:
    starts_at, ends_at = settings.starts_at, settings.ends_at
    if starts_at is not None and ends_at is not None and ends_at < starts_at:
        raise DefinitionError("endsAt", "This is before startsAt, so nothing could run. Make it later.")
    if settings.encoding == "text" and settings.body != "data":
        raise DefinitionError(
            "delivery.encoding", "Text cannot be sent in an envelope. Set the body to data."
        )
    if settings.encoding == "text" and not _is_string(data):
        raise DefinitionError("data", 'With the encoding text, this must be a string, such as "hello".')


def _check_days(settings: Settings, expression: str) -> None:
    lengths = sum(
        each is not None for each in (settings.cycle_days, settings.cycle_weeks, settings.cycle_months)
    )
    if lengths > 1:
        raise DefinitionError("cycle", "Give just one of days, weeks and months.")
    if lengths and settings.starts_at is None:
        raise DefinitionError("startsAt", "A cycle counts from this. Add it.")
    if settings.moves_runs and settings.calendar is None:
        raise DefinitionError("calendar.name", "onClosed and offset need a calendar. Name one.")
    if (settings.moves_runs or settings.once_per_day) and not has_one_time_of_day(expression):
        path = "calendar" if settings.moves_runs else "oncePerDay"
        raise DefinitionError(path, "This needs an expression with one time of day, such as 0 9 * * *.")


def _check_completion(settings: Settings) -> None:
    if settings.completion == "callback":
        return
    if settings.heartbeat_seconds is not None:
        raise DefinitionError("delivery.heartbeatSeconds", "This needs the completion callback. Set that.")
    if settings.max_duration_seconds > LONGEST_RESPONSE_SECONDS:
        raise DefinitionError(
            "delivery.maxDurationSeconds",
            f"Send {LONGEST_RESPONSE_SECONDS:,} or less, or set the completion to callback.",
        )


def as_pulled(body: Body) -> Body:
    """The body of a schedule whose endpoint is a pull endpoint. Its workers can only report."""
    delivery = body.get("delivery") or {}
    if delivery.get("completion") == "response":
        raise DefinitionError("delivery.completion", "A pull endpoint's workers report back. Remove this.")
    return body | {"delivery": delivery | {"completion": "callback"}}


def _is_string(data: object) -> bool:
    """A batch holds its data as JSON already."""
    return bytes(data).startswith(b'"') if isinstance(data, msgspec.Raw) else isinstance(data, str)


def kind_of(body: Body) -> str:
    """The timing field that it has, or nothing."""
    for kind in KINDS:
        if body.get(kind) is not None:
            return kind
    return ""


def check_allowed_with(field: Field, kind: str) -> None:
    if kind not in field.only_with:
        takers = "repeating" if field.only_with == REPEATING else " and ".join(field.only_with)
        raise DefinitionError(field.path, f"Only {takers} schedules take this. Remove it.")


@lru_cache(maxsize=1024)
def _read_settings(kind: str, given: tuple[tuple[str, Any], ...]) -> Settings:
    """Cached, since a batch's schedules mostly share theirs."""
    values = {}
    for path, value in given:
        if value is not None:
            check_allowed_with(FIELDS[path], kind)
            values[path] = parse_instant(value, path) if FIELDS[path].type == "instant" else value
    return with_defaults(values, one_shot=kind in ONE_SHOT)
