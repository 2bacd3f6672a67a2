"""Checks that span fields. They read the typed text, so that one bad field hides no other fault."""

from collections.abc import Iterator
from typing import Any

from duebell.definition.field import DefinitionError
from duebell.definition.fields import SETTINGS
from duebell.definition.reading import check_allowed_with, kind_of
from duebell.files.format.models import nearest
from duebell.timing.cron import parse_cron
from duebell.timing.errors import TimingError
from duebell.timing.instants import parse_instant
from duebell.timing.limits import MIN_EVERY_SECONDS
from duebell.timing.recurrence import read_recurrence
from duebell.timing.zones import Tzdata

# The field at fault (empty for the schedule as a whole), and what is wrong.
Fault = tuple[str, str]


def schedule_faults(typed: dict[str, Any], endpoints: list[str], tzdata: Tzdata) -> Iterator[Fault]:
    given = {name: value for name, value in typed.items() if value is not None}
    yield from _target_faults(given, endpoints)
    if "delaySeconds" not in given:
        yield from _recurrence_faults(given, tzdata)
    yield from _setting_faults(given)


def _target_faults(given: dict[str, Any], endpoints: list[str]) -> Iterator[Fault]:
    if ("url" in given) == ("endpoint" in given):
        yield "url", "a schedule needs exactly one of endpoint and url."
    else:
        yield from endpoint_faults(given.get("endpoint"), endpoints)


def endpoint_faults(name: object, endpoints: list[str]) -> Iterator[Fault]:
    if isinstance(name, str) and name not in endpoints and not name.startswith("ep_"):
        suggestion = nearest(name, endpoints)
        fix = f"Did you mean {suggestion}?" if suggestion else "Add it under endpoints."
        fix = "Give an address as url." if "://" in name else fix
        yield "endpoint", f"endpoint: this file has no endpoint of that name. {fix}"


def _recurrence_faults(given: dict[str, Any], tzdata: Tzdata) -> Iterator[Fault]:
    if sum(kind in given for kind in ("cron", "everySeconds", "at")) != 1:
        yield "", "a schedule needs exactly one of cron, everySeconds and at."
        return
    cron, at, zone = (given.get(name) for name in ("cron", "at", "timeZone"))
    if not all(isinstance(text, str | None) for text in (cron, at, zone)):
        return
    # The model checks the number itself.
    version = 1 if str(given.get("cronVersion", 1)).strip() == "1" else 2
    try:
        if cron is not None:
            parse_cron(cron, version)
    except TimingError as error:
        yield "cron", f"cron: {error}"
        cron = "@daily"  # so that the zone is still checked
    try:
        # The model checks the interval itself, and `now` matters only to delaySeconds.
        interval = MIN_EVERY_SECONDS if "everySeconds" in given else None
        read_recurrence(
            cron=cron,
            cron_version=version,
            at=at,
            every_seconds=interval,
            time_zone=zone,
            now=0,
            tzdata=tzdata,
        )
    except TimingError as error:
        yield error.field, f"{error.field}: {error}"


def _setting_faults(given: dict[str, Any]) -> Iterator[Fault]:
    kind = kind_of(given)
    for field in SETTINGS.values():
        section = given.get(field.section) if field.section else given
        if not isinstance(section, dict) or (value := section.get(field.name)) is None:
            continue
        try:
            if kind:
                check_allowed_with(field, kind)
            if field.type == "instant" and isinstance(value, str):
                parse_instant(value, field.path)
        except (DefinitionError, TimingError) as error:
            yield field.section or field.name, f"{field.path}: {error}"
