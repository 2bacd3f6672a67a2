"""A calendar's fields as people type them."""

import re
from contextlib import suppress
from datetime import date
from typing import Annotated

from pydantic import BeforeValidator, Field

from duebell.definition.models import NO_NUL
from duebell.rules.calendars import DayName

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


Weekend = Annotated[list[Annotated[DayName, BeforeValidator(_day_name)]], Field(max_length=7)]
Dates = Annotated[list[Annotated[date, BeforeValidator(_date)]], Field(max_length=MOST_DATES)]
Code = Annotated[str, Field(max_length=100), NO_NUL]
