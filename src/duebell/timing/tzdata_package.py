"""Reads a copy of the `tzdata` package as plain files. None of its code is run."""

import re
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from duebell.timing.errors import TzdataError
from duebell.timing.zone_names import AREAS, ZoneNames

_VERSION = re.compile(r"""^IANA_VERSION = ["']([0-9]{4}[a-z]+)["']""", re.MULTILINE)
_LINK = re.compile(r"^L (\S+) (\S+)$", re.MULTILINE)
_ZONE = re.compile(r"^Z (\S+) ", re.MULTILINE)
_COUNTRY_ZONE = re.compile(r"^([A-Z]{2})\t\S+\t(\S+)", re.MULTILINE)
_LAST_COUNTRY = "ZW"


class Release(NamedTuple):
    version: str
    rules: dict[str, bytes]
    names: ZoneNames


def installed_package() -> Path:
    spec = find_spec("tzdata")
    if spec is None or spec.origin is None:
        raise TzdataError("the tzdata package is not installed")
    return Path(spec.origin).parent


def read_release(package: Path) -> Release:
    version = _VERSION.search(_read_text(package / "__init__.py"))
    if version is None:
        raise TzdataError("tzdata/__init__.py names no IANA release")
    folder = package / "zoneinfo"
    source = _read_text(folder / "tzdata.zi")
    links = {old: target for target, old in _LINK.findall(source)}
    listed = _COUNTRY_ZONE.findall(_read_text(folder / "zone.tab"))
    if not any(country == _LAST_COUNTRY for country, _ in listed):
        raise TzdataError("zone.tab is damaged or cut short")

    current = {name for _, name in listed}
    declared = {name for name in (*_ZONE.findall(source), *links) if name.partition("/")[0] in AREAS}
    present = {
        path.relative_to(folder).as_posix()
        for area in AREAS
        for path in (folder / area).rglob("[A-Z]*")
        if path.is_file()
    }
    if present - declared - current:
        raise TzdataError("tzdata.zi is damaged or cut short")
    rules = {name: _read_bytes(folder / name) for name in sorted({"UTC", *current, *declared})}
    return Release(version[1], rules, ZoneNames(current | (declared - links.keys()), links))


def _read_bytes(path: Path) -> bytes:
    if not path.is_file():
        raise TzdataError(f"{path.parent.name}/{path.name} is missing")
    return path.read_bytes()


def _read_text(path: Path) -> str:
    return _read_bytes(path).decode(errors="replace")
