"""Endpoints: their health, backlog and settings, and pausing them."""

from contextlib import suppress

from duebell.dashboard.pages.events import types_of
from duebell.dashboard.visits import Redirect, View, Visit
from duebell.rules.refusals import Refusal, invalid
from duebell.service.answers.documents import EndpointDocument, Page
from duebell.service.endpoints import endpoints
from duebell.service.endpoints.endpoints import EndpointQuery
from duebell.service.history.counts import read_counts
from duebell.service.history.history import (
    EventQuery,
    OccurrenceQuery,
    OwnerQuery,
    list_events,
    list_occurrences,
)
from duebell.service.history.overview import read_backlogs
from duebell.service.history.runs import read_runs
from duebell.service.requests.validation import parse

MOST_CHOICES = 200
RECENT_RUNS = 10
RECENT_EVENTS = 8
EVENTS_READ = 200  # of all endpoints, as no index has those of one

_CONTROLS = {
    "pause": endpoints.pause,
    "resume": endpoints.resume,
    "probe": endpoints.probe,
    "delete": endpoints.delete,
}
_CALLED = "dispatching,retry_wait,succeeded,terminal_failed,ambiguous"


async def endpoint_choices(visit: Visit, chosen: str | None) -> dict[str, str] | None:
    """Names by id, for a menu. None if there are too many for one, or the key may not list them."""
    if not visit.caller.may("endpoints:read"):
        return None
    page = await endpoints.list_endpoints(visit.caller, parse(EndpointQuery, {"limit": MOST_CHOICES}))
    if page["nextCursor"]:
        return None
    names = {each["id"]: each["name"] or each["url"] for each in page["items"]}
    if chosen and chosen not in names:
        names |= await endpoint_names(visit, [chosen])
    return dict(sorted(names.items(), key=lambda pair: pair[1]))


async def endpoint_names(visit: Visit, ids: list[str]) -> dict[str, str]:
    """The id stands in for an endpoint that is deleted, or not this key's to read."""
    names = {id: id for id in ids}
    for id in ids:
        with suppress(Refusal):
            endpoint = (await endpoints.read(visit.caller, id))["endpoint"]
            names[id] = endpoint["name"] or endpoint["url"]
    return names


async def listing(visit: Visit) -> View:
    sought = visit.query("find").get("find")
    page = await _search(visit, sought)
    rows = await read_backlogs(visit.caller, page["items"], visit.clock.now)
    return View("endpoints.html", {"rows": rows, "cursor": page["nextCursor"], "sought": sought})


async def detail(visit: Visit) -> View:
    caller = visit.caller
    endpoint = (await endpoints.read(caller, visit.ref))["endpoint"]
    [held] = await read_backlogs(caller, [endpoint], visit.clock.now)
    context: dict[str, object] = {**held._asdict(), "runs": None, "counts": None, "events": []}
    if caller.may("schedules:read"):
        own = {"endpoint": endpoint["id"]}
        query = parse(OccurrenceQuery, own | {"state": _CALLED, "limit": RECENT_RUNS})
        called = [each["id"] for each in (await list_occurrences(caller, query))["items"]]
        latest = await list_events(
            caller, parse(EventQuery, {"type": types_of("endpoint"), "limit": EVENTS_READ})
        )
        events = [each for each in latest["items"] if each["data"].get("endpoint") == endpoint["id"]]
        context |= {
            "runs": await read_runs(caller, called),
            "counts": await read_counts(caller, parse(OwnerQuery, own)),
            "events": events[:RECENT_EVENTS],
        }
    return View("endpoint.html", context)


async def control(visit: Visit) -> Redirect:
    action = visit.form.get("action", "")
    if action not in _CONTROLS:
        raise invalid("", "There is no such action.")
    id = (await _CONTROLS[action](visit.caller, visit.ref))["endpoint"]["id"]
    return Redirect("endpoints" if action == "delete" else f"endpoints/{id}", f"{action}-endpoint")


async def _search(visit: Visit, sought: str | None) -> Page[EndpointDocument]:
    if sought is None or "://" in sought:
        query = parse(EndpointQuery, visit.query("cursor") | {"url": sought})
        return await endpoints.list_endpoints(visit.caller, query)
    try:
        return {"items": [(await endpoints.read(visit.caller, sought))["endpoint"]], "nextCursor": None}
    except Refusal as refusal:
        if refusal.code != "not_found":
            raise
        return {"items": [], "nextCursor": None}
