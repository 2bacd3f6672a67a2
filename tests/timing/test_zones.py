import json
import re
import shutil
import struct
import sys
import tomllib
from pathlib import Path

import pytest

from duebell.timing import zones
from duebell.timing.errors import TimingError, TzdataError
from duebell.timing.instants import HOUR
from duebell.timing.tzdata_package import installed_package
from duebell.timing.zones import PINNED_RELEASE, Tzdata, release_order

SPELLINGS = json.loads((Path(__file__).parent / "cases" / "zone-spellings.json").read_text())


@pytest.mark.parametrize(("typed", "stored"), SPELLINGS["stored"].items())
def test_one_spelling_is_stored(typed, stored, tzdata):
    assert tzdata.spelling(typed) == tzdata.spelling(f" {typed.upper()}\n") == stored


@pytest.mark.parametrize("name", SPELLINGS["refused"])
def test_other_names_are_refused(name, tzdata):
    with pytest.raises(TimingError) as refusal:
        tzdata.spelling(name)
    assert refusal.value.field == "timeZone"


def test_every_stored_name_stays_itself(tzdata):
    assert "UTC" in tzdata.names and len(tzdata.names) > 400
    assert [tzdata.spelling(name) for name in tzdata.names] == sorted(tzdata.names)


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("EST", "abbreviation.*Use America/New_York"),
        ("utc", "Use UTC"),
        ("Etc/UTC", "Use UTC"),
        ("+00:00", r"fixed offset.*Use UTC\.$"),
        ("Etc/GMT+5", "fixed offset.*Area/City"),
        ("US/Eastern", "Use America/New_York"),
        ("Japan", "Use Asia/Tokyo"),
        ("Iceland", "Use Atlantic/Reykjavik"),
        ("Pacific Standard Time", "Windows.*Use America/Los_Angeles"),
        ("Europe/Londn", "Use Europe/London"),
        ("new york", "Use America/New_York"),
        ("Europe/Munich", "Area/City"),
    ],
)
def test_refusals_suggest_the_likely_name(name, advice, tzdata):
    with pytest.raises(TimingError, match=advice):
        tzdata.spelling(name)


def test_the_pinned_release_is_the_one_in_pyproject():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    number = ord(PINNED_RELEASE[4]) - ord("a") + 1
    assert f"tzdata=={PINNED_RELEASE[:4]}.{number}" in project["dependencies"]


def test_another_installed_release_is_refused(monkeypatch):
    monkeypatch.setattr(zones, "PINNED_RELEASE", "2020a")
    with pytest.raises(TzdataError, match="not the pinned 2020a"):
        Tzdata.load()


def test_releases_sort_by_age():
    releases = ["2025c", "2026a", "2026z", "2026za", "2027a"]
    assert sorted(releases[3:] + releases[:3], key=release_order) == releases


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    shutil.copytree(installed_package(), folder / "tzdata", ignore=shutil.ignore_patterns("__pycache__"))
    for record in installed_package().parent.glob("tzdata-*.dist-info"):
        shutil.copytree(record, folder / record.name)
    return folder


@pytest.fixture
def edit(folder):
    """Change a file of the copied release for one test. A change that gives None deletes the file."""
    originals = {}

    def edit(name, change):
        path = folder / "tzdata" / name
        content = path.read_bytes()
        originals.setdefault(path, content)
        if (changed := change(content)) is None:
            path.unlink()
        else:
            path.write_bytes(changed)

    yield edit
    for path, content in originals.items():
        path.write_bytes(content)


def test_a_folder_is_read_and_never_run(folder, edit, tzdata):
    edit("__init__.py", lambda _: b'raise SystemExit\nIANA_VERSION = "2031b"\n')
    release = Tzdata.load(folder)
    assert (release.version, release.names) == ("2031b", tzdata.names)


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("__init__.py", lambda _: b"\xff", "names no IANA release"),
        ("zoneinfo/zone.tab", lambda data: data[:-30], "zone.tab is damaged"),
        ("zoneinfo/tzdata.zi", lambda data: data[:-200], "tzdata.zi is damaged"),
        ("zoneinfo/Asia/Tokyo", lambda _: None, "Asia/Tokyo is missing"),
        ("zoneinfo/Africa/Cairo", lambda data: data[:-1], "'Africa/Cairo' is damaged"),
        ("zoneinfo/Europe/London", lambda _: tzif([], [0], "GMT0"), "wrong time for Europe/London"),
    ],
)
def test_a_damaged_folder_gives_one_clear_line(folder, edit, name, change, cause):
    edit("__init__.py", lambda _: b'IANA_VERSION = "2031b"')  # so that no checksum gives it away
    edit(name, change)
    with pytest.raises(TzdataError, match=cause) as error:
        Tzdata.load(folder)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize("name", [".", "missing", "nul\x00", "x" * 5000], ids=lambda name: name[:3])
def test_an_empty_or_missing_folder_says_how_to_fill_it(tmp_path, name):
    with pytest.raises(TzdataError, match="pip install --target"):
        Tzdata.load(tmp_path / name)


def test_a_folder_may_be_named_from_home_or_by_its_package(folder, monkeypatch):
    monkeypatch.setenv("HOME", str(folder.parent))
    for name in (f"~/{folder.name}", folder / "tzdata"):
        assert Tzdata.load(Path(name)).version == PINNED_RELEASE
    with pytest.raises(TzdataError, match="no such folder"):
        Tzdata.load(Path("~no-such-user/tzdata"))


def test_a_missing_package_says_how_to_get_one(monkeypatch):
    monkeypatch.setitem(sys.modules, "tzdata", None)
    with pytest.raises(TzdataError, match=r"not installed\. Reinstall duebell"):
        Tzdata.load()


def test_a_wrong_byte_that_leaves_a_zone_file_loadable_is_found_by_its_checksum(folder, edit):
    edit("zoneinfo/Asia/Tokyo", lambda data: data.replace(b"JST-9", b"JST-8"))
    with pytest.raises(TzdataError, match="Asia/Tokyo is not the one that pip installed"):
        Tzdata.load(folder)

    # With another release in the folder, that record is one that pip has left behind.
    edit("__init__.py", lambda _: b'IANA_VERSION = "2031b"')
    assert Tzdata.load(folder).resolve("Asia/Tokyo", 12 * HOUR) == 4 * HOUR


def test_a_zone_file_cut_anywhere_is_refused(tzdata):
    whole = tzdata.rules("Antarctica/Troll")
    for length in range(len(whole)):
        with pytest.raises(TzdataError):
            Tzdata.from_rules("2026a", {"Antarctica/Troll": whole[:length]})


def test_a_wrong_byte_in_a_zone_file_is_refused_or_leaves_it_loadable(tzdata):
    whole = tzdata.rules("Europe/Lisbon")
    outcomes = set()
    for position in range(len(whole) - 110, len(whole)):
        for byte in (b"\x01", b"9", b"\xe7"):
            rules = {"Europe/Lisbon": whole[:position] + byte + whole[position + 1 :]}
            try:
                outcomes.add(type(Tzdata.from_rules("2026a", rules).resolve("Europe/Lisbon", 10**13)))
            except TzdataError:
                outcomes.add(TzdataError)
    assert outcomes == {int, TzdataError}


def test_a_renamed_zone_keeps_working(folder, edit, tzdata):
    edit("zoneinfo/zone.tab", lambda data: data.replace(b"Europe/Kyiv", b"Europe/Kiev"))
    edit("zoneinfo/tzdata.zi", lambda data: data.replace(b"Z Europe/Kyiv", b"Z Europe/Kiev"))
    edit("zoneinfo/tzdata.zi", lambda data: data.replace(b"Kyiv Europe/Kiev", b"Kiev Europe/Kyiv"))
    release = Tzdata.load(folder)
    assert release.spelling("Europe/Kyiv") == "Europe/Kiev"
    assert release.has_zone("Europe/Kyiv")
    assert release.resolve("Europe/Kyiv", 12 * HOUR) == 9 * HOUR
    assert release.fingerprint("Europe/Kyiv") == tzdata.fingerprint("Europe/Kyiv")


def test_a_zone_that_is_gone_is_an_error_and_never_utc(folder, edit):
    edit("zoneinfo/zone.tab", lambda data: re.sub(rb".*Antarctica/Troll.*\n", b"", data))
    edit("zoneinfo/tzdata.zi", lambda data: re.sub(rb"Z Antarctica/Troll.*\n", b"", data))
    edit("zoneinfo/Antarctica/Troll", lambda _: None)
    release = Tzdata.load(folder)
    assert not release.has_zone("Antarctica/Troll")
    assert release.fingerprint("Antarctica/Troll") is None
    for lookup in (release.zone, release.rules, release.spelling, lambda name: release.resolve(name, 0)):
        with pytest.raises(TimingError, match="Antarctica/Troll"):
            lookup("Antarctica/Troll")


def test_zones_can_be_rebuilt_from_their_rules(tzdata):
    copy = Tzdata.from_rules("2026a", {"Asia/Tokyo": tzdata.rules("Asia/Tokyo")})
    assert copy.resolve("Asia/Tokyo", 12 * HOUR) == 3 * HOUR
    assert copy.fingerprint("Asia/Tokyo") == tzdata.fingerprint("Asia/Tokyo")


def tzif(times, offsets, rule):
    """A zone file that starts on `offsets[0]` and moves to the next offset at each of `times`."""
    header = struct.Struct(">5s15x6L")
    return b"".join(
        [
            header.pack(b"TZif2", 0, 0, 0, 0, 0, 0),
            header.pack(b"TZif2", 0, 0, 0, len(times), len(offsets), 4),
            struct.pack(f">{len(times)}q", *times),
            bytes(range(1, len(times) + 1)),
            *(struct.pack(">lbb", offset, 0, 0) for offset in offsets),
            f"AAA\0\n{rule}\n".encode(),
        ]
    )


YEARLY = "AAA-1BBB,M3.5.0,M10.5.0/3"


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        (tzif([9], [0, 3600], "AAA-1"), tzif([9], [0, 3600], "<+01>-1"), True),
        (tzif([9], [0, 3600], "AAA-1"), tzif([-5, 9], [77, 0, 3600], "AAA-1"), True),
        (tzif([9], [0, 3600], "AAA-1"), tzif([4, 9, 20], [0, 0, 3600, 3600], "AAA-1"), True),
        (tzif([9], [0, 3600], "AAA-1"), tzif([10], [0, 3600], "AAA-1"), False),
        (tzif([9], [0, 3600], "AAA-1"), tzif([9], [60, 3600], "AAA-1"), False),
        (tzif([9], [0, 3600], YEARLY), tzif([9], [0, 3600], YEARLY.replace("M3", "M4")), False),
        (tzif([9], [0, 3600], YEARLY), tzif([9, 10**9], [0, 3600, 3600], YEARLY), False),
    ],
    ids=["abbreviation", "before 1970", "encoding", "moment", "offset", "yearly rule", "rule starts later"],
)
def test_fingerprints_follow_offsets_since_1970(a, b, same):
    release = Tzdata.from_rules("2026a", {"Europe/A": a, "Europe/B": b})
    assert (release.fingerprint("Europe/A") == release.fingerprint("Europe/B")) is same
