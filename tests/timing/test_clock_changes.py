"""Cron around real clock changes, against recorded cases and a reference that only watches a clock."""

import json
import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from duebell.timing.errors import TimingError
from duebell.timing.instants import DAY, HOUR, MINUTE, format_instant, from_datetime, parse_instant
from duebell.timing.preview import preview
from duebell.timing.recurrence import Cron, read_recurrence
from duebell.timing.timetable import Time, Timetable
from duebell.timing.tzif import _read_offsets

CASES_FILE = Path(__file__).parent / "cases" / "cron.json"
CASES = json.loads(CASES_FILE.read_text())
ONE_MINUTE = timedelta(minutes=1)
CHANGES = [
    ("Australia/Lord_Howe", "2027-04-03T15:00Z"),
    ("Australia/Lord_Howe", "2027-10-02T15:30Z"),
    ("America/Santiago", "2023-04-02T03:00Z"),
    ("America/Santiago", "2023-09-03T04:00Z"),
    ("Antarctica/Troll", "2025-03-30T01:00Z"),
    ("Antarctica/Troll", "2025-10-26T01:00Z"),
    ("Pacific/Chatham", "2025-04-05T14:00Z"),
    ("Pacific/Chatham", "2025-09-27T14:00Z"),
    ("Pacific/Apia", "2011-12-30T10:00Z"),
    ("Europe/London", "2027-03-28T01:00Z"),
    ("Europe/London", "2027-10-31T01:00Z"),
    ("Europe/Dublin", "2025-10-26T01:00Z"),
    ("America/Nuuk", "2025-03-30T01:00Z"),
    ("America/St_Johns", "2006-10-29T02:31Z"),
    ("Antarctica/Vostok", "1994-01-31T17:00Z"),
    ("Asia/Almaty", "2024-02-29T18:00Z"),
]


@cache
def new_readings(zone, change):
    """For each minute within a day and a half of a change, the readings that clocks reach or jump over."""
    start = datetime.fromtimestamp(change // 1000, UTC) - timedelta(hours=36)
    reached = start.astimezone(zone).replace(tzinfo=UTC)
    readings = []
    for minute in range(1, 72 * 60):
        moment = start + minute * ONE_MINUTE
        while reached < moment.astimezone(zone).replace(tzinfo=UTC):
            reached += ONE_MINUTE
            readings.append((from_datetime(moment), reached))
    return readings


def reference_times(zone, change, minutes, hours, weekdays):
    times = {}
    for instant, reading in new_readings(zone, change):
        if reading.minute in minutes and reading.hour in hours and reading.isoweekday() in weekdays:
            times.setdefault(instant, from_datetime(reading))
    return [Time(at, local) for at, local in times.items()]


def as_field(values, size):
    return "*" if len(values) == size else ",".join(map(str, sorted(values)))


def some_of(values):
    return st.just(set(values)) | st.sets(st.sampled_from(values), min_size=1, max_size=12)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_recorded_cases(case, tzdata):
    fields = {"cron": case["cron"], "time_zone": case["timeZone"], "now": 0, "tzdata": tzdata}
    if case.get("refuse"):
        with pytest.raises(TimingError):
            read_recurrence(**fields)
        return
    timetable = Timetable(read_recurrence(**fields), tzdata, anchor=0)
    times = preview(timetable, parse_instant(case["after"], "after"), len(case["expect"]))
    assert [format_instant(time.at) for time in times] == case["expect"]


@pytest.mark.parametrize(("name", "when"), CHANGES)
@settings(derandomize=True, max_examples=12, deadline=None, database=None)
@given(minutes=some_of(range(60)), hours=some_of(range(24)), weekdays=some_of(range(1, 8)))
def test_lookups_in_both_directions_match_the_reference(tzdata, name, when, minutes, hours, weekdays):
    zone, change = tzdata.zone(name), parse_instant(when, "")
    before, after = (datetime.fromtimestamp(change // 1000 + shift, zone) for shift in (-1, 0))
    assert before.utcoffset() != after.utcoffset()
    expression = f"{as_field(minutes, 60)} {as_field(hours, 24)} * * {as_field(weekdays, 7)}"
    timetable = Timetable(Cron(expression, name), tzdata, anchor=0)
    expected = reference_times(zone, change, minutes, hours, weekdays)
    for earlier, later in pairwise(expected):
        if later[0] < change - HOUR // 2 or earlier[0] > change + 2 * HOUR:
            continue
        inside = {change - 1, change, change + 17 * MINUTE, (earlier[0] + later[0]) // 2, later[0] - 1}
        for instant in {earlier[0]} | {probe for probe in inside if earlier[0] <= probe < later[0]}:
            assert timetable.first_after(instant) == later
            assert timetable.last_until(instant) == earlier


def test_times_strictly_increase_in_every_accepted_zone(tzdata):
    start = parse_instant("2027-01-01T00:00Z", "")
    changes_crossed = 0
    for name in tzdata.names:
        zone = tzdata.zone(name)
        timetable = Timetable(Cron("*/30 * * * *", name), tzdata, anchor=0)
        hours = range(start // 1000, (start + 365 * DAY) // 1000, 3600)
        near_changes = []
        for week in range(0, len(hours) - 168, 168):
            if offset(zone, hours[week]) != offset(zone, hours[week + 168]):
                old = offset(zone, hours[week])
                near_changes.append(next(hour for hour in hours[week:] if offset(zone, hour) != old) * 1000)
        changes_crossed += len(near_changes)
        for instant in [start, *near_changes]:
            after = instant - 2 * HOUR
            times = [after] + [time.at for time in preview(timetable, after, 8)]
            assert len(times) == 9
            assert all(0 < later - earlier <= 2.5 * HOUR for earlier, later in pairwise(times)), name
    assert changes_crossed > 100


def offset(zone, second):
    return datetime.fromtimestamp(second, zone).utcoffset()


def test_no_zone_changes_its_clocks_twice_within_two_days(tzdata):
    for name in tzdata.names:
        transitions = _read_offsets(tzdata.rules(name)).transitions
        changes = [second for (_, old), (second, new) in pairwise(transitions) if new != old and second > 0]
        assert all(later - earlier > 2 * 86_400 for earlier, later in pairwise(changes)), name


def test_a_daily_time_in_the_changing_hour_runs_once_on_each_day_of_the_year(tzdata):
    start, end = parse_instant("2027-01-01T00:00Z", ""), parse_instant("2027-12-31T23:59Z", "")
    timetable = Timetable(Cron("30 1 * * *", "Europe/London"), tzdata, anchor=0, ends_at=end)
    times = preview(timetable, start, 1000)
    assert len(times) == len({time.local[:10] for time in times}) == 365
    assert [(format_instant(time.at), time.local, time.note) for time in times if time.note] == [
        ("2027-03-28T01:00:00.000Z", "2027-03-28T02:00:00+01:00", "gap"),
        ("2027-10-31T00:30:00.000Z", "2027-10-31T01:30:00+01:00", "repeated"),
    ]


def test_an_offset_with_seconds_is_exact(tzdata):
    timetable = Timetable(Cron("* * * * *", "Africa/Monrovia"), tzdata, anchor=0)
    assert [timetable.first_after(instant).at for instant in (29_999, 30_000)] == [30_000, 90_000]
    assert preview(timetable, 0, 1)[0].local == "1969-12-31T23:16:00-00:44:30"


RUN_CASES = """
import json, pathlib, sys
from duebell.timing.instants import format_instant, parse_instant
from duebell.timing.preview import preview
from duebell.timing.recurrence import Cron
from duebell.timing.timetable import Timetable
from duebell.timing.zones import Tzdata

tzdata = Tzdata.load()
for case in json.loads(pathlib.Path(sys.argv[1]).read_text()):
    if "expect" in case:
        timetable = Timetable(Cron(case["cron"], case["timeZone"]), tzdata, anchor=0)
        for time in preview(timetable, parse_instant(case["after"], ""), len(case["expect"])):
            print(format_instant(time.at))
"""


@pytest.mark.parametrize(
    ("host_zone", "host_database"), [("Australia/Sydney", "wrong"), ("XXX-13:45", "missing")]
)
def test_the_hosts_zone_and_zone_database_play_no_part(tzdata, tmp_path, host_zone, host_database):
    for case in CASES:
        path = tmp_path / "wrong" / case["timeZone"]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(tzdata.rules("Asia/Kathmandu"))
    environment = {**os.environ, "TZ": host_zone, "PYTHONTZPATH": str(tmp_path / host_database)}
    output = subprocess.check_output(
        [sys.executable, "-c", RUN_CASES, CASES_FILE], env=environment, text=True
    )
    assert output.split() == [instant for case in CASES for instant in case.get("expect", [])]
