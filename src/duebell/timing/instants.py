"""Instants and wall-clock readings as whole milliseconds, and their text forms."""

import re
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import TypeAlias

from duebell.timing.errors import TimingError, quote

Instant: TypeAlias = int
"""Milliseconds since 1970-01-01T00:00:00Z."""

LocalTime: TypeAlias = int
"""What a wall clock shows, counted in milliseconds as if that clock were on UTC."""

SECOND = 1000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
LAST_INSTANT: Instant = 32_503_680_000_000 - 1  # 2999-12-31T23:59:59.999Z

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
_EXAMPLE = "2027-07-28T15:00:00Z"
_LONGEST_TEXT = 100

_DATE_TIME = re.compile(
    r"(\d{4})-(\d\d)-(\d\d)(?:T| +)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?"
    r"(?: ?(?P<offset>Z|(?P<sign>[+-])(?P<hours>\d\d)(?::?(?P<minutes>\d\d))?))?",
    re.ASCII | re.IGNORECASE,
)
_OTHER_SPELLINGS = (
    (r"", "is empty"),
    (r"\d{4}-\d\d-\d\d", "is a date with no time of day"),
    (r"\d\d?:\d\d.*", "is a time of day with no date"),
    (r"-?\d+(\.\d+)?", "is a bare number, which could count seconds or milliseconds"),
    (r"\d\d?[/.-]\d\d?[/.-]\d+.*", "does not start with the year, so day and month could be swapped"),
    (r"[+-]?\d{5,}-.*", "is outside the years 1970 to 2999"),
    (r".*\d ?[AP]M\b.*", "uses AM or PM rather than the 24-hour clock"),
    (r".*:\d\d(\.\d+)? \d\d:?\d\d", "has an offset with no sign (in a URL, + is written %2B)"),
    (r".*:\d\d\S* ?\[?[A-Z][A-Z/_]+\]?", "names a time zone where Z or an offset such as +01:00 belongs"),
)


def parse_instant(text: str, field: str) -> Instant:
    """Read an RFC 3339 instant. Errors are reported against `field`."""
    local, offset = parse_date_time(text, field)
    if offset is None:
        raise TimingError(
            field, f"{quote(text)} has no offset. End it with Z for UTC, or with an offset such as +01:00."
        )
    return require_in_range(local - offset, field)


def parse_date_time(text: str, field: str) -> tuple[LocalTime, int | None]:
    """Read a date and time of day, and its offset in milliseconds if it has one."""
    text = text.strip()
    match = _DATE_TIME.fullmatch(text) if len(text) <= _LONGEST_TEXT else None
    if match is None:
        raise TimingError(field, f"{quote(text)} {_why_unreadable(text)}. Write it like {_EXAMPLE}.")
    year, month, day, hour, minute, second, fraction = match.groups("0")[:7]
    try:
        reading = datetime(int(year), int(month), int(day), int(hour), int(minute), int(second), tzinfo=UTC)
    except ValueError as error:
        raise TimingError(field, f"{quote(text)} is not a real date and time: {error}.") from None
    local = from_datetime(reading) + int(fraction[:3].ljust(3, "0"))
    if match["offset"] is None:
        return local, None
    hours, minutes = int(match["hours"] or 0), int(match["minutes"] or 0)
    if hours > 23 or minutes > 59:
        raise TimingError(field, f"{quote(text)} has an impossible offset. Use one from -23:59 to +23:59.")
    offset = hours * HOUR + minutes * MINUTE
    return local, -offset if match["sign"] == "-" else offset


def _why_unreadable(text: str) -> str:
    if len(text) > _LONGEST_TEXT:
        return f"is longer than {_LONGEST_TEXT} characters"
    for pattern, reason in _OTHER_SPELLINGS:
        if re.fullmatch(pattern, text, re.ASCII | re.IGNORECASE):
            return reason
    return "is not an RFC 3339 date and time"


def is_in_range(instant: Instant) -> bool:
    return 0 <= instant <= LAST_INSTANT


def require_in_range(instant: Instant, field: str) -> Instant:
    if not is_in_range(instant):
        raise TimingError(field, "The time must fall within the years 1970 to 2999, in UTC.")
    return instant


def format_instant(instant: Instant) -> str:
    """Write an instant as `2027-07-28T15:00:00.000Z`."""
    return f"{_format_second(instant // SECOND)}.{instant % SECOND:03d}Z"


def format_local(local: LocalTime) -> str:
    """Write a wall-clock reading as `2027-03-28T09:00:00`, with milliseconds only if it has any."""
    second, milliseconds = divmod(local, SECOND)
    return f"{_format_second(second)}.{milliseconds:03d}" if milliseconds else _format_second(second)


@lru_cache(maxsize=4096)
def _format_second(second: int) -> str:
    return to_datetime(second * SECOND).isoformat()[:19]


def to_datetime(instant: Instant) -> datetime:
    """The instant as an aware datetime in UTC."""
    return _EPOCH + _MILLISECOND * instant


def from_datetime(moment: datetime) -> Instant:
    """The instant of an aware datetime, cut to milliseconds."""
    return (moment - _EPOCH) // _MILLISECOND
