"""Create and edit a schedule, with a preview of its next runs."""

from collections.abc import Mapping
from typing import Any

from duebell.dashboard.forms import Form
from duebell.dashboard.pages.endpoints import endpoint_choices
from duebell.dashboard.schedule_fields import (
    FIELDS,
    KINDS,
    SETTINGS,
    STAND_INS,
    Fields,
    differences,
    shown_values,
    stored_fields,
    typed_request,
)
from duebell.dashboard.visits import Redirect, View, Visit
from duebell.rules.refusals import Refusal, invalid
from duebell.service.answers.documents import CreateAnswer
from duebell.service.requests.validation import parse
from duebell.service.schedules import schedules
from duebell.service.schedules.inputs import ScheduleInput
from duebell.service.schedules.preview import PreviewInput, preview_times
from duebell.service.schedules.summaries import ScheduleDetails, read_details
from duebell.timing.instants import format_instant


async def new(visit: Visit) -> View:
    visit.caller.require("schedules:write")
    values = shown_values({"cron": "0 9 * * 1-5"}, visit.clock.zone) | visit.query("endpoint")
    return await _page(visit, Form(values))


async def create(visit: Visit) -> View | Redirect:
    visit.caller.require("schedules:write")
    try:
        answer = await schedules.create(visit.caller, parse(ScheduleInput, typed_request(visit.form, {})))
    except Refusal as refusal:
        return await _page(visit, _refused(visit, refusal, {}), status=400)
    return _saved(answer, "created")


async def edit(visit: Visit) -> View:
    visit.caller.require("schedules:write")
    details = await read_details(visit.caller, visit.ref)
    values = shown_values(stored_fields(details), visit.clock.zone)
    return await _page(visit, Form(values | {"etag": details.schedule["etag"]}), details)


async def save(visit: Visit) -> View | Redirect:
    caller = visit.caller
    caller.require("schedules:write")
    details = await read_details(caller, visit.ref)
    try:
        request = parse(ScheduleInput, typed_request(visit.form, stored_fields(details)))
        answer = await schedules.put(caller, details.schedule["id"], request, visit.form.get("etag", ""))
    except Refusal as refusal:
        if refusal.code != "revision_mismatch":
            return await _page(visit, _refused(visit, refusal, stored_fields(details)), details, status=400)
        # Having been shown what it would overwrite, the same form may be saved again.
        details = await read_details(caller, visit.ref)
        stored = stored_fields(details)
        shown = shown_values(stored, visit.clock.zone)
        values = visit.form | {name: shown[name] for name in SETTINGS if not visit.form.get(name)}
        form = Form(values | {"etag": details.schedule["etag"]})
        return await _page(visit, form, details, differences(values, stored), 409)
    return _saved(answer, "unchanged" if answer["result"] == "unchanged" else "saved")


async def preview(visit: Visit) -> View:
    id = visit.form.get("id")
    details = await read_details(visit.caller, id) if id else None
    return View("preview.html", await _preview(visit, visit.form, details))


async def _preview(
    visit: Visit, values: Mapping[str, str], details: ScheduleDetails | None
) -> dict[str, Any]:
    try:
        timing = typed_request(values, {}, timing_only=True)
        if details and details.planned_for and "startsAt" not in timing and _keeps_grid(timing, details):
            timing["startsAt"] = format_instant(details.planned_for)
        answer = await preview_times(visit.caller, parse(PreviewInput, timing))
    except Refusal as refusal:
        problems = Form.refused(values, refusal).errors.items()
        labelled = [(FIELDS[name].label if name in FIELDS else "", detail) for name, detail in problems]
        return {"preview": None, "problems": labelled}
    zone = visit.clock.tzdata.spelling(timing["timeZone"]) if "timeZone" in timing else None
    return {"preview": answer, "zone": zone}


def _keeps_grid(timing: Mapping[str, Any], details: ScheduleDetails) -> bool:
    """An interval that an edit leaves alone goes on counting from where it began."""
    stored = details.schedule["recurrence"].get("everySeconds")
    return (
        stored is not None and timing.get("everySeconds") == stored and not details.schedule.get("startsAt")
    )


def _refused(visit: Visit, refusal: Refusal, stored: Fields) -> Form:
    """The API's advice names routes and ids, which a form has no use for."""
    if refusal.code == "state_conflict":
        is_key = refusal.detail.startswith("A schedule with the key")
        refusal = (
            invalid("/key", "Another schedule has this key. Choose a different one, or edit that schedule.")
            if is_key
            else invalid("/url", "Several endpoints have this URL. Choose one of them from the list.")
        )
    elif refusal.code == "forbidden":
        refusal = invalid("/url", "No endpoint has this URL, and making one needs the scope endpoints:write.")

    def check(values: Mapping[str, str]) -> None:
        request = parse(ScheduleInput, typed_request(values, stored))
        request.definition(visit.clock.now, visit.clock.tzdata)

    form = Form.refused(visit.form, refusal)
    form.mark_the_rest(check, STAND_INS)
    return form


def _saved(answer: CreateAnswer, done: str) -> View | Redirect:
    if answer["warnings"] or "secret" in answer:
        return View("schedule_saved.html", {"answer": answer, "done": done})
    return Redirect(f"schedules/{answer['schedule']['id']}", done)


async def _page(
    visit: Visit,
    form: Form,
    details: ScheduleDetails | None = None,
    conflict: dict[str, str] | None = None,
    status: int = 200,
) -> View:
    context = {
        "form": form,
        "schedule": details.schedule if details else None,
        "conflict": conflict,
        "kinds": KINDS,
        "fields": FIELDS,
        "settings": SETTINGS,
        "zones": sorted(visit.clock.tzdata.names),
        "endpoints": await endpoint_choices(visit, form.values.get("endpoint")),
    }
    return View("schedule_form.html", context | await _preview(visit, form.values, details), status)
