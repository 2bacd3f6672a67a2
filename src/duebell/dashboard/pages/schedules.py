"""The list of schedules, one schedule with its timeline, one run, and the buttons on them."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from duebell.dashboard.forms import json_text
from duebell.dashboard.pages.endpoints import endpoint_choices
from duebell.dashboard.schedule_fields import changed_settings
from duebell.dashboard.visits import Redirect, View, Visit
from duebell.definition.settings import Settings
from duebell.definition.text import is_name
from duebell.rules.occurrences.open_attempts import PULL_HEARTBEAT_SECONDS
from duebell.rules.occurrences.overlap import overlap_applies
from duebell.rules.refusals import Refusal, invalid
from duebell.service.answers.documents import Page, ScheduleDocument
from duebell.service.endpoints import endpoints
from duebell.service.history import history
from duebell.service.history.runs import read_runs, read_timeline
from duebell.service.requests.caller import not_found
from duebell.service.requests.paging import ListQuery
from duebell.service.requests.validation import parse
from duebell.service.schedules import schedules
from duebell.service.schedules.schedules import ScheduleQuery
from duebell.service.schedules.summaries import read_details, read_summaries

TIMELINE_LENGTH = 25

_CONTROLS = {
    "pause": schedules.pause,
    "resume": schedules.resume,
    "cancel": schedules.cancel,
    "trigger": schedules.trigger,
}
_PAGE_OF_ID = {"sch": "schedules", "occ": "occurrences", "ep": "endpoints"}


async def listing(visit: Visit) -> View | Redirect:
    caller = visit.caller
    filters = visit.query("keyPrefix", "status", "label", "endpoint")
    sought = filters.get("keyPrefix", "")
    prefix, _, rest = sought.partition("_")
    if prefix in _PAGE_OF_ID and len(rest) >= 20 and is_name(sought):  # an id, pasted from a log
        return Redirect(f"{_PAGE_OF_ID[prefix]}/{sought}")
    query = filters | visit.query("cursor") | {"label": [filters["label"]] if "label" in filters else []}
    page: Page[ScheduleDocument] = {"items": [], "nextCursor": None}
    error = None
    try:
        page = await schedules.list_schedules(caller, parse(ScheduleQuery, query))
    except Refusal as refusal:
        if not refusal.errors:
            raise
        error = refusal.errors[0].detail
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
    }
    return View("schedule.html", context)


async def control(visit: Visit) -> Redirect:
    action = visit.form.get("action", "")
    if action not in _CONTROLS:
        raise invalid("", "There is no such action.")
    answer = await _CONTROLS[action](visit.caller, visit.ref)
    return Redirect(f"schedules/{answer['schedule']['id']}", action)


async def occurrence(visit: Visit) -> View:
    found = await read_runs(visit.caller, [visit.ref] if is_name(visit.ref) else [])
    if not found:
        raise not_found("occurrence")
    return View("occurrence.html", {"run": found[0]})


async def replay(visit: Visit) -> Redirect:
    answer = await history.replay(visit.caller, visit.ref)
    return Redirect(f"occurrences/{answer['occurrence']['id']}", "replay")
