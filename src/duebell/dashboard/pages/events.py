"""Who changed what in a project."""

from typing import get_args

from duebell.dashboard.visits import View, Visit
from duebell.rules.events import EventType
from duebell.rules.refusals import invalid
from duebell.service.answers.documents import EventDocument
from duebell.service.history.history import EventQuery, list_events
from duebell.service.history.runs import read_event, read_subject_names
from duebell.service.requests.validation import parse

SUBJECTS = {
    "schedule": "Schedules",
    "occurrence": "Replays and dismissals",
    "endpoint": "Endpoints",
    "calendar": "Calendars",
    "alert": "Alerts",
    "key": "Keys",
    "project": "The project",
}


def types_of(subject: str) -> list[str]:
    return [each for each in get_args(EventType) if each.startswith(f"{subject}.")]


async def listing(visit: Visit) -> View:
    subject = visit.query("about").get("about", "")
    if subject not in ("", *SUBJECTS):
        raise invalid("", "There is no such filter. Open History again from the menu.")
    query = parse(EventQuery, visit.query("schedule", "cursor") | {"type": types_of(subject)})
    page = await list_events(visit.caller, query)
    return await _page(visit, page["items"], page["nextCursor"])


async def detail(visit: Visit) -> View:
    return await _page(visit, [await read_event(visit.caller, visit.ref)], None)


async def _page(visit: Visit, events: list[EventDocument], cursor: str | None) -> View:
    names = await read_subject_names(visit.caller, events)
    return View("events.html", {"events": events, "cursor": cursor, "names": names, "subjects": SUBJECTS})
