from itertools import takewhile

import pytest

from duebell.timing.comparison import ZoneComparison, count_matches
from duebell.timing.cron import parse_cron
from duebell.timing.instants import DAY, MINUTE, parse_instant
from duebell.timing.matches import Matches
from duebell.timing.zones import Tzdata
from tests.support.tzdata_releases import CHANGES

EXPRESSIONS = ("0 9 * * *", "0 1-4 * * SUN", "30 0,2,23 * 3,10,11 SAT,SUN", "59 2,3 * * SUN", "0 12 1 7 *")


def matches(pattern, after, until):
    while (after := pattern.first_after(after // MINUTE)) <= until:
        yield after


@pytest.mark.parametrize("change", CHANGES, ids=lambda change: change["timeZone"])
def test_the_first_moved_run_is_the_one_that_a_walk_through_every_run_finds(change, release):
    old, new = (Tzdata.load(release(change[side])).zone(change["timeZone"]) for side in ("old", "new"))
    start = parse_instant(f"{change['old'][:4]}-07-01T00:00Z", "")
    end = start + 500 * DAY
    comparison = ZoneComparison(old, new, start, end)
    found = 0
    for expression in EXPRESSIONS:
        pattern, plain = parse_cron(expression), Matches(expression, None, 0, None)
        moved = list(filter(comparison.moves, matches(pattern, start, end)))
        leaps = [comparison.first_moved(plain, after) for after in (start, *moved)]
        assert list(takewhile(lambda local: local and local <= end, leaps)) == moved
        found += len(moved)
    assert found


@pytest.mark.parametrize("expression", [*EXPRESSIONS, "*/20 * * * *"])
def test_counting_by_days_agrees_with_counting_one_by_one(expression):
    pattern, plain = parse_cron(expression), Matches(expression, None, 0, None)
    after, until = (parse_instant(text, "") for text in ("2027-02-28T02:00Z", "2027-03-21T02:59Z"))
    count = len(list(matches(pattern, after, until)))
    assert count_matches(plain, after, until, 10**6) == count
    assert count_matches(plain, after, until, 2) == min(count, 2)
