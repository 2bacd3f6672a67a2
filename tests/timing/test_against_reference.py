"""Seeded cases against `reference.py`, numpy and cronsim. DUEBELL_TIMING_CASES sets how many."""

import os
from collections import Counter
from datetime import UTC, date, datetime, timedelta
from random import Random

import numpy
import pytest
from cronsim import CronSim, CronSimError

from duebell.timing.calendar import Calendar, CalendarRule, Cycle
from duebell.timing.cron import parse_cron
from duebell.timing.days import date_of, day_of
from duebell.timing.errors import TimingError
from duebell.timing.instants import DAY, MINUTE, from_datetime, to_datetime
from duebell.timing.preview import dropped
from duebell.timing.recurrence import Cron
from duebell.timing.timetable import Time, Timetable
from tests.timing.reference import (
    ONE_DAY,
    WEEKDAYS,
    Business,
    Expression,
    dates,
    instant_of,
    milliseconds,
    periods_between,
)

CASES = int(os.environ.get("DUEBELL_TIMING_CASES", "400"))
pytestmark = pytest.mark.timeout(max(180, CASES // 10))

# A zone, a date on which something happens there, and the hours that it touches.
PLACES = [
    ("Europe/London", date(2027, 3, 28), [1, 2]),
    ("Europe/London", date(2027, 10, 31), [1, 2]),
    ("America/New_York", date(2028, 3, 12), [2, 3]),
    ("America/Santiago", date(2023, 9, 3), [0, 1]),
    ("America/Santiago", date(2023, 4, 1), [0, 23]),
    ("America/Nuuk", date(2025, 3, 29), [0, 23]),
    ("Africa/Cairo", date(2025, 4, 25), [0, 1]),
    ("Asia/Jerusalem", date(2027, 3, 26), [2, 3]),
    ("Australia/Lord_Howe", date(2027, 10, 3), [1, 2]),
    ("Pacific/Apia", date(2011, 12, 30), [0, 9]),
    ("Asia/Almaty", date(2024, 2, 29), [0, 23]),
    ("Pacific/Kiritimati", date(2026, 12, 31), [0, 23]),
    ("Pacific/Pago_Pago", date(2028, 12, 31), [0, 23]),
    ("UTC", date(2100, 2, 28), [0, 9]),
    ("UTC", date(2400, 2, 29), [0, 9]),
]
WINDOW = 35 * ONE_DAY


def some(random, values, most):
    return sorted(random.sample(values, random.randint(1, most)))


def random_expression(random, hours, one_time):
    n = random.randint
    days = ["L", "LW", f"L-{n(1, 30)}", f"{n(1, 31)}W", "1W", f"{n(28, 31)}W", str(n(1, 31)), f"*/{n(2, 9)}"]
    weekdays = [random.choice(WEEKDAYS) + nth for nth in ("", "", "", "#L", f"#{n(1, 5)}", f"#{n(1, 5)}")]
    return Expression(
        some(random, [0, 15, 30, 59], 1 if one_time else 2),
        some(random, hours, 1 if one_time else 2),
        random.sample(days, n(1, 3)) if random.random() < 0.45 else ["*"],
        some(random, range(1, 13), 9) if random.random() < 0.15 else ["*"],
        random.sample(weekdays, n(1, 3)) if random.random() < 0.45 else ["*"],
    )


def random_business(random, centre):
    near = dates(centre - WINDOW, centre + WINDOW)
    shutdown = random.choice(near)
    return Business(
        weekend=set(random.choice([(5, 6), (5, 6), (4, 5), (6,), (), (0, 2, 3, 6)])),
        closed={*random.sample(near, 4), *dates(shutdown, shutdown + random.randint(-5, 15) * ONE_DAY)},
        open=set(random.sample(near, random.randint(0, 8))),
        holidays={day: f"Feast of {day}" for day in random.sample(near, random.randint(0, 10))},
        known_through=random.choice([None, None, random.choice(near)]),
        on_closed=random.choice(["skip", "next", "previous"]),
        offset=random.choice([0, 0, 0, random.randint(-3, 3), random.randint(-30, 30)]),
    )


def rule_of(business):
    calendar = Calendar(
        weekend=frozenset(business.weekend),
        closed=frozenset(business.closed),
        open=frozenset(business.open),
        holidays=business.holidays,
        known_through=business.known_through,
    )
    return CalendarRule(calendar, business.on_closed, business.offset)


def check_case(random, tzdata, seen):
    name, centre, hours = random.choice(PLACES)
    zone = tzdata.zone(name)
    business = random_business(random, centre) if random.random() < 0.75 else None
    moves = business and (business.on_closed != "skip" or business.offset)
    expression = random_expression(random, hours, moves)
    try:
        parse_cron(str(expression), 2)
    except TimingError:
        assert next(expression.matches(date(2000, 1, 1), date(2028, 1, 1)), None) is None
        seen["never"] += 1
        return

    # Matches are walked far enough beyond the window that none outside could move into it.
    middle = milliseconds(datetime(centre.year, centre.month, centre.day))
    low, high = middle - WINDOW.days * DAY, middle + WINDOW.days * DAY
    margin = WINDOW + (45 + 3 * abs(business.offset) if moves else 3) * ONE_DAY
    matches = list(expression.matches(centre - margin, centre + margin))

    def any_instant():
        if matches and random.random() < 0.5:
            return min(max(instant_of(random.choice(matches), zone) + random.randint(-1, 1), low), high)
        return random.randint(low, high)

    starts_at, ends_at = sorted([any_instant(), any_instant()]) if random.random() < 0.4 else (low, high)
    cycle = None
    if random.random() < 0.35:
        cycle = Cycle(random.choice(["days", "weeks", "months"]), random.choice([2, 2, 3, 5, 999]))
        coming = expression.matches(to_datetime(starts_at).date() - 2 * ONE_DAY, date.max)
        origin = next(match for match in coming if instant_of(match, zone) >= starts_at).date()
        in_cycle = [m for m in matches if periods_between(cycle.unit, origin, m.date()) % cycle.length == 0]
    else:
        in_cycle = matches
    after_match = any_instant() if random.random() < 0.25 else None
    wanted = [match for match in in_cycle if after_match is None or milliseconds(match) > after_match]

    times, instants = {}, {}
    for match in wanted:
        if day := business.move(match.date()) if business else match.date():
            moved = datetime.combine(day, match.time())
            if starts_at <= (at := instant_of(moved, zone)) <= ends_at:
                seen["together"] += at in times
                seen["moved into a gap"] += moved != match and at != milliseconds(moved.replace(tzinfo=zone))
                local = times[at].local if at in times else milliseconds(moved)
                times[at] = Time(at, local, milliseconds(match) if business else None)
                instants[milliseconds(match)] = at
    expected = [times[at] for at in sorted(times)]
    seen["times"] += len(expected)

    timetable = Timetable(
        Cron(str(expression), name),
        tzdata,
        anchor=0,
        starts_at=starts_at,
        ends_at=ends_at,
        cycle=cycle,
        calendar=business and rule_of(business),
        after_match=after_match,
    )
    edges = [time.at + shift for time in expected for shift in (-1, 0)]
    near_change = [edge for edge in edges if abs(edge - middle) < 2 * DAY]
    for instant in [0, high, any_instant(), *near_change, *random.sample(edges, min(len(edges), 12))]:
        assert timetable.first_after(instant) == next((t for t in expected if t.at > instant), None)
        assert timetable.last_until(instant) == next((t for t in expected[::-1] if t.at <= instant), None)

    closed = {}
    for match in wanted:
        if business and not business.is_open(match.date()):
            closed.setdefault(instant_of(match, zone), []).append(match)
    for match in random.sample(matches, min(len(matches), 8)):
        for local in (milliseconds(match), milliseconds(match) + 1):
            assert timetable.time_of(local) == times.get(instants.get(local))
            following = next((times[at] for each, at in instants.items() if each >= local), None)
            assert timetable.first_from_match(local) == following
        at, answer = instant_of(match, zone), None
        if at in closed:
            day, time = closed[at][0].date(), times.get(instants.get(milliseconds(closed[at][0])))
            answer = (day, business.holiday_on(day), time) if time or starts_at <= at <= ends_at else None
        assert timetable.closed_match_at(at) == answer

    skipped = {}
    for at, together in closed.items():
        if business.on_closed == "skip" and starts_at <= at <= ends_at:
            for match in together:
                skipped.setdefault(match.date(), (at, business.holiday_on(match.date())))
    assert [(each.at, each.holiday) for each in dropped(timetable, 0, high, 100)] == list(skipped.values())
    seen["dropped"] += len(skipped)


def test_version_2_cycles_and_calendars_agree_with_the_reference(tzdata):
    seen = Counter()
    for seed in range(CASES):
        try:
            check_case(Random(seed), tzdata, seen)
        except AssertionError as error:
            error.add_note(f"seed {seed}")
            raise
    print(dict(seen))
    assert all(seen[kind] for kind in ("times", "together", "moved into a gap", "dropped"))


def test_moves_agree_with_numpy():
    for seed in range(CASES):
        random = Random(seed)
        centre = random.choice(PLACES)[1]
        business = random_business(random, centre)
        business.open, business.known_through = set(), None
        day = centre + random.randint(-40, 40) * ONE_DAY
        expected = numpy.busday_offset(
            day,
            business.offset,
            roll="backward" if business.on_closed == "previous" else "forward",
            weekmask=[weekday not in business.weekend for weekday in range(7)],
            holidays=[*business.closed, *business.holidays],
        )
        assert date_of(rule_of(business).landing(day_of(day))) == expected.item(), seed


def version_1_field(random, lowest, highest):
    def term():
        start, step = random.randint(lowest, highest - 1), random.randint(1, highest)
        span = f"{start}-{random.randint(start + 1, highest)}"
        return random.choice(["*", f"*/{step}", str(start), str(highest), span, f"{span}/{step}"])

    return ",".join(term() for _ in range(random.randint(1, 2)))


def test_version_1_expressions_match_as_in_cronsim_under_both_versions():
    for seed in range(CASES):
        random = Random(seed)
        limits = [(0, 59), (0, 23), (1, 31), (1, 12), (0, 7)]
        text = " ".join(version_1_field(random, *each) for each in limits)
        start = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(minutes=random.randrange(1030 * 365 * 1440))
        try:
            later, earlier = (from_datetime(next(CronSim(text, start, reverse=r))) for r in (False, True))
        except CronSimError:
            with pytest.raises(TimingError, match="never matches"):
                parse_cron(text)
            continue
        pattern, minute = parse_cron(text), from_datetime(start) // MINUTE
        assert pattern == parse_cron(text, 2)
        assert (pattern.first_after(minute), pattern.last_until(minute - 1)) == (later, earlier), text
