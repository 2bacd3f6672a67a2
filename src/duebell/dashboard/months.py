"""Twelve months of runs and closed days, as cells for a template to draw."""

from calendar import monthrange
from collections.abc import Mapping
from datetime import date
from typing import NamedTuple

from duebell.dashboard.clock import Clock, day_in_words
from duebell.service.schedules.run_days import MOST_IN_A_DAY, DayRun, RunDays
from duebell.timing.calendar import Calendar


class Cell(NamedTuple):
    day: int
    marks: str  # of `closed`, `runs` and `moved`
    title: str


class Month(NamedTuple):
    name: str
    blanks: int  # before its first day, in a week from Monday
    cells: list[Cell]
    notes: list[str]  # what the marks cannot say: holidays' names, and where runs came from


def months_of_runs(days: RunDays, clock: Clock) -> list[Month]:
    words = {day: _runs_in_words(runs, days.zone, clock) for day, runs in days.runs.items()}
    moved = {day for day, runs in days.runs.items() if any(run.moved_from for run in runs)}
    return _months(days.first_month, days.calendar, words, moved)


def months_of_calendar(calendar: Calendar, year: int) -> list[Month]:
    return _months(date(year, 1, 1), calendar, {}, set())


def _months(
    first: date, calendar: Calendar | None, runs: Mapping[date, str], moved: set[date]
) -> list[Month]:
    months = []
    for step in range(12):
        years, month = divmod(first.month - 1 + step, 12)
        start = date(first.year + years, month + 1, 1)
        blanks, length = monthrange(start.year, start.month)
        cells, notes = [], []
        for day in (start.replace(day=number + 1) for number in range(length)):
            closure = _closure(calendar, day)
            marks = ["closed"] * bool(closure) + ["runs"] * (day in runs) + ["moved"] * (day in moved)
            said = "; ".join(filter(None, (closure, runs.get(day))))
            cells.append(Cell(day.day, " ".join(marks), f"{day_in_words(day)}: {said}" if said else ""))
            if day in moved or closure not in (None, "weekend"):
                notes.append(f"{day.day}: {said}")
        months.append(Month(f"{start:%B %Y}", blanks, cells, notes))
    return months


def _closure(calendar: Calendar | None, day: date) -> str | None:
    if calendar is None or calendar.is_open(day):
        return None
    return calendar.holiday_on(day) or ("closed" if day in calendar.closed else "weekend")


def _runs_in_words(runs: list[DayRun], zone: str, clock: Clock) -> str:
    times = ", ".join(clock.hour(run.planned_for, zone) for run in runs[:MOST_IN_A_DAY])
    words = f"runs at {times}{' and more' * (len(runs) > MOST_IN_A_DAY)}"
    if origin := runs[0].moved_from:
        words += f", moved from {day_in_words(origin)}" + (f" ({runs[0].holiday})" if runs[0].holiday else "")
    return words
