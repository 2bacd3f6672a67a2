"""Create and edit a schedule. The preview is the service's own dry run of the save."""

from collections.abc import Mapping
from typing import Any

from duebell.dashboard.forms import Form
from duebell.dashboard.pages.endpoints import endpoint_choices
from duebell.dashboard.schedule_edits import Edits, with_snapshot
from duebell.dashboard.schedule_fields import (
    CRON_SETTINGS,
    FIELDS,
    KINDS,
    SETTINGS,
    STAND_INS,
    definition_of,
    shown_values,
    stored_values,
)
from duebell.dashboard.visits import Redirect, View, Visit
from duebell.definition import fields
from duebell.definition.reading import read_timing
from duebell.rules.calendars import in_words
from duebell.rules.refusals import Refusal, invalid
from duebell.service.answers.documents import CreateAnswer, DroppedDocument, ScheduleDocument
from duebell.service.calendars.calendars import list_calendars
from duebell.service.requests.paging import ListQuery
from duebell.service.requests.validation import parse
from duebell.service.schedules import schedules
from duebell.service.schedules.inputs import ScheduleInput, WriteQuery
from duebell.service.schedules.preview import PreviewInput, preview_times
from duebell.service.schedules.summaries import MOST_DROPPED, NEXT_RUNS

_DRY_RUN = parse(WriteQuery, {"dryRun": True, "upcoming": NEXT_RUNS})
_TIMING = {field.section or field.name for field in fields.FIELDS.values() if field.decides_times}


async def new(visit: Visit) -> View:
    visit.caller.require("schedules:write")
    zone = visit.clock.zone
    values = shown_values({"cron": "0 9 * * 1-5", "timeZone": zone}, zone) | visit.query("endpoint")
    return await _page(visit, Form(values | {"key": visit.caller.key.key_prefix or ""}))


async def create(visit: Visit) -> View | Redirect:
    visit.caller.require("schedules:write")
    try:
        return _saved(visit, await schedules.create(visit.caller, _request(visit.form, None)), "created")
    except Refusal as refusal:
        return await _page(visit, _refused(visit, refusal, None), status=400)


async def edit(visit: Visit) -> View:
    schedule = await _read_for_change(visit, visit.ref)
    return await _page(visit, Form(with_snapshot(stored_values(schedule, visit.clock.zone))), schedule)


async def save(visit: Visit) -> View | Redirect:
    schedule = await _read_for_change(visit, visit.ref)
    stored = stored_values(schedule, visit.clock.zone)
    try:
        edits = Edits(visit.form)
        if (conflicts := edits.conflicts(stored)) or edits.would_revive_unawares(stored):
            return await _page(visit, Form(edits.on_top_of(stored)), schedule, conflicts, 409)
        request = _request(visit.form, schedule)
        answer = await schedules.put(visit.caller, schedule["id"], request, schedule["etag"])
    except Refusal as refusal:
        if refusal.code == "revision_mismatch":  # it changed in the moment since it was read
            return await _page(visit, Form(visit.form), schedule, {}, 409)
        return await _page(visit, _refused(visit, refusal, schedule), schedule, status=400)
    return _saved(visit, answer, "unchanged" if answer["result"] == "unchanged" else "saved")


async def preview(visit: Visit) -> View:
    visit.caller.require("schedules:write")
    ref = visit.form.get("id")
    schedule = await _read_for_change(visit, ref) if ref else None
    return View("preview.html", await _preview(visit, visit.form, schedule))


async def _read_for_change(visit: Visit, ref: str) -> ScheduleDocument:
    visit.caller.require("schedules:write")
    return (await schedules.read(visit.caller, ref))["schedule"]


def _request(values: Mapping[str, str], schedule: ScheduleDocument | None) -> ScheduleInput:
    return parse(ScheduleInput, Edits(values).applied_to(definition_of(schedule) if schedule else {}))


async def _preview(
    visit: Visit, values: Mapping[str, str], schedule: ScheduleDocument | None
) -> dict[str, Any]:
    caller, tzdata = visit.caller, visit.clock.tzdata
    if caller.may("endpoints:write") and not values.get("url", "").strip():
        values = {**values, "url": STAND_INS["url"]}  # so that the times show before one is typed
    answer: CreateAnswer
    try:
        if schedule:
            answer = await schedules.put(caller, schedule["id"], _request(values, schedule), None, _DRY_RUN)
        else:
            answer = await schedules.create(caller, _request(values, None), _DRY_RUN)
    except Refusal as refusal:
        problems = Form.refused(values, _in_form_terms(refusal)).errors.items()
        labelled = [(FIELDS[name].label if name in FIELDS else "", detail) for name, detail in problems]
        return {"preview": None, "problems": labelled}
    timing = read_timing(definition_of(answer["schedule"]), visit.clock.now, tzdata)
    dropped = await _dropped(visit, answer)
    return {"preview": answer, "description": in_words(*timing), "dropped": dropped, "schedule": schedule}


async def _dropped(visit: Visit, answer: CreateAnswer) -> list[DroppedDocument]:
    """By its calendar, among the next runs."""
    schedule, upcoming = answer["schedule"], answer.get("upcoming")
    timing = {name: value for name, value in definition_of(schedule).items() if name in _TIMING}
    if not (upcoming and "calendar" in timing and visit.caller.may("schedules:read")):
        return []
    wanted = {"count": NEXT_RUNS + len(schedule["skips"]), "after": schedule["pausedUntil"]}
    found = (await preview_times(visit.caller, parse(PreviewInput, timing | wanted)))["dropped"]
    return [each for each in found if each["at"] < upcoming[-1]["at"]][:MOST_DROPPED]


async def _calendar_names(visit: Visit) -> list[str]:
    """To suggest. Any other can be typed."""
    if not visit.caller.may("schedules:read"):
        return []
    return [each["name"] for each in (await list_calendars(visit.caller, parse(ListQuery, {})))["items"]]


def _in_form_terms(refusal: Refusal) -> Refusal:
    """The API's advice names routes and ids, which a form has no use for."""
    match refusal.code:
        case "state_conflict":
            return invalid(
                "/key", "Another schedule has this key. Choose a different one, or edit that schedule."
            )
        case "forbidden" if "endpoints:write" in refusal.detail:
            return invalid(
                "/url", "No endpoint has this URL, and making one needs the scope endpoints:write."
            )
        case "forbidden":
            return invalid("/key", refusal.detail)
        case "not_found":
            return invalid("/endpoint", "This project has no such endpoint. Choose another.")
    return refusal


def _refused(visit: Visit, refusal: Refusal, schedule: ScheduleDocument | None) -> Form:
    def check(values: Mapping[str, str]) -> None:
        # The key may not read the endpoint's mode, so nothing is marked that a pull endpoint would allow.
        may_be_pulled = bool(values.get("endpoint")) and not values.get("delivery.completion")
        _request(values, schedule).definition(visit.clock.now, visit.clock.tzdata, may_be_pulled)

    form = Form.refused(visit.form, _in_form_terms(refusal))
    form.mark_the_rest(check, STAND_INS)
    return form


def _saved(visit: Visit, answer: CreateAnswer, done: str) -> View | Redirect:
    if answer["warnings"] or "secret" in answer or not visit.caller.may("schedules:read"):
        return View("schedule_saved.html", {"answer": answer, "done": done})
    return Redirect(f"schedules/{answer['schedule']['id']}", done)


async def _page(
    visit: Visit,
    form: Form,
    schedule: ScheduleDocument | None = None,
    conflict: dict[str, str] | None = None,
    status: int = 200,
) -> View:
    context = {
        "form": form,
        "schedule": schedule,
        "conflict": conflict,
        "kinds": KINDS,
        "fields": FIELDS,
        "settings": SETTINGS,
        "cron_settings": CRON_SETTINGS,
        "calendars": await _calendar_names(visit),
        "zones": sorted(visit.clock.tzdata.names),
        "endpoints": await endpoint_choices(visit, form.values.get("endpoint")),
    }
    return View("schedule_form.html", context | await _preview(visit, form.values, schedule), status)
