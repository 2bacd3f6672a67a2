"""What a request may say about a calendar."""

import re
from contextlib import suppress
from datetime import date
from typing import Annotated

import msgspec
from pydantic import BeforeValidator, ConfigDict, Field

from duebell.definition.field import DefinitionError
from duebell.definition.holiday_dates import expand_holidays
from duebell.definition.models import NO_NUL
from duebell.rules.calendars import DAY_NAMES, CalendarDates, DayName, HolidaySource
from duebell.rules.refusals import invalid
from duebell.service.requests.validation import Input

MOST_DATES = 10_000
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


def _day_name(value: object) -> object:
    text = value.strip().lower() if isinstance(value, str) else ""
    return next((name[:3].upper() for name in _WEEKDAYS if len(text) >= 3 and name.startswith(text)), value)


def _date(value: object) -> date:
    with suppress(ValueError):
        if found := re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", str(value).strip(), re.ASCII):
            return date(*map(int, found.groups()))
    raise ValueError("Write a real date with its year first, such as 2027-12-25.")


Dates = Annotated[list[Annotated[date, BeforeValidator(_date)]], Field(max_length=MOST_DATES)]
Code = Annotated[str, Field(max_length=100), NO_NUL]


class HolidaysInput(Input):
    country: Code | None = Field(None, examples=["GB"])
    subdivision: Code | None = Field(None, examples=["ENG"])
    market: Code | None = Field(None, examples=["NYSE"])


class CalendarInput(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"closed": ["2027-12-24"]}]})

    weekend: Annotated[list[Annotated[DayName, BeforeValidator(_day_name)]], Field(max_length=7)] | None = (
        Field(None, description="By default SAT and SUN.")
    )
    closed: Dates | None = None
    open: Dates | None = Field(None, description="These win over everything else.")
    holidays: HolidaysInput | None = Field(None, description="Expanded now, for this year and the next ten.")

    def dates(self, year: int) -> CalendarDates:
        """It may take a second, so keep it off the event loop."""
        weekend = ("SAT", "SUN") if self.weekend is None else self.weekend
        dates = CalendarDates(
            [name for name in DAY_NAMES if name in weekend],
            sorted(set(self.closed or ())),
            sorted(set(self.open or ())),
        )
        if (source := self.holidays) is None:
            return dates
        codes = [
            code.strip().upper() if code else None
            for code in (source.country, source.subdivision, source.market)
        ]
        try:
            names, version, known_through = expand_holidays(codes[0], codes[1], codes[2], year)
        except DefinitionError as error:
            raise invalid(f"/{error.path.replace('.', '/')}", error.detail) from None
        return msgspec.structs.replace(
            dates,
            source=HolidaySource(*codes),
            source_version=version,
            known_through=known_through,
            holidays=dict(sorted(names.items())),
        )
