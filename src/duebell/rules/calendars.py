"""A business calendar as it is stored, and the timetable that a schedule's settings make with it."""

from datetime import date
from functools import lru_cache
from typing import Literal, get_args

import msgspec

from duebell.definition.settings import Settings
from duebell.timing.calendar import Calendar, CalendarRule, Cycle
from duebell.timing.describe import describe
from duebell.timing.errors import TimingError
from duebell.timing.instants import Instant
from duebell.timing.recurrence import Recurrence

DayName = Literal["MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN"]
DAY_NAMES: tuple[DayName, ...] = get_args(DayName)


class HolidaySource(msgspec.Struct, frozen=True, omit_defaults=True):
    country: str | None = None
    subdivision: str | None = None
    market: str | None = None


class CalendarDates(msgspec.Struct, frozen=True):
    weekend: list[DayName]
    closed: list[date]
    open: list[date]
    source: HolidaySource | None = None
    source_version: str | None = None
    known_through: date | None = None
    holidays: dict[date, str] = {}  # as they were when it was put


class StoredCalendar(msgspec.Struct, array_like=True, gc=False):
    id: str  # its project and its name
    project_id: str
    name: str
    revision: str  # new at each change, and later in order
    dates: str  # JSON: CalendarDates
    created_at: Instant
    updated_at: Instant
    is_replanning: bool = False  # some of its schedules may still be planned under an earlier revision


def calendar_id(project_id: str, name: str) -> str:
    return f"{project_id} {name}"


def read_dates(text: str) -> CalendarDates:
    return msgspec.json.decode(text, type=CalendarDates)


@lru_cache(maxsize=256)
def calendar_of(text: str) -> Calendar:
    dates = read_dates(text)
    return Calendar(
        weekend=frozenset(map(DAY_NAMES.index, dates.weekend)),
        closed=frozenset(dates.closed),
        open=frozenset(dates.open),
        holidays=dates.holidays,
        known_through=dates.known_through,
    )


def calendar_rule(settings: Settings, stored: StoredCalendar | None) -> CalendarRule | None:
    """Raises TimingError if the calendar is gone."""
    if settings.calendar is None:
        return None
    if stored is None:
        raise TimingError(
            "calendar.name", f"The project has no calendar named {settings.calendar}. Make it first."
        )
    return CalendarRule(calendar_of(stored.dates), settings.on_closed, settings.calendar_offset)


def cycle_of(settings: Settings) -> Cycle | None:
    if settings.cycle_days:
        return Cycle("days", settings.cycle_days)
    if settings.cycle_weeks:
        return Cycle("weeks", settings.cycle_weeks)
    return Cycle("months", settings.cycle_months) if settings.cycle_months else None


def in_words(recurrence: Recurrence, settings: Settings) -> str:
    return describe(
        recurrence, cycle_of(settings), settings.calendar, settings.on_closed, settings.calendar_offset
    )
