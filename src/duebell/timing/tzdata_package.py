"""Reads a copy of the `tzdata` package as plain files. None of its code is run."""

import ast
import hashlib
import re
from base64 import urlsafe_b64encode
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from duebell.timing.errors import TzdataError
from duebell.timing.zone_names import AREAS, ZoneNames

_LINK = re.compile(r"^L (\S+) (\S+)$", re.MULTILINE)
_ZONE = re.compile(r"^Z (\S+) ", re.MULTILINE)
_COUNTRY_ZONE = re.compile(r"^([A-Z]{2})\t\S+\t(\S+)", re.MULTILINE)
_CHECKSUM = re.compile(r"^tzdata/([^,]+),sha256=([^,]+),", re.MULTILINE)
_LAST_COUNTRY = "ZW"


class Release(NamedTuple):
    version: str
    rules: dict[str, bytes]
    names: ZoneNames


def installed_package() -> Path:
    spec = find_spec("tzdata")
    if spec is None or spec.origin is None:
        raise TzdataError("it is not installed")
    return Path(spec.origin).parent


def package_in(directory: Path) -> Path:
    """The package in a folder that pip filled. Naming the package itself is as good."""
    with suppress(RuntimeError):  # no such user
        directory = directory.expanduser()  # a shell leaves the ~ of --tzdata=~/DIR alone
    if not directory.is_dir():
        raise TzdataError("there is no such folder")
    for package in (directory / "tzdata", directory):
        if (package / "zoneinfo").is_dir():
            return package
    raise TzdataError("it holds no tzdata package")


def read_release(package: Path) -> Release:
    version = _iana_version(_read_bytes(package / "__init__.py"))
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
    _compare_checksums(package, rules)
    return Release(version, rules, ZoneNames(current | (declared - links.keys()), links))


def _iana_version(module: bytes) -> str:
    with suppress(SyntaxError, ValueError):
        for statement in ast.parse(module).body:
            match statement:
                case ast.Assign([ast.Name("IANA_VERSION")], ast.Constant(str(version))):
                    return version
    raise TzdataError("tzdata/__init__.py names no IANA release")


def _compare_checksums(package: Path, rules: dict[str, bytes]) -> None:
    """A zone file has no checksum of its own, so one wrong byte can load and give a wrong hour."""
    release = _checksum(_read_bytes(package / "__init__.py"))
    for record in package.parent.glob("tzdata-*.dist-info/RECORD"):
        recorded = dict(_CHECKSUM.findall(_read_text(record)))
        if recorded.get("__init__.py") != release:
            continue  # pip leaves the records of other releases behind
        for name, tzif in rules.items():
            if recorded.get(f"zoneinfo/{name}") != _checksum(tzif):
                raise TzdataError(f"the zone file for {name} is not the one that pip installed")


def _checksum(content: bytes) -> str:
    return urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")


def _read_bytes(path: Path) -> bytes:
    if not path.is_file():
        raise TzdataError(f"{path.parent.name}/{path.name} is missing")
    return path.read_bytes()


def _read_text(path: Path) -> str:
    return _read_bytes(path).decode(errors="replace")
