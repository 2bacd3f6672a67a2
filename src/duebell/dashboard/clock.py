"""Times and durations as the viewer reads them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime, tzinfo

from duebell.timing.errors import TimingError
from duebell.timing.instants import (
    DAY,
    HOUR,
    MINUTE,
    SECOND,
    Instant,
    format_instant,
    parse_date_time,
    parse_instant,
    require_in_range,
    to_datetime,
)
from duebell.timing.zones import Tzdata

_UNITS = (("d", DAY), ("h", HOUR), ("min", MINUTE), ("s", SECOND))
_INSTANT = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z")


def instant(value: Instant | str) -> Instant:
    """Records hold numbers, and documents hold text."""
    return parse_instant(value, "") if isinstance(value, str) else value


def duration(milliseconds: int, parts: int = len(_UNITS)) -> str:
    """As `1 h 30 min`, from the largest unit down through `parts` of them."""
    if milliseconds < SECOND:
        return f"{milliseconds} ms"
    words = []
    for unit, length in [each for each in _UNITS if each[1] <= milliseconds][:parts]:
        count, milliseconds = divmod(milliseconds, length)
        if count:
            words.append(f"{count:,} {unit}")
    return " ".join(words)


def roughly(milliseconds: int) -> str:
    return duration(milliseconds, 1 if milliseconds >= 10 * DAY or 10 * MINUTE <= milliseconds < HOUR else 2)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def out_of(count: int, limit: int | None) -> str:
    return f"{count:,}" if limit is None else f"{count:,} of {limit:,}"


def day_in_words(value: date | str) -> str:
    day = date.fromisoformat(value) if isinstance(value, str) else value
    return f"{day:%a} {day.day} {day:%b %Y}"


@dataclass(frozen=True)
class Clock:
    """`now` is scheduling time, so that "in 5 min" holds under the test clock too."""

    now: Instant
    tzdata: Tzdata
    zone: str

    @classmethod
    def of_viewer(cls, now: Instant, tzdata: Tzdata, browser_zone: str) -> "Clock":
        try:
            return cls(now, tzdata, tzdata.spelling(browser_zone))
        except TimingError:
            return cls(now, tzdata, "UTC")

    def time(self, value: Instant | str, zone: str | None = None) -> str:
        """As `Fri 1 Jan 09:00`, with the year and the seconds where they matter."""
        shown = self._reading(value, zone or self.zone)
        year = "" if shown.year == self._reading(self.now, self.zone).year else f" {shown.year}"
        return f"{shown:%a} {shown.day} {shown:%b}{year} {shown:%H:%M:%S}".removesuffix(":00")

    def zoned(self, value: Instant | str, zone: str | None = None) -> str:
        return f"{self.time(value, zone)} {self.zone_name(value, zone)}"

    def zone_name(self, value: Instant | str, zone: str | None = None) -> str:
        """Its abbreviation at that instant, as BST or UTC+04."""
        name = self._reading(value, zone or self.zone).tzname() or ""
        return f"UTC{name}" if name.startswith(("+", "-")) else name

    def hour(self, value: Instant | str, zone: str | None = None) -> str:
        return f"{self._reading(value, zone or self.zone):%H:%M}"

    def in_sentence(self, text: str, zone: str | None = None) -> str:
        """The service's words, with each instant as a clock shows it."""
        return _INSTANT.sub(lambda found: self.zoned(found[0], zone), text)

    def typed(self, value: Instant | str, zone: str | None = None) -> str:
        """As `reader` takes it."""
        return f"{self._reading(value, zone or self.zone):%Y-%m-%d %H:%M}"

    def reader(self, zone: str | None = None) -> Callable[[str], str]:
        """Turns a typed date and time into an instant. Without an offset, it is local to the zone."""

        def read(text: str) -> str:
            local, offset = parse_date_time(text, "")
            require_in_range(local, "")
            at = self.tzdata.resolve(zone or self.zone, local) if offset is None else local - offset
            return format_instant(require_in_range(at, ""))

        return read

    def relative(self, value: Instant | str) -> str:
        ahead = instant(value) - self.now
        if abs(ahead) < SECOND:
            return "now"
        return f"in {roughly(ahead)}" if ahead > 0 else f"{roughly(-ahead)} ago"

    def _reading(self, value: Instant | str, zone: str) -> datetime:
        rules: tzinfo
        try:
            rules = self.tzdata.zone(zone)
        except TimingError:  # a disabled schedule's zone may be gone
            rules = UTC
        return to_datetime(instant(value)).astimezone(rules)
