"""Durations as people type them."""

import re
from decimal import Decimal

_UNITS = {
    1: "s sec secs second seconds",
    60: "m min mins minute minutes",
    3_600: "h hr hrs hour hours",
    86_400: "d day days",
    604_800: "w week weeks",
}
_SECONDS_IN = {spelling: seconds for seconds, spellings in _UNITS.items() for spelling in spellings.split()}
_PART = r"([0-9]{1,12}(?:\.[0-9]{1,6})?)\s*([a-z]+)\s*"


def parse_duration(text: str) -> int:
    """The whole seconds in `90`, `90m`, `1.5h` or `1h 30m`. Raises ValueError, with the fix."""
    typed = text.strip().lower()
    if whole := re.fullmatch(r"([0-9]{1,12})(\.00?)?", typed):
        return int(whole[1])
    parts = re.findall(_PART, typed) if re.fullmatch(f"(?:{_PART})+", typed) else []
    if not parts or any(unit not in _SECONDS_IN for _, unit in parts):
        raise ValueError(
            f"{text[:40]!r} is not a duration. Write whole seconds, or use the units s, m, h, d and w, "
            "as in 90m or 2d."
        )
    if re.match(r"[0-9.\s]+M(?![A-Za-z])", text):  # a month, to systemd and ISO 8601
        raise ValueError(f"{text[:40]!r} could be minutes or months. Write m for minutes, or use d.")
    seconds = sum(Decimal(number) * _SECONDS_IN[unit] for number, unit in parts)
    if seconds % 1:
        raise ValueError(f"{text!r} is not a whole number of seconds. Round it.")
    return int(seconds)
