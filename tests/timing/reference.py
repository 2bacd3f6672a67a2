"""Cron, cycles and calendars worked out the slow way, a date at a time. Shares no code with Duebell."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import cache

ONE_DAY = timedelta(days=1)
WEEKDAYS = ["MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN"]


def dates(first, last):
    return [first + n * ONE_DAY for n in range((last - first).days + 1)]


@cache
def month_of(year, month):
    return [
        day for day in dates(date(year, month, 1), date(year, month, 1) + 31 * ONE_DAY) if day.month == month
    ]


@cache
def term_dates(term, year, month):
    """The dates of a month that one item of either day field selects."""
    days = month_of(year, month)
    working = [day for day in days if day.weekday() < 5]
    if term[:3] in WEEKDAYS:
        named = [day for day in days if WEEKDAYS[day.weekday()] == term[:3]]
        nth = term[4:]
        return named[-1:] if nth == "L" else named[int(nth) - 1 : int(nth)] if nth else named
    if term.startswith("*"):
        return days[:: int(term[2:] or 1)]
    if term == "LW":
        return working[-1:]
    if term.startswith("L"):
        return days[::-1][int(term[2:] or 0) :][:1]
    wanted = [day for day in days if day.day == int(term.removesuffix("W"))]
    if term.endswith("W"):
        return [min(working, key=lambda other: abs(other - day)) for day in wanted]
    return wanted


def milliseconds(moment):
    return round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000)


def instant_of(local, zone):
    """The first pass of a repeated time; for a skipped one, the first time after it that exists."""
    while local.replace(tzinfo=zone).astimezone(UTC).astimezone(zone).replace(tzinfo=None) != local:
        local += timedelta(minutes=1)
    return milliseconds(local.replace(tzinfo=zone))


@dataclass
class Business:
    weekend: set
    closed: set
    open: set
    holidays: dict
    known_through: date | None
    on_closed: str
    offset: int

    def holiday_on(self, day):
        known = self.known_through is None or day <= self.known_through
        return self.holidays.get(day) if known and day not in self.open else None

    def is_open(self, day):
        shut = day.weekday() in self.weekend or day in self.closed or self.holiday_on(day)
        return day in self.open or not shut

    def move(self, day):
        while not self.is_open(day):
            if self.on_closed == "skip":
                return None
            day += ONE_DAY if self.on_closed == "next" else -ONE_DAY
        for _ in range(abs(self.offset)):
            step = ONE_DAY if self.offset > 0 else -ONE_DAY
            day += step
            while not self.is_open(day):
                day += step
        return day


@dataclass
class Expression:
    minutes: list
    hours: list
    days: list
    months: list
    weekdays: list

    def __str__(self):
        fields = (self.minutes, self.hours, self.days, self.months, self.weekdays)
        return " ".join(",".join(map(str, field)) for field in fields)

    def matches_date(self, day):
        if self.months != ["*"] and day.month not in self.months:
            return False
        combine = all if "*" in (self.days[0][0], self.weekdays[0][0]) else any
        return combine(
            any(day in term_dates(term, day.year, day.month) for term in field)
            for field in (self.days, self.weekdays)
        )

    def matches(self, first, last):
        """Wall-clock times from one date to another, in order."""
        day = first
        while day <= last:
            if self.matches_date(day):
                for hour in self.hours:
                    for minute in self.minutes:
                        yield datetime(day.year, day.month, day.day, hour, minute)
            day += ONE_DAY


def periods_between(unit, origin, day):
    if unit == "months":
        return (day.year - origin.year) * 12 + day.month - origin.month
    if unit == "weeks":
        return ((day - day.weekday() * ONE_DAY) - (origin - origin.weekday() * ONE_DAY)).days // 7
    return (day - origin).days
