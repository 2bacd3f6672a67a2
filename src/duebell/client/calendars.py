"""`client.calendars`."""

from collections.abc import Iterable
from datetime import date, datetime
from typing import Any, TypedDict

from msgspec import field

from duebell.client.models import Advice, Model, Page
from duebell.client.resource import Driver, Resource, listing, operation
from duebell.client.steps import Pages, Steps, pages, send
from duebell.client.wire import one_or_more, present, segment


class HolidaySource(TypedDict, total=False):
    """A `country`, perhaps with a `subdivision`, or a `market`."""

    country: str | None
    subdivision: str | None
    market: str | None


class Holiday(Model, frozen=True):
    date: date
    name: str


class Holidays(Model, frozen=True):
    """`dates` were fixed when the calendar was last put, from this `version` of their source."""

    country: str | None
    subdivision: str | None
    market: str | None
    version: str
    known_through: date | None
    dates: list[Holiday]


class Calendar(Model, frozen=True):
    name: str
    weekend: list[str]
    closed: list[date]
    open: list[date]
    holidays: Holidays | None
    created_at: datetime
    updated_at: datetime

    def fields(self) -> dict[str, Any]:
        """The arguments with which `put` makes it."""
        holidays = self.holidays
        source = holidays and present(
            country=holidays.country, subdivision=holidays.subdivision, market=holidays.market
        )
        return {"weekend": self.weekend, "closed": self.closed, "open": self.open, "holidays": source}


class Move(Model, frozen=True):
    schedule: str
    key: str | None
    old_planned_for: datetime | None
    new_planned_for: datetime | None


class PutCalendarAnswer(Model, frozen=True):
    """Only a dry run has `move_count`, and the first of those `moves`."""

    calendar: Calendar
    result: str
    warnings: list[Advice]
    move_count: int | None = None
    moves: list[Move] = field(default_factory=list)


class Calendars(Resource[Driver]):
    @operation
    def put(
        self,
        name: str,
        *,
        weekend: Iterable[str] | None = None,
        closed: Iterable[date | str] | None = None,
        open: Iterable[date | str] | None = None,
        holidays: HolidaySource | None = None,
        dry_run: bool = False,
    ) -> Steps[PutCalendarAnswer]:
        """Create or replace it whole, expand its holidays anew, and replan the schedules that use it."""
        body = present(
            weekend=one_or_more(weekend),
            closed=one_or_more(closed),
            open=one_or_more(open),
            holidays=holidays,
        )
        query = present(dry_run=dry_run or None)
        return send("PUT", _path(name), PutCalendarAnswer, body, query=query, slow=True)

    @listing
    def list(self, *, limit: int | None = None) -> Pages[Calendar]:
        return pages("calendars", Page[Calendar], limit)

    @operation
    def read(self, name: str) -> Steps[Calendar]:
        return send("GET", _path(name), Calendar, member="calendar")

    @operation
    def delete(self, name: str) -> Steps[Calendar]:
        """Delete a calendar that nothing uses."""
        return send("DELETE", _path(name), Calendar, member="calendar")


def _path(name: str) -> str:
    return f"calendars/{segment(name)}"
