"""Create and edit a calendar. An edit shows the runs that it would move before it is saved."""

import hashlib
from collections.abc import Mapping

from duebell.dashboard.forms import Form, words
from duebell.dashboard.visits import Redirect, View, Visit
from duebell.rules.calendars import DAY_NAMES
from duebell.rules.refusals import FieldError, Refusal, invalid, invalid_fields
from duebell.service.calendars import calendars
from duebell.service.calendars.calendars import CalendarDocument, PutCalendarAnswer
from duebell.service.calendars.inputs import CalendarInput
from duebell.service.requests.validation import parse
from duebell.service.schedules.inputs import DryRunQuery
from duebell.timing.errors import quote

_SOURCE = ("country", "subdivision", "market")
_DATES = ("closed", "open")
_FIELDS = (*DAY_NAMES, *_DATES, *(f"holidays.{name}" for name in _SOURCE))


async def new(visit: Visit) -> View:
    _require_writer(visit)
    return _page(Form({"SAT": "on", "SUN": "on"}), None)


async def create(visit: Visit) -> View | Redirect:
    _require_writer(visit)
    name = visit.form.get("name", "").strip()
    try:
        # The same dates under the same name are only this form, sent twice.
        if (await _put(visit, name, dry_run=True))["result"] == "replaced":
            raise invalid(
                "/name", "Another calendar has this name. Choose a different one, or edit that one."
            )
        await _put(visit, name, dry_run=False)
    except Refusal as refusal:
        return _page(Form.refused(visit.form, refusal), None, 400)
    return Redirect(f"calendars/{name}", "create-calendar")


async def edit(visit: Visit) -> View:
    stored = _values(await _read_for_change(visit))
    return _page(Form(stored | {"seen": _digest(stored)}), visit.ref)


async def save(visit: Visit) -> View | Redirect:
    stored, typed = _digest(_values(await _read_for_change(visit))), _digest(visit.form)
    is_current = visit.form.get("seen") == stored
    try:
        if is_current and visit.form.get("reviewed") == typed:
            await _put(visit, visit.ref, dry_run=False)
            return Redirect(f"calendars/{visit.ref}", "saved")
        review = await _put(visit, visit.ref, dry_run=True)
    except Refusal as refusal:
        return _page(Form.refused(visit.form | {"reviewed": ""}, refusal), visit.ref, 400)
    if review["result"] == "unchanged":
        return Redirect(f"calendars/{visit.ref}", "unchanged")
    form = Form(visit.form | {"seen": stored, "reviewed": typed})
    return _page(form, visit.ref, 200 if is_current else 409, review)


async def _put(visit: Visit, name: str, dry_run: bool) -> PutCalendarAnswer:
    return await calendars.put(
        visit.caller, name, _request(visit.form), parse(DryRunQuery, {"dryRun": dry_run})
    )


def _request(values: Mapping[str, str]) -> CalendarInput:
    dates = {name: words(values.get(name, "")) for name in _DATES}
    source = {name: code for name in _SOURCE if (code := values.get(f"holidays.{name}", "").strip())}
    weekend = [day for day in DAY_NAMES if values.get(day)]
    try:
        return parse(CalendarInput, {"weekend": weekend, "holidays": source or None, **dates})
    except Refusal as refusal:
        raise invalid_fields([_quoting_its_date(each, dates) for each in refusal.errors]) from None


def _quoting_its_date(error: FieldError, dates: Mapping[str, list[str]]) -> FieldError:
    """Nobody counts to a place in a text box."""
    name, _, place = error.pointer[1:].partition("/")
    if name in dates and place.isdigit():
        return FieldError(f"/{name}", f"{quote(dates[name][int(place)])}: {error.detail}")
    return error


def _values(calendar: CalendarDocument) -> dict[str, str]:
    source = calendar["holidays"]
    return {
        **dict.fromkeys(calendar["weekend"], "on"),
        "closed": "\n".join(map(str, calendar["closed"])),
        "open": "\n".join(map(str, calendar["open"])),
        **{f"holidays.{name}": str(code or "") for name, code in (source or {}).items() if name in _SOURCE},
    }


def _digest(values: Mapping[str, str]) -> str:
    return hashlib.sha256(repr([values.get(name, "") for name in _FIELDS]).encode()).hexdigest()


def _require_writer(visit: Visit) -> None:
    visit.caller.require("schedules:write")
    visit.caller.require_whole_project()


async def _read_for_change(visit: Visit) -> CalendarDocument:
    _require_writer(visit)
    return (await calendars.read(visit.caller, visit.ref))["calendar"]


def _page(form: Form, name: str | None, status: int = 200, review: PutCalendarAnswer | None = None) -> View:
    context = {"form": form, "name": name, "review": review, "days": DAY_NAMES, "has_changed": status == 409}
    return View("calendar_form.html", context, status)
