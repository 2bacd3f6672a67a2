"""Times and durations as the viewer reads them."""

from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo

from duebell.timing.errors import TimingError
from duebell.timing.instants import DAY, HOUR, MINUTE, SECOND, Instant, parse_instant, to_datetime
from duebell.timing.zones import Tzdata

_UNITS = (("d", DAY), ("h", HOUR), ("min", MINUTE), ("s", SECOND))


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

    def hour(self, value: Instant | str) -> str:
        return f"{self._reading(value, self.zone):%H:%M}"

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
