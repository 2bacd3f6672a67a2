"""Which zone names are accepted, how each is stored, and what to suggest for the others."""

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches

from duebell.timing.errors import TimingError, quote
from duebell.timing.zone_hints import ABBREVIATIONS, WINDOWS_NAMES

AREAS = (
    "Africa",
    "America",
    "Antarctica",
    "Arctic",
    "Asia",
    "Atlantic",
    "Australia",
    "Europe",
    "Indian",
    "Pacific",
)

# tzdata links these to a zone in another country, whose government may one day choose other rules.
_SUCCESSORS_AT_HOME = {
    "Africa/Asmera": "Africa/Asmara",
    "Africa/Timbuktu": "Africa/Bamako",
    "America/Coral_Harbour": "America/Atikokan",
    "America/Virgin": "America/St_Thomas",
    "Antarctica/South_Pole": "Antarctica/McMurdo",
    "Atlantic/Jan_Mayen": "Arctic/Longyearbyen",
    "Iceland": "Atlantic/Reykjavik",
    "Pacific/Ponape": "Pacific/Pohnpei",
    "Pacific/Truk": "Pacific/Chuuk",
    "Pacific/Yap": "Pacific/Chuuk",
}
_OFFSET = re.compile(r"(?:etc/)?(?:utc|gmt)? ?[+-] ?([0-9:.]+)")
_OTHER_NAMES_FOR_UTC = re.compile(r"z|(?:etc/)?(?:utc|uct|zulu|universal)|etc/(?:gmt0?|greenwich)|gmt0")
_LONGEST_NAME = 64


class ZoneNames:
    """The names of one release: `current` ones stay as they are, and `links` lead from old ones."""

    def __init__(self, current: Iterable[str], links: Mapping[str, str]) -> None:
        places = set(current) - {"UTC"}
        self.stored = tuple(sorted({*places, "UTC"}))
        self._spellings = {name.lower(): name for name in places}
        self._cities = {name.rpartition("/")[2].lower(): name for name in sorted(places)}
        self._aliases: dict[str, str] = {}
        for old, target in {**links, **_SUCCESSORS_AT_HOME}.items():
            successor = target if target in places else links.get(target, "")
            if old in places or successor not in places:
                continue
            if old.partition("/")[0] in AREAS:
                self._spellings[old.lower()] = successor
                self._cities.setdefault(old.rpartition("/")[2].lower(), successor)
            else:
                self._aliases[old.lower()] = successor

    def spelling(self, name: str) -> str:
        name = name.strip()
        if name == "UTC":
            return name
        key = name[:_LONGEST_NAME].lower()
        stored = self._spellings.get(key)
        if stored is None:
            problem, suggestion = self._diagnose(key)
            fix = suggestion or "UTC, or an IANA name in the form Area/City, such as Europe/London"
            raise TimingError("timeZone", f"{quote(name)} {problem}. Use {fix}.")
        return stored

    def _diagnose(self, key: str) -> tuple[str, str | None]:
        """What is wrong with a refused name, and the name that was probably meant."""
        if not key:
            return "is empty", None
        if _OTHER_NAMES_FOR_UTC.fullmatch(key):
            return "is not how UTC is written here", "UTC"
        if offset := _OFFSET.fullmatch(key):
            is_zero = not offset[1].strip("0:.")
            return "is a fixed offset, which cannot follow clock changes", "UTC" if is_zero else None
        if key.upper() in ABBREVIATIONS:
            return "is an abbreviation, which does not say whose rules apply", ABBREVIATIONS[key.upper()]
        if key in self._aliases:
            return "is a legacy alias", self._aliases[key]
        if key.endswith(" time"):
            region = re.sub(r"( standard| daylight| summer)? time$", "", key)
            return "is a Windows or everyday name, not an IANA one", WINDOWS_NAMES.get(region)
        return "is not a known time zone", self._nearest(key.replace(" ", "_").replace("\\", "/"))

    def _nearest(self, key: str) -> str | None:
        city = key.rpartition("/")[2]
        if exact := self._spellings.get(key) or self._cities.get(city):
            return exact
        # Whole names share long prefixes, which would make any two cities of an area look alike.
        close = get_close_matches(city, self._cities, n=1, cutoff=0.8)
        return self._cities[close[0]] if close else None
