"""Reading a request's timing fields, and the times, warnings and words that follow from them."""

import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from duebell.timing.advice import timing_warnings
from duebell.timing.describe import describe
from duebell.timing.errors import TimingError
from duebell.timing.instants import (
    HOUR,
    LAST_INSTANT,
    MINUTE,
    format_instant,
    format_local,
    from_datetime,
    parse_instant,
    to_datetime,
)
from duebell.timing.preview import PreviewTime, preview
from duebell.timing.recurrence import At, Cron, Every, LocalAt, read_recurrence
from duebell.timing.timetable import Time, Timetable

NOW = 1_798_761_600_000  # 2027-01-01T00:00:00Z
LONDON = "Europe/London"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2027-01-01T00:00:00Z", NOW),
        (" 2027-01-01t00:00z\n", NOW),
        ("2027-01-01 01:00:00 +0100", NOW),
        ("2027-01-01 01:00:00+01", NOW),
        ("2026-12-31T20:30:00-03:30", NOW),
        ("2027-01-01T00:00:00.5Z", NOW + 500),
        ("2027-01-01T00:00:00.999999999Z", NOW + 999),
        ("1970-01-01T00:00:00Z", 0),
        ("2999-12-31T23:59:59.999Z", LAST_INSTANT),
    ],
)
def test_instants_are_read_as_people_write_them(text, expected):
    assert parse_instant(text, "startsAt") == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("2027-01-01", "no time of day"),
        ("09:00", "no date"),
        ("2027-01-01T00:00", "no offset"),
        ("1798761600", "bare number"),
        ("01/02/2027 09:00", "could be swapped"),
        ("2027-01-01 9:00 pm", "24-hour"),
        ("2027-01-01T00:00:00 01:00", "%2B"),
        ("2027-01-01 09:00 EST", "names a time zone"),
        ("2027-02-29T00:00Z", "not a real date"),
        ("2027-01-01T24:00Z", "not a real date"),
        ("2027-01-01T00:00+24:00", "impossible offset"),
        ("1969-12-31T23:59:59.999Z", "1970 to 2999"),
        ("0001-01-01T00:00+23:59", "1970 to 2999"),
        ("3000-01-01T00:00Z", "1970 to 2999"),
        ("\uff12027-01-01T00:00Z", "not an RFC 3339"),
        ("tomorrow", "not an RFC 3339"),
        ("2027-01-01T00:00:00." + "1" * 90 + "Z", "longer than"),
    ],
)
def test_other_spellings_are_refused_with_the_cause(text, cause):
    with pytest.raises(TimingError, match=re.escape(cause)) as refusal:
        parse_instant(text, "startsAt")
    assert refusal.value.field == "startsAt"


def test_instants_and_local_times_are_written_in_one_form():
    assert format_instant(NOW + 7) == "2027-01-01T00:00:00.007Z"
    assert format_instant(NOW) == "2027-01-01T00:00:00.000Z"
    assert [format_local(NOW), format_local(NOW + 70)] == ["2027-01-01T00:00:00", "2027-01-01T00:00:00.070"]
    assert from_datetime(to_datetime(LAST_INSTANT)) == LAST_INSTANT


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"at": "2027-01-01T01:00+01:00"}, At(NOW)),
        ({"at": "2027-01-01T09:00", "time_zone": " asia/calcutta"}, LocalAt(NOW + 9 * HOUR, "Asia/Kolkata")),
        ({"delay_seconds": 0}, At(NOW)),
        ({"delay_seconds": 315_360_000}, At(NOW + 315_360_000_000)),
        ({"every_seconds": 60}, Every(60)),
        ({"every_seconds": 31_536_000}, Every(31_536_000)),
        ({"cron": " 0  9 * * mon ", "time_zone": "EUROPE/LONDON"}, Cron("0  9 * * mon", LONDON)),
    ],
)
def test_each_kind_is_read(fields, expected, tzdata):
    assert read_recurrence(**fields, now=NOW, tzdata=tzdata) == expected


@pytest.mark.parametrize(
    ("fields", "field", "cause"),
    [
        ({}, "", "exactly one"),
        ({"time_zone": LONDON}, "", "exactly one"),
        ({"delay_seconds": 0, "cron": "@daily"}, "", "delaySeconds and cron"),
        ({"delay_seconds": -1}, "delaySeconds", "0 to 315,360,000"),
        ({"delay_seconds": 315_360_001}, "delaySeconds", "0 to 315,360,000"),
        ({"delay_seconds": True}, "delaySeconds", "whole number"),
        ({"every_seconds": 59}, "everySeconds", "60 to 31,536,000"),
        ({"every_seconds": 10**5000}, "everySeconds", "60 to 31,536,000"),
        ({"every_seconds": 60, "time_zone": "UTC"}, "timeZone", "elapsed time"),
        ({"delay_seconds": 60, "time_zone": LONDON}, "timeZone", "elapsed time"),
        ({"at": "2027-01-01T00:00Z", "time_zone": LONDON}, "timeZone", "exact instant"),
        ({"at": "2027-01-01T00:00"}, "at", "Add timeZone"),
        ({"at": "0001-01-01T00:00", "time_zone": LONDON}, "at", "1970 to 2999"),
        ({"at": "2999-12-31T23:00", "time_zone": "America/Lima"}, "at", "1970 to 2999"),
        ({"cron": "@daily", "time_zone": ""}, "timeZone", "empty"),
    ],
)
def test_bad_fields_are_refused_by_name(fields, field, cause, tzdata):
    with pytest.raises(TimingError, match=cause) as refusal:
        read_recurrence(**fields, now=NOW, tzdata=tzdata)
    assert refusal.value.field == field


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.text(st.characters(exclude_categories=[]) | st.sampled_from("0159*/,-:TZ@#L ")))
@example("\ud800\x00")
@example("9" * 1_000_000)
@example("\U0001f514" * 60)
def test_any_text_is_read_or_gets_a_short_plain_refusal(tzdata, text):
    for fields in (
        {"at": text},
        {"at": f"2027-01-01T{text}"},
        {"cron": text},
        {"cron": f"0 0 * * {text}"},
        {"cron": "@daily", "time_zone": text},
    ):
        try:
            recurrence = read_recurrence(**fields, now=NOW, tzdata=tzdata)
        except TimingError as error:
            assert error.detail.isascii() and error.detail.isprintable() and len(error.detail) < 300
        else:
            assert Timetable(recurrence, tzdata, anchor=0).first_after(0)


def test_an_interval_keeps_to_its_grid(tzdata):
    timetable = Timetable(Every(3600), tzdata, anchor=NOW + 7)
    assert timetable.first_after(0) == timetable.first_after(NOW + 7) == Time(NOW + HOUR + 7, None)
    assert timetable.last_until(NOW + HOUR + 6) is None
    far = NOW + 7 + 5_000_000 * HOUR
    assert [timetable.first_after(instant).at for instant in (far - 1, far)] == [far, far + HOUR]
    assert [timetable.last_until(instant).at for instant in (far - 1, far)] == [far - HOUR, far]


def test_a_start_anchors_the_grid_even_in_the_past(tzdata):
    timetable = Timetable(Every(3600), tzdata, anchor=NOW + 7, starts_at=5 * MINUTE)
    assert timetable.first_after(NOW).at == NOW + 5 * MINUTE


@pytest.mark.parametrize("recurrence", [Every(3600), Cron("@hourly", LONDON)])
def test_bounds_are_inclusive(recurrence, tzdata):
    timetable = Timetable(recurrence, tzdata, anchor=0, starts_at=NOW, ends_at=NOW + 2 * HOUR)
    assert [time.at for time in preview(timetable, 0, 9)] == [NOW, NOW + HOUR, NOW + 2 * HOUR]
    assert timetable.last_until(NOW - 1) is None
    assert [timetable.last_until(instant).at for instant in (NOW, 10**30)] == [NOW, NOW + 2 * HOUR]


@pytest.mark.parametrize("recurrence", [Every(3600), Cron("@hourly", "Pacific/Kiritimati")])
def test_times_end_with_the_year_2999(recurrence, tzdata):
    timetable = Timetable(recurrence, tzdata, anchor=0)
    last = timetable.last_until(10**30).at
    assert format_instant(last) == "2999-12-31T23:00:00.000Z"
    assert timetable.first_after(last) is timetable.first_after(10**30) is None
    assert 0 <= timetable.first_after(-(10**30)).at <= HOUR


@pytest.mark.parametrize(
    ("at", "zone", "runs", "local", "note", "codes"),
    [
        ("2027-07-01T09:00Z", None, "2027-07-01T09:00Z", "09:00:00+00:00", None, []),
        ("2026-07-01T09:00Z", None, "2026-07-01T09:00Z", "09:00:00+00:00", None, ["at_in_past"]),
        ("2027-07-01T09:00:01.5", LONDON, "2027-07-01T08:00:01.5Z", "09:00:01.500+01:00", None, []),
        ("2027-01-01T08:00", "Asia/Tokyo", "2026-12-31T23:00Z", "08:00:00+09:00", None, ["at_in_past"]),
        (
            "2027-03-28T01:30:00.5",
            LONDON,
            "2027-03-28T01:00Z",
            "02:00:00+01:00",
            "gap",
            ["local_time_skipped"],
        ),
        (
            "2027-10-31T01:30",
            LONDON,
            "2027-10-31T00:30Z",
            "01:30:00+01:00",
            "repeated",
            ["local_time_repeated"],
        ),
    ],
)
def test_a_one_shot_has_one_time(at, zone, runs, local, note, codes, tzdata):
    recurrence = read_recurrence(at=at, time_zone=zone, now=NOW, tzdata=tzdata)
    timetable, instant = Timetable(recurrence, tzdata, anchor=NOW), parse_instant(runs, "")
    assert preview(timetable, 0, 5) == [PreviewTime(instant, f"{at[:11]}{local}", note)]
    assert timetable.last_until(instant - 1) is None
    assert timetable.last_until(instant) == Time(instant, recurrence.local if zone else None)
    assert [advice.code for advice in timing_warnings(recurrence, NOW, tzdata)] == codes


@pytest.mark.parametrize(
    "recurrence", [Cron("bad", "UTC"), Cron("@daily", "Europe/Gone"), LocalAt(NOW, "Europe/Gone"), Every(0)]
)
def test_unusable_stored_timing_fails_on_lookup_and_not_before(recurrence, tzdata):
    timetable = Timetable(recurrence, tzdata, anchor=0)
    for lookup in (timetable.first_after, timetable.last_until):
        with pytest.raises(TimingError):
            lookup(NOW)


@pytest.mark.parametrize(
    ("recurrence", "codes"),
    [
        (Cron("*/5 * * * *", LONDON), ["repeated_hour"]),
        (Cron("@hourly", "Australia/Lord_Howe"), ["repeated_hour"]),
        (Cron("0 0-23 * * MON", LONDON), ["repeated_hour"]),
        (Cron("*/5 * * * *", "UTC"), []),
        (Cron("*/5 * * * *", "America/Sao_Paulo"), []),
        (Cron("30 1 * * *", LONDON), []),
        (Every(300), []),
        (At(NOW), []),
    ],
)
def test_only_every_hour_expressions_in_changing_zones_are_warned_of(recurrence, codes, tzdata):
    assert [advice.code for advice in timing_warnings(recurrence, NOW, tzdata)] == codes


@pytest.mark.parametrize(
    ("expression", "codes"),
    [
        ("0 9 8-14 * TUE", ["either_day"]),
        ("0 0 9 1-31 * tue", ["either_day"]),
        ("0 9 */31,1-7 * MON", []),
        ("0 9 8-14 * *", []),
        ("@weekly", []),
    ],
)
def test_two_day_fields_of_which_either_may_match_are_warned_of(expression, codes, tzdata):
    assert [advice.code for advice in timing_warnings(Cron(expression, "UTC"), NOW, tzdata)] == codes


@pytest.mark.parametrize(
    ("recurrence", "words"),
    [
        (At(NOW), "Once, on 2027-01-01 at 00:00 (UTC)"),
        (LocalAt(NOW + 5000, LONDON), "Once, on 2027-01-01 at 00:00:05 (Europe/London)"),
        (Every(3600), "Every hour"),
        (Every(5400), "Every 1 hour 30 minutes"),
        (Every(172_800), "Every 2 days"),
        (Cron("0 9 * * 1-5", LONDON), "At 09:00 on Monday through Friday (Europe/London)"),
        (Cron("0 9 1-31 * MON", "UTC"), "At 09:00 every day (UTC)"),
        (Cron("0 9 21 * *", "UTC"), "At 09:00 on the 21st day of every month (UTC)"),
        (Cron("*/45 0 * * *", "UTC"), "At 00:00 and 00:45 every day (UTC)"),
        (Cron("0 9 * * 0,7", "UTC"), "At 09:00 on Sunday (UTC)"),
        (Cron("*/60 * * * *", "UTC"), "At the start of every hour (UTC)"),
        (Cron("0 9 13 * */7", "UTC"), "At 09:00 on the 13th day of month if it's on Sunday (UTC)"),
    ],
)
def test_descriptions(recurrence, words):
    assert describe(recurrence) == words
