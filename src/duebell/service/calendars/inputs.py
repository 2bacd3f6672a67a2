"""What a request may say about a calendar."""

import msgspec
from pydantic import ConfigDict, Field

from duebell.definition.field import DefinitionError
from duebell.definition.holiday_dates import expand_holidays
from duebell.rules.calendar_fields import Code, Dates, Weekend
from duebell.rules.calendars import DAY_NAMES, CalendarDates, HolidaySource
from duebell.rules.refusals import invalid
from duebell.service.requests.validation import Input


class HolidaysInput(Input):
    country: Code | None = Field(None, examples=["GB"])
    subdivision: Code | None = Field(None, examples=["ENG"])
    market: Code | None = Field(None, examples=["NYSE"])


class CalendarInput(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"closed": ["2027-12-24"]}]})

    weekend: Weekend | None = Field(None, description="By default SAT and SUN.")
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
