"""One release of the IANA time zone database. The host's own copy is never consulted."""

from collections.abc import Mapping
from pathlib import Path
from typing import Self
from zoneinfo import ZoneInfo

from duebell.timing import clock_changes, tzif
from duebell.timing.errors import TimingError, TzdataError, quote
from duebell.timing.instants import Instant, LocalTime, parse_date_time, parse_instant
from duebell.timing.tzdata_package import installed_package, package_in, read_release
from duebell.timing.zone_names import ZoneNames

PINNED_RELEASE = "2026f"

# All in the past, so that no new law can make a good release fail them.
_KNOWN_ANSWERS = (
    ("UTC", "2021-07-01T12:00+00:00"),
    ("Europe/London", "2021-01-01T12:00+00:00"),
    ("Europe/London", "2021-07-01T12:00+01:00"),
    ("America/New_York", "2021-01-01T12:00-05:00"),
    ("America/New_York", "2021-07-01T12:00-04:00"),
    ("Asia/Kolkata", "2021-07-01T12:00+05:30"),
    ("Australia/Sydney", "2021-01-01T12:00+11:00"),
)


def release_order(version: str) -> tuple[str, int, str]:
    """A sort key for IANA releases, in which 2026z comes before 2026za and 2027a."""
    return version[:4], len(version), version[4:]


class Tzdata:
    """The zones of one release, held in memory. Make one with `load` or `from_rules`."""

    def __init__(self, version: str, rules: Mapping[str, bytes], names: ZoneNames) -> None:
        self.version = version
        self.names = names.stored
        self._zone_names = names
        self._rules = dict(rules)
        self._zones = {name: tzif.load_zone(name, data) for name, data in rules.items()}
        self._fingerprints: dict[str, str] = {}

    @classmethod
    def load(cls, directory: Path | None = None) -> Self:
        """Load the pinned package, or the release that `pip install --target` put in `directory`."""
        try:
            tzdata = cls(*read_release(installed_package() if directory is None else package_in(directory)))
            tzdata._check_known_answers()
            if directory is None and tzdata.version != PINNED_RELEASE:
                raise TzdataError(f"it is release {tzdata.version}, not the pinned {PINNED_RELEASE}")
        except (TzdataError, OSError) as error:
            source, fix = (
                ("the tzdata package", "Reinstall duebell, or choose a release with --tzdata DIR")
                if directory is None
                else (repr(str(directory)), "Fill an empty folder with: pip install --target DIR tzdata")
            )
            raise TzdataError(f"Cannot use the time zone data in {source}: {error}. {fix}") from None
        return tzdata

    @classmethod
    def from_rules(cls, version: str, rules: Mapping[str, bytes]) -> Self:
        """Rebuild some zones of a release from what its `rules` method gave for each name."""
        return cls(version, rules, ZoneNames(rules, {}))

    def spelling(self, name: str) -> str:
        """The one spelling that is stored for a name as a user typed it."""
        return self._zone_names.spelling(name)

    def current_name(self, stored: str) -> str:
        """The name that a request would now be given, so that a renamed zone is not read as another one."""
        try:
            return self.spelling(stored)
        except TimingError:  # it is gone, so any zone is another one
            return stored

    def has_zone(self, name: str) -> bool:
        """Unlike `names`, it counts a stored name that this release keeps only as a link."""
        return name in self._zones

    def zone(self, name: str) -> ZoneInfo:
        """The zone for a stored name, even if this release keeps that name only as a link.

        Its offsets are exact, but `dst()` does not tell which of them are daylight saving.
        """
        try:
            return self._zones[name]
        except KeyError:
            raise self._gone(name) from None

    def resolve(self, name: str, local: LocalTime) -> Instant:
        """When a local time runs: at the jump if it is skipped, and on the first pass if it is repeated."""
        return clock_changes.resolve(self.zone(name), local)

    def rules(self, name: str) -> bytes:
        """The zone's TZif file."""
        try:
            return self._rules[name]
        except KeyError:
            raise self._gone(name) from None

    def fingerprint(self, name: str) -> str | None:
        """A digest that changes whenever the zone's offsets since 1970 do; None if the zone is gone."""
        if name in self._rules and name not in self._fingerprints:
            self._fingerprints[name] = tzif.fingerprint(self._rules[name])
        return self._fingerprints.get(name)

    def _gone(self, name: str) -> TimingError:
        return TimingError(
            "timeZone", f"The time zone {quote(name)} is not in tzdata {self.version}. Choose another one."
        )

    def _check_known_answers(self) -> None:
        for name, answer in _KNOWN_ANSWERS:
            local, _ = parse_date_time(answer, "")
            if name not in self._zones or self.resolve(name, local) != parse_instant(answer, ""):
                raise TzdataError(f"it has the wrong time for {name} on {answer[:10]}")
