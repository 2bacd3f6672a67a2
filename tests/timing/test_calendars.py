"""Cron version 2, cycles and calendars, by example."""

import json
from datetime import date

import pytest
from typer import Typer
from typer.testing import CliRunner

from duebell.cli.schedules.next_runs import next_runs
from duebell.timing.advice import timing_warnings
from duebell.timing.calendar import Calendar, CalendarRule, Cycle
from duebell.timing.cron import has_one_time_of_day, parse_cron
from duebell.timing.describe import describe
from duebell.timing.errors import TimingError
from duebell.timing.instants import LAST_INSTANT, parse_instant
from duebell.timing.preview import dropped, preview
from duebell.timing.recurrence import Cron, read_recurrence
from duebell.timing.timetable import Timetable
from tests.timing.reference import dates

BANK = Calendar(holidays={date(2027, 5, 3): "May Day", date(2027, 5, 31): "Spring Bank Holiday"})
NEVER_OPEN = Calendar(weekend=frozenset(range(7)))


def instant(text):
    return parse_instant(f"{text}Z", "")


MAY = instant("2027-05-01T00:00")


@pytest.fixture
def timetable(tzdata):
    return lambda expression, **rest: Timetable(Cron(expression, "UTC"), tzdata, anchor=0, **rest)


@pytest.mark.parametrize(
    ("expression", "on_closed", "offset", "expected"),
    [
        ("0 17 L * *", "previous", 0, ("2027-05-28", "2027-05-31", "Spring Bank Holiday")),
        ("0 9 1 * *", "next", 2, ("2027-05-06", "2027-05-01", None)),
        ("0 9 * * *", "skip", 0, ("2027-05-04", None, None)),
        ("0 9 * * FRI,SAT", "previous", 0, ("2027-05-07", None, None)),
    ],
)
def test_the_preview_says_where_a_run_came_from(timetable, expression, on_closed, offset, expected):
    [time] = preview(timetable(expression, calendar=CalendarRule(BANK, on_closed, offset)), MAY, 1)
    assert (time.local[:10], time.moved_from, time.holiday) == expected


def test_each_dropped_date_is_listed_once_up_to_the_limit(timetable):
    skipping = timetable("* * * * *", calendar=CalendarRule(BANK))
    assert [(each.local, each.holiday) for each in dropped(skipping, MAY, LAST_INSTANT, 3)] == [
        ("2027-05-01T00:01:00+00:00", None),
        ("2027-05-02T00:00:00+00:00", None),
        ("2027-05-03T00:00:00+00:00", "May Day"),
    ]


def test_a_fortnight_follows_clock_changes(tzdata):
    start = instant("2027-03-13T00:00")  # a Saturday, so the first match is in the following week
    fridays = Cron("0 9 * * FRI", "Europe/London")
    times = preview(Timetable(fridays, tzdata, anchor=0, starts_at=start, cycle=Cycle("weeks", 2)), 0, 2)
    assert [time.local for time in times] == ["2027-03-19T09:00:00+00:00", "2027-04-02T09:00:00+01:00"]


@pytest.mark.parametrize(
    ("expression", "rule", "cycle"),
    [
        ("* * * * *", CalendarRule(NEVER_OPEN), None),
        ("0 9 * * *", CalendarRule(NEVER_OPEN, "next", -30), None),
        ("0 9 * * *", CalendarRule(NEVER_OPEN, "previous", 30), None),
        ("0 9 * * SUN", CalendarRule(BANK), None),
        ("0 9 * * *", CalendarRule(BANK), Cycle("days", 7)),
    ],
)
def test_a_timetable_with_no_run_gives_none(timetable, expression, rule, cycle):
    never = timetable(expression, calendar=rule, cycle=cycle, starts_at=MAY)
    assert never.first_after(0) is never.last_until(LAST_INSTANT) is never.first_from_match(0) is None


def test_years_of_closed_days_are_crossed(timetable):
    shut = Calendar(closed=frozenset(dates(date(2027, 5, 1), date(2040, 1, 1))))
    minutes = timetable("* * * * *", calendar=CalendarRule(shut))
    assert minutes.first_after(MAY).at == instant("2040-01-02T00:00")
    assert minutes.last_until(instant("2040-01-01T12:00")).at == instant("2027-04-30T23:59")


def test_a_move_needs_one_time_of_day_and_a_cycle_needs_a_start(timetable):
    assert has_one_time_of_day("0 9,9 L * *") and not has_one_time_of_day("0,30 9 L * *")
    with pytest.raises(TimingError, match="one time of day"):
        timetable("0,30 9 * * *", calendar=CalendarRule(BANK, "next")).first_after(MAY)
    with pytest.raises(TimingError, match="startsAt"):
        timetable("0 9 * * *", cycle=Cycle("days", 2)).first_after(MAY)


@pytest.mark.parametrize("days", ["L * *", "1,l-3 * *", "15w * *", "LW * *", "* * tue#2", "* * MON,FRI#L"])
def test_version_2_is_an_opt_in(days, tzdata):
    with pytest.raises(TimingError, match="cronVersion: 2"):
        read_recurrence(cron=f"0 9 {days}", now=MAY, tzdata=tzdata)
    recurrence = read_recurrence(cron=f"0 9 {days}", cron_version=2, now=MAY, tzdata=tzdata)
    assert timing_warnings(recurrence, MAY, tzdata) == []


@pytest.mark.parametrize(
    ("days", "advice"),
    [
        *((f"* * {term}", "three-letter name") for term in ("2#2", "5L", "FRIL", "L", "TUE#6", "MON-FRI#1")),
        *((f"{term} * *", "no range or step") for term in ("L-31", "L-3W", "1-5W", "L/2", "W", "1-L")),
        *((days, "never matches") for days in ("L-29 2 *", "31W 4 *", "*/31 * TUE#2", "15W * */7")),
        ("32W * *", "1 to 31"),
        ("? * TUE#2", "Write \\* instead"),
    ],
)
def test_version_2_refusals_say_what_to_write(days, advice):
    with pytest.raises(TimingError, match=advice):
        parse_cron(f"0 9 {days}", 2)


@pytest.mark.parametrize(
    ("days", "cycle", "words"),
    [
        ("L * *", None, "on the last day of every month"),
        ("L-3 2 *", None, "on the third day before the last day of February"),
        ("1,21W * *", None, "on the first day and the weekday nearest the 21st of every month"),
        ("* * TUE#2,FRI#L", None, "on the second Tuesday and the last Friday of every month"),
        ("LW * MON", None, "on the last weekday of every month and on Monday"),
        ("L * */7", None, "on the last day of every month if it's Sunday"),
        ("* * FRI", Cycle("weeks", 2), "on Friday, every other week"),
        ("* * *", Cycle("days", 101), "every 101st day"),
        ("* * *", Cycle("weeks", 2), "every day of every other week"),
        ("L * *", Cycle("months", 3), "on the last day of every third month"),
    ],
)
def test_days_and_cycles_in_words(days, cycle, words):
    assert describe(Cron(f"0 9 {days}", "UTC"), cycle) == f"At 09:00 {words} (UTC)"


@pytest.mark.parametrize(
    ("on_closed", "offset", "words"),
    [
        ("skip", 0, "skipped when the calendar bank is closed"),
        ("previous", 0, "moved to the previous open day when the calendar bank is closed"),
        ("skip", -1, "skipped when the calendar bank is closed, then shifted 1 open day earlier"),
    ],
)
def test_calendars_in_words(on_closed, offset, words):
    assert (
        describe(Cron("0 9 * * *", "UTC"), None, "bank", on_closed, offset)
        == f"At 09:00 every day (UTC), {words}"
    )


def test_the_next_command_takes_the_version():
    app = Typer()
    app.command()(next_runs)
    arguments = ["0 9 LW * *", "--after", "2027-07-01", "-n", "1", "--json"]
    assert CliRunner().invoke(app, arguments).exit_code == 2
    answer = json.loads(CliRunner().invoke(app, [*arguments, "--cron-version", "2"]).stdout)
    assert answer["times"] == [
        {"at": "2027-07-30T09:00:00.000Z", "local": "2027-07-30T09:00:00+00:00", "note": None}
    ]
