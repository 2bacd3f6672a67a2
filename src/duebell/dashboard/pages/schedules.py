"""The list of schedules with its search, and one schedule with its runs and changes."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from duebell.dashboard.forms import Form, json_text, read_fields
from duebell.dashboard.months import months_of_runs
from duebell.dashboard.pages.endpoints import endpoint_choices
from duebell.dashboard.schedule_fields import changed_settings
from duebell.dashboard.visits import Redirect, View, Visit
from duebell.definition.settings import Settings
from duebell.rules.occurrences.ids import occurrence_of_attempt
from duebell.rules.occurrences.open_attempts import PULL_HEARTBEAT_SECONDS
from duebell.rules.occurrences.overlap import overlap_applies
from duebell.rules.refusals import Refusal
from duebell.service.answers.documents import Page, ScheduleDocument
from duebell.service.endpoints import endpoints
from duebell.service.history.counts import read_counts
from duebell.service.history.explain import ExplainQuery, explain
from duebell.service.history.history import EventQuery, OwnerQuery, list_events
from duebell.service.history.runs import read_timeline
from duebell.service.requests.paging import ListQuery
from duebell.service.requests.validation import parse
from duebell.service.schedules import schedules
from duebell.service.schedules.run_days import read_run_days
from duebell.service.schedules.schedules import ScheduleQuery
from duebell.service.schedules.summaries import read_details, read_summaries

TIMELINE_LENGTH = 25
RECENT_EVENTS = 8

_PAGE_OF_ID = {"sch": "schedules", "occ": "occurrences", "ep": "endpoints", "evt": "events"}
_ID = re.compile(r"(sch|occ|ep|evt|att)_[0-9a-z]{20,}")


async def listing(visit: Visit) -> View | Redirect:
    caller = visit.caller
    filters = visit.query("keyPrefix", "status", "label", "endpoint")
    sought = filters.get("keyPrefix", "")
    labels = [filters["label"]] if "label" in filters else []
    query: dict[str, object] = {**filters} | visit.query("cursor") | {"label": labels}
    if "=" in sought:  # which no key holds
        query |= {"keyPrefix": None, "label": [*labels, sought]}
    page: Page[ScheduleDocument] = {"items": [], "nextCursor": None}
    error = None
    try:
        page = await schedules.list_schedules(caller, parse(ScheduleQuery, query))
    except Refusal as refusal:
        if not refusal.errors:
            raise
        error = refusal.errors[0].detail
    if not page["items"] and _ID.fullmatch(sought):  # keys come first, as one may look like an id
        return Redirect(_page_of(sought))
    summaries = await read_summaries(caller, [each["id"] for each in page["items"]])
    context = {
        "rows": [(each, summaries[each["id"]]) for each in page["items"] if each["id"] in summaries],
        "cursor": page["nextCursor"],
        "filters": filters,
        "error": error,
        "endpoints": await endpoint_choices(visit, filters.get("endpoint")),
    }
    return View("schedules.html", context, 400 if error else 200)


async def detail(visit: Visit) -> View:
    caller = visit.caller
    details = await read_details(caller, visit.ref)
    schedule: Mapping[str, Any] = details.schedule  # its type does not list the settings
    query = parse(ListQuery, {"limit": TIMELINE_LENGTH, **visit.query("cursor")})
    endpoint = None
    with suppress(Refusal):  # deleted, or not this key's to read
        endpoint = (await endpoints.read(caller, schedule["endpoint"]))["endpoint"]
    delivery, is_pulled = schedule["delivery"], endpoint is not None and endpoint["mode"] == "pull"
    length = Settings(completion=delivery["completion"], max_duration_seconds=delivery["maxDurationSeconds"])
    own = {"schedule": schedule["id"]}
    context = {
        "schedule": schedule,
        "details": details,
        "data": json_text(schedule["data"]) if "data" in schedule["definition"] else None,
        "settings": changed_settings(schedule["definition"]),
        "endpoint": endpoint,
        "is_pulled": is_pulled,
        "heartbeat": delivery["heartbeatSeconds"] or (PULL_HEARTBEAT_SECONDS if is_pulled else None),
        "has_overlap_rule": overlap_applies(length, schedule["recurrence"]["kind"] != "at"),
        "timeline": await read_timeline(caller, schedule["id"], query),
        "events": await list_events(caller, parse(EventQuery, own | {"limit": RECENT_EVENTS})),
        "counts": await read_counts(caller, parse(OwnerQuery, own)),
    }
    return View("schedule.html", context | await _inquiry(visit, details.schedule))


async def year(visit: Visit) -> View:
    days = await read_run_days(visit.caller, visit.ref, visit.clock.zone)
    return View("schedule_year.html", {"days": days, "months": months_of_runs(days, visit.clock)})


def zone_of(schedule: ScheduleDocument, visit: Visit) -> str:
    """Of the times that are typed about it."""
    return schedule["recurrence"].get("timeZone", visit.clock.zone)


def _page_of(id: str) -> str:
    if id.startswith("att_"):
        return f"occurrences/{occurrence_of_attempt(id)}#{id}"
    return f"{_PAGE_OF_ID[id.partition('_')[0]]}/{id}"


async def _inquiry(visit: Visit, schedule: ScheduleDocument) -> dict[str, object]:
    asked, zone = visit.query("at"), zone_of(schedule, visit)
    form, explanation = Form(asked), None
    if asked:
        try:
            query = parse(ExplainQuery, read_fields(asked, {"at": visit.clock.reader(zone)}))
            explanation = await explain(visit.caller, schedule["id"], query)
        except Refusal as refusal:
            form = Form.refused(asked, refusal)
    return {"form": form, "zone": zone, "explanation": explanation}
