"""Business calendars: the list, one drawn as a year, and deleting one."""

from duebell.dashboard.months import months_of_calendar
from duebell.dashboard.visits import Redirect, View, Visit
from duebell.rules.calendars import DAY_NAMES
from duebell.rules.refusals import invalid
from duebell.service.calendars import calendars
from duebell.service.calendars.calendars import CalendarDocument
from duebell.service.requests.paging import ListQuery
from duebell.service.requests.validation import parse
from duebell.timing.calendar import Calendar
from duebell.timing.instants import LAST_INSTANT, to_datetime

_YEARS = range(to_datetime(0).year, to_datetime(LAST_INSTANT).year + 1)


async def listing(visit: Visit) -> View:
    page = await calendars.list_calendars(visit.caller, parse(ListQuery, visit.query("cursor")))
    return View("calendars.html", {"calendars": page["items"], "cursor": page["nextCursor"]})


async def detail(visit: Visit) -> View:
    calendar = (await calendars.read(visit.caller, visit.ref))["calendar"]
    typed = visit.query("year").get("year", str(to_datetime(visit.clock.now).year))
    if typed not in map(str, _YEARS):
        raise invalid("", f"Choose a year from {_YEARS[0]} to {_YEARS[-1]}.")
    year = int(typed)
    context = {"calendar": calendar, "year": year, "months": months_of_calendar(_open_days(calendar), year)}
    return View("calendar.html", context)


async def delete(visit: Visit) -> Redirect:
    await calendars.delete(visit.caller, visit.ref)
    return Redirect("calendars", "delete-calendar")


def _open_days(calendar: CalendarDocument) -> Calendar:
    holidays = calendar["holidays"]
    return Calendar(
        weekend=frozenset(map(DAY_NAMES.index, calendar["weekend"])),
        closed=frozenset(calendar["closed"]),
        open=frozenset(calendar["open"]),
        holidays={each["date"]: each["name"] for each in holidays["dates"]} if holidays else None,
        known_through=holidays["knownThrough"] if holidays else None,
    )
