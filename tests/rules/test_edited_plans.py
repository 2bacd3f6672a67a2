"""Calendars, times and zones edited at random instants, on the pure rules.

For more histories, set EDITED_PLANS and pass --timeout=0.
"""

import os
from datetime import date, timedelta
from functools import cache
from itertools import count
from random import Random

import msgspec

from duebell.definition.reading import read_definition
from duebell.rules.calendars import CalendarDates, StoredCalendar
from duebell.rules.context import Context
from duebell.rules.occurrences.attempts import Reply
from duebell.rules.occurrences.dispatch import finish_attempt, start_attempt
from duebell.rules.schedules import definitions
from duebell.rules.schedules.planning import bring_up_to_date
from duebell.timing.instants import DAY, HOUR, MINUTE, parse_instant, to_datetime
from duebell.timing.zones import Tzdata

HISTORIES = int(os.environ.get("EDITED_PLANS", 30))
START = parse_instant("2027-03-08T00:00Z", "")  # just before clocks change in America, Europe and Australia
ONE_DAY = timedelta(days=1)
ZONES = (
    "UTC",
    "Europe/London",
    "America/Los_Angeles",
    "Pacific/Kiritimati",
    "Pacific/Pago_Pago",
    "Australia/Sydney",
)
DAYS = {
    "* * *": lambda day: True,
    "* * SAT": lambda day: day.weekday() == 5,
    "* * WED": lambda day: day.weekday() == 2,
    "15,L * *": lambda day: day.day == 15 or (day + ONE_DAY).day == 1,
}
pinned_zones = cache(Tzdata.load)


class History:
    """One schedule, a worker that is never late, and a day-by-day account of what its runs stood for."""

    def __init__(
        self, seed: int, once_per_day: bool, days=tuple(DAYS), on_closed=("skip", "next", "previous")
    ):
        self.random = random = Random(seed)
        self.once_per_day, self.days = once_per_day, random.choice(days)
        self.on_closed, self.offset = random.choice(on_closed), random.choice([0, 0, 0, 2, -2])
        if (self.days, self.on_closed) == ("* * SAT", "skip"):  # which would never run
            self.days = "* * *"
        self.time, self.zone = (random.randrange(24), random.choice([0, 30])), random.choice(ZONES)
        self.flipped: set[date] = set()  # closed weekdays, and open days of a weekend
        self.settled: list[str] = []
        self.dates_run: list[date] = []
        self.matches_run: set[tuple[date, tuple[int, int]]] = set()
        numbers = count(START << 56)
        self.context = Context(
            START,
            START,
            True,
            pinned_zones(),
            lambda kind: f"{kind}_{next(numbers):026x}",
            random.random,
            str,
            "",
        )
        self.context.calendar = lambda project, name: self.calendar
        self._put_calendar()
        self.agenda = definitions.create("project", "key", self._definition(), False, self.context)

    @property
    def today(self) -> date:
        return to_datetime(self.context.now).date()

    def edit_calendar(self) -> None:
        self.flipped ^= {self.today + self.random.randint(-3, 5) * ONE_DAY}
        self._put_calendar()

    def edit_time(self) -> None:
        self.time = self.random.randrange(24), self.random.choice([0, 30])
        definitions.replace(self.agenda, self._definition(), self.context)

    def edit_zone(self) -> None:
        self.zone = self.random.choice(ZONES)
        definitions.replace(self.agenda, self._definition(), self.context)

    def live(self, *edits, after_each=lambda: None) -> None:
        for _ in range(40):
            self.work_for(self.random.randrange(self.random.choice([HOUR, DAY, 3 * DAY]) // MINUTE) * MINUTE)
            self.random.choice(edits)()
            after_each()
        self.work_for(20 * DAY)

    def work_for(self, length: int) -> None:
        agenda, context, end = self.agenda, self.context, self.context.now + length
        while True:
            bring_up_to_date(agenda, context)
            if (due := agenda.due) and start_attempt(agenda, due, context):
                self._note_run(to_datetime(due.local_time).date())
                finish_attempt(agenda, due, Reply("succeeded", 200), context)
            assert agenda.schedule.status == "active" and not agenda.due
            self.settled += [each.id for each in agenda.occurrences if each.settled_at is not None]
            agenda.occurrences = [agenda.planned]
            assert agenda.planned.id not in self.settled
            if agenda.planned.due_at > end:
                context.now = end
                return
            context.now = agenda.planned.due_at

    def matches(self, first: date, last: date) -> list[date]:
        return list(filter(DAYS[self.days], (first + n * ONE_DAY for n in range((last - first).days + 1))))

    def landing(self, day: date) -> date | None:
        if self.on_closed == "skip" and not self._is_open(day):
            return None
        while not self._is_open(day):
            day += ONE_DAY if self.on_closed == "next" else -ONE_DAY
        for _ in range(abs(self.offset)):
            while not self._is_open(day := day + (ONE_DAY if self.offset > 0 else -ONE_DAY)):
                pass
        return day

    def _is_open(self, day: date) -> bool:
        return (day.weekday() < 5) != (day in self.flipped)

    def _note_run(self, day: date) -> None:
        nearby = self.matches(day - 14 * ONE_DAY, day + 14 * ONE_DAY)
        # Under oncePerDay a match is its date, at whatever time.
        landed = {
            (each, None if self.once_per_day else self.time) for each in nearby if self.landing(each) == day
        }
        assert landed, f"{day} is not a date of the plan"
        assert landed - self.matches_run, f"{landed} ran again on {day}"
        assert not (self.once_per_day and day in self.dates_run), f"{day} ran twice"
        self.matches_run |= landed
        self.dates_run.append(day)

    def _put_calendar(self) -> None:
        closed, opened = (
            [day for day in self.flipped if (day.weekday() < 5) == side] for side in (True, False)
        )
        dates = msgspec.json.encode(CalendarDates(["SAT", "SUN"], closed, opened)).decode()
        self.calendar = StoredCalendar("id", "project", "bank", self.context.new_id("cal"), dates, 0, 0)

    def _definition(self):
        body = {
            "cron": f"{self.time[1]} {self.time[0]} {self.days}",
            "cronVersion": 2,
            "timeZone": self.zone,
            "calendar": {"name": "bank", "onClosed": self.on_closed, "offset": self.offset},
            "oncePerDay": self.once_per_day,
            "lateness": {"policy": "catchUp", "maxStalenessSeconds": 30 * 86_400},
            "endpoint": "ep_1",
        }
        return read_definition(body, self.context.now, self.context.tzdata)


def test_no_match_runs_twice_and_under_once_per_day_no_date():
    for seed in range(HISTORIES):
        print(seed)
        history = History(seed, once_per_day=seed % 2 == 0)
        history.live(history.edit_calendar, history.edit_calendar, history.edit_time, history.edit_zone)
        assert history.dates_run


def test_under_once_per_day_a_change_of_time_drops_no_date():
    for seed in range(HISTORIES):
        print(seed)
        history = History(seed, once_per_day=True)
        first = to_datetime(history.agenda.planned.local_time).date()
        history.live(history.edit_time)
        last = to_datetime(history.agenda.planned.local_time).date()
        landings = set(map(history.landing, history.matches(first - 9 * ONE_DAY, last + 9 * ONE_DAY)))
        assert [day for day in history.dates_run if day >= first] == sorted(
            day for day in landings if day and first <= day < last
        )


def test_a_change_of_calendar_loses_no_match_that_moves():
    for seed in range(HISTORIES):
        print(seed)
        history = History(seed, once_per_day=True, days=tuple(DAYS)[1:], on_closed=("next", "previous"))
        wanted = set(history.matches(history.today + 10 * ONE_DAY, history.today + 30 * ONE_DAY))

        def excuse_what_joins_an_earlier_run(history=history, wanted=wanted):
            wanted -= {
                day for day in wanted if history.landing(day) <= max(history.dates_run, default=date.min)
            }

        history.live(
            history.edit_calendar,
            history.edit_calendar,
            history.edit_time,
            after_each=excuse_what_joins_an_earlier_run,
        )
        history.work_for(30 * DAY)
        assert wanted <= {day for day, _ in history.matches_run}
