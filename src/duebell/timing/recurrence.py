"""The kinds of timing a schedule can have, and how a request's fields become one."""

from dataclasses import dataclass
from typing import TypeAlias

from duebell.timing.cron import normalise, parse_cron
from duebell.timing.errors import TimingError, quote
from duebell.timing.instants import SECOND, Instant, LocalTime, parse_date_time, require_in_range
from duebell.timing.limits import MAX_DELAY_SECONDS, MAX_EVERY_SECONDS, MIN_EVERY_SECONDS
from duebell.timing.zones import Tzdata


@dataclass(frozen=True, slots=True)
class At:
    """Once, at an instant."""

    at: Instant


@dataclass(frozen=True, slots=True)
class LocalAt:
    """Once, when a zone's clocks show a time."""

    local: LocalTime
    time_zone: str


@dataclass(frozen=True, slots=True)
class Every:
    """At a fixed interval, whatever clocks do."""

    seconds: int


@dataclass(frozen=True, slots=True)
class Cron:
    """Whenever a zone's clocks match an expression."""

    expression: str
    time_zone: str


Recurrence: TypeAlias = At | LocalAt | Every | Cron


def read_recurrence(
    *,
    at: str | None = None,
    delay_seconds: int | None = None,
    every_seconds: int | None = None,
    cron: str | None = None,
    cron_version: int = 1,
    time_zone: str | None = None,
    now: Instant,
    tzdata: Tzdata,
) -> Recurrence:
    """Check a request's timing fields, of which exactly one besides the zone must be given."""
    fields = {"at": at, "delaySeconds": delay_seconds, "everySeconds": every_seconds, "cron": cron}
    given = [name for name, value in fields.items() if value is not None]
    if len(given) > 1:
        raise TimingError("", f"{' and '.join(given)} cannot be combined. Keep exactly one of them.")
    if cron is not None:
        expression = cron.strip()
        parse_cron(expression, cron_version)
        return Cron(expression, "UTC" if time_zone is None else tzdata.spelling(time_zone))
    if at is not None:
        return _read_at(at, time_zone, tzdata)
    if delay_seconds is not None:
        _require_seconds("delaySeconds", delay_seconds, 0, MAX_DELAY_SECONDS)
        _refuse_zone(time_zone, "delaySeconds counts elapsed time", "use at with a local time")
        return At(require_in_range(now + delay_seconds * SECOND, "delaySeconds"))
    if every_seconds is not None:
        _require_seconds("everySeconds", every_seconds, MIN_EVERY_SECONDS, MAX_EVERY_SECONDS)
        _refuse_zone(time_zone, "everySeconds counts elapsed time", "use cron to follow local clocks")
        return Every(every_seconds)
    raise TimingError("", "Say when to run with exactly one of at, delaySeconds, everySeconds or cron.")


def same_recurrence(a: Recurrence, b: Recurrence) -> bool:
    """Whether two recurrences differ in nothing but how a cron expression was typed."""
    if isinstance(a, Cron) and isinstance(b, Cron):
        return a.time_zone == b.time_zone and normalise(a.expression) == normalise(b.expression)
    return a == b


def _read_at(text: str, time_zone: str | None, tzdata: Tzdata) -> At | LocalAt:
    local, offset = parse_date_time(text, "at")
    if offset is not None:
        _refuse_zone(time_zone, "an at with an offset is already an exact instant", "remove the offset")
        return At(require_in_range(local - offset, "at"))
    if time_zone is None:
        raise TimingError(
            "at",
            f"{quote(text)} has no offset, so it is a local time. "
            "Add timeZone, or end it with Z or an offset such as +01:00.",
        )
    name = tzdata.spelling(time_zone)
    require_in_range(tzdata.resolve(name, require_in_range(local, "at")), "at")
    return LocalAt(local, name)


def _require_seconds(field: str, seconds: int, lowest: int, highest: int) -> None:
    if type(seconds) is not int or not lowest <= seconds <= highest:
        raise TimingError(field, f"{field} must be a whole number from {lowest:,} to {highest:,}.")


def _refuse_zone(time_zone: str | None, reason: str, alternative: str) -> None:
    if time_zone is not None:
        raise TimingError(
            "timeZone", f"timeZone would have no effect: {reason}. Remove timeZone, or {alternative}."
        )
