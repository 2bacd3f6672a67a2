import re
from datetime import date, timedelta
from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from duebell.timing.describe import describe
from duebell.timing.errors import TimingError
from duebell.timing.instants import DAY, LAST_INSTANT, format_instant, parse_instant
from duebell.timing.preview import preview
from duebell.timing.recurrence import Cron, read_recurrence, same_recurrence
from duebell.timing.timetable import Timetable

FRIDAY = parse_instant("2027-01-01T00:00Z", "")


def timetable_for(expression, tzdata):
    return Timetable(read_recurrence(cron=expression, now=0, tzdata=tzdata), tzdata, anchor=0)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("5/15 0 * * *", "01-01T00:05 01-01T00:20 01-01T00:35 01-01T00:50 01-02T00:05"),
        ("*/60 * * * *", "01-01T01:00 01-01T02:00"),
        ("10-10/5 0 * * *", "01-01T00:10 01-02T00:10"),
        ("0 */24 */31 */12 *", "2028-01-01T00:00"),
        ("0 9 * * sat-sun", "01-02T09:00 01-03T09:00 01-09T09:00"),
        ("0 9 * * 6-0", "01-02T09:00 01-03T09:00 01-09T09:00"),
        ("0 9 * * SUN-SUN", "01-03T09:00 01-10T09:00"),
        ("0 9 * * 7-0", "01-03T09:00 01-10T09:00"),
        ("0 9 * * MON-SUN/3", "01-03T09:00 01-04T09:00 01-07T09:00"),
        ("0 9 * JUL WED", "07-07T09:00"),
        ("0 9 2 * MON", "01-02T09:00 01-04T09:00"),
        ("0 9 1-31 * MON", "01-01T09:00 01-02T09:00"),
        ("0 9 15 * 0-6", "01-01T09:00 01-02T09:00"),
        ("0 9 1,* * MON", "01-01T09:00 01-02T09:00"),
        ("0 9 *,1 * MON", "01-04T09:00 01-11T09:00"),
        ("0 9 */31,1-7 * MON", "01-04T09:00 02-01T09:00 03-01T09:00 04-05T09:00"),
        ("0 0 30 2 1", "02-01T00:00 02-08T00:00"),
        ("0 0 29 2 */7", "2032-02-29T00:00 2060-02-29T00:00 2088-02-29T00:00 2128-02-29T00:00"),
        ("00 30 9 * * *", "01-01T09:30"),
        ("\t30\u00a0 9 * *  *\r\n", "01-01T09:30"),
        ("@yearly", "2028-01-01T00:00"),
        ("@Annually", "2028-01-01T00:00"),
        ("@monthly", "02-01T00:00"),
        ("@weekly", "01-03T00:00 01-10T00:00"),
        ("@daily", "01-02T00:00"),
        ("@midnight", "01-02T00:00"),
        (" @HOURLY ", "01-01T01:00"),
    ],
)
def test_accepted_expressions_run_when_they_say(expression, expected, tzdata):
    timetable = timetable_for(expression, tzdata)
    times = preview(timetable, FRIDAY, len(expected.split()))
    assert " ".join(format_instant(time.at)[:16].removeprefix("2027-") for time in times) == expected
    assert [timetable.last_until(time.at - 1).at for time in times[1:]] == [time.at for time in times[:-1]]
    assert timetable.recurrence == Cron(expression.strip(), "UTC")


@pytest.mark.parametrize(
    ("expression", "advice"),
    [
        ("0 0 30 2 *", "never matches"),
        ("0 0 31 4,6 */2", "never matches"),
        ("*/90 * * * *", "everySeconds"),
        ("0 */25 * * *", "only 24 values"),
        ("0 0 */32 * *", "only 31 values"),
        ("0 0 1 */13 *", "only 12 values"),
        ("0 0 * * */8", "only 7 values"),
        ("*/0 * * * *", "step of 0"),
        ("0 0 * * FRI-MON", "Write FRI-SAT,SUN-MON"),
        ("0 22-2 * * *", "Write 22-23,0-2"),
        ("0 22-2/2 * * *", "List the values"),
        ("0 0 1 NOV-FEB *", "Write NOV-DEC,JAN-FEB"),
        ("0 0 * * 7-3", "Write 0-3"),
        ("@reboot", "at or delaySeconds"),
        ("@every 90m", "everySeconds"),
        ("@fortnightly", "@weekly"),
        ("CRON_TZ=Europe/London 0 9 * * *", "timeZone"),
        ("tz=UTC 0 9 * * *", "timeZone"),
        ("0 0 L * *", "'L' is Quartz"),
        ("0 0 L-2 * *", "'L' is Quartz"),
        ("0 0 * * 5l", "'L' is Quartz"),
        ("0 0 * * FRIL", "'L' is Quartz"),
        ("0 0 15W * *", "'W' is Quartz"),
        ("0 0 LW * *", "'W' is Quartz"),
        ("0 0 * * MON#1", "cronVersion: 2"),
        ("0 0 * * TUE#2", "cronVersion: 2"),
        ("0 0 * * TUE#3,TUE#1", "cronVersion: 2"),
        ("0 0 12 ? * MON *", "Write * instead"),
        ("30 0 9 * * *", "seconds and must be 0"),
        ("* * * * * *", "seconds and must be 0"),
        ("0-0 0 9 * * *", "seconds and must be 0"),
        ("", "found 0"),
        ("0 9 * *", "found 4"),
        ("0 0 9 * * * 2027", "found 7"),
        ("60 * * * *", "0 to 59"),
        ("0 24 * * *", "0 to 23"),
        ("0 0 0 * *", "1 to 31"),
        ("0 0 * MON *", "JAN to DEC"),
        ("0 0 * * 8", "0 to 7"),
        ("0 0 * * Monday", "Write MON"),
        ("1,,2 * * * *", "empty item"),
        ("*-5 * * * *", "cannot contain"),
        ("0 9 * * 1\u20135", "not ASCII"),
        ("\u0665 * * * *", "not ASCII"),
        ("0 0 * * \u017fun", "not ASCII"),
        ("0\x00 * * * *", "cannot contain"),
        ("0" * 113 + " * * * *", "120 characters"),
    ],
)
def test_refusals_say_what_to_write(expression, advice, tzdata):
    with pytest.raises(TimingError, match=re.escape(advice)) as refusal:
        timetable_for(expression, tzdata)
    assert refusal.value.field == "cron"


def test_the_length_limit_is_inclusive_and_ignores_surrounding_space(tzdata):
    assert timetable_for(f"  {'0' * 112} * * * *  ", tzdata).first_after(0).at == 3_600_000


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        (Cron("0 9 * * mon", "UTC"), Cron("0  0 9 * *\tMON", "UTC"), True),
        (Cron("@Daily", "UTC"), Cron("0 0 * * *", "UTC"), True),
        (Cron("0 9 * * *", "UTC"), Cron("0 9 * * *", "Europe/London"), False),
        (Cron("0 9 * * *", "UTC"), Cron("9 0 * * *", "UTC"), False),
        (Cron("unreadable", "UTC"), Cron("0 9 * * *", "UTC"), False),
    ],
)
def test_only_typing_is_ignored_when_comparing(a, b, same):
    assert same_recurrence(a, b) is same


def field(lowest, highest, size):
    """A valid field, built from its meaning: its text and the values that it matches."""
    value, step = st.integers(lowest, highest), st.integers(1, size)
    ends = st.tuples(value, value).map(sorted)
    term = st.one_of(
        st.just(("*", range(lowest, highest + 1))),
        value.map(lambda v: (str(v), [v])),
        step.map(lambda s: (f"*/{s}", range(lowest, highest + 1, s))),
        st.builds(lambda v, s: (f"{v}/{s}", range(v, highest + 1, s)), value, step),
        st.builds(lambda e, s: (f"{e[0]}-{e[1]}/{s}", range(e[0], e[1] + 1, s)), ends, step),
    )
    return st.lists(term, min_size=1, max_size=2).map(
        lambda terms: (",".join(text for text, _ in terms), {v for _, values in terms for v in values})
    )


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(days=field(1, 31, 31), months=field(1, 12, 12), weekdays=field(0, 7, 7))
def test_day_fields_match_a_walk_through_the_calendar(tzdata, days, months, weekdays):
    combine = all if "*" in (days[0][0], weekdays[0][0]) else any
    calendar = (date(2027, 1, 1) + timedelta(days=n) for n in range(41 * 366))
    matches = (
        day.isoformat()
        for day in calendar
        if day.month in months[1]
        and combine([day.day in days[1], day.isoweekday() % 7 in {w % 7 for w in weekdays[1]}])
    )
    expected = list(islice(matches, 5))
    expression = f"0 0 {days[0]} {months[0]} {weekdays[0]}"
    if not expected:
        with pytest.raises(TimingError, match="never matches"):
            timetable_for(expression, tzdata)
        return
    timetable = timetable_for(expression, tzdata)
    assert [time.local[:10] for time in preview(timetable, FRIDAY - DAY, len(expected))] == expected
    assert timetable.last_until(LAST_INSTANT).at > FRIDAY
    assert describe(timetable.recurrence).startswith("At 00:00")
