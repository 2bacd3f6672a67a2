"""The buttons of a schedule, and the short forms that pause it until a time, run it, and backfill it."""

from duebell.dashboard.forms import Form, json_value, read_fields
from duebell.dashboard.pages.schedules import zone_of
from duebell.dashboard.visits import Redirect, View, Visit
from duebell.rules.refusals import Refusal, invalid
from duebell.service.answers.documents import ScheduleDocument
from duebell.service.requests.validation import parse
from duebell.service.schedules import schedules
from duebell.service.schedules.backfill import BackfillAnswer, BackfillInput, backfill
from duebell.service.schedules.inputs import DryRunQuery, PauseInput, SkipInput, TriggerInput

_CONTROLS = {
    "pause": schedules.pause,
    "resume": schedules.resume,
    "cancel": schedules.cancel,
    "trigger": schedules.trigger,
}
_SKIPS = {"skip": schedules.skip, "unskip": schedules.unskip}


async def control(visit: Visit) -> Redirect:
    visit.caller.require("schedules:write")
    action = visit.form.get("action", "")
    if action in _SKIPS:
        # Never "the next time", which may have changed since the page was drawn.
        time = parse(SkipInput, {"plannedFor": visit.form.get("plannedFor", "")})
        answer = await _SKIPS[action](visit.caller, visit.ref, None, time)
    elif action in _CONTROLS:
        answer = await _CONTROLS[action](visit.caller, visit.ref)
    else:
        raise invalid("", "There is no such action.")
    return Redirect(f"schedules/{answer['schedule']['id']}", action)


async def before_pausing(visit: Visit) -> View:
    return _page("pause_until.html", visit, await _read_for_change(visit), Form({}))


async def pause_until(visit: Visit) -> View | Redirect:
    schedule = await _read_for_change(visit)
    try:
        request = parse(PauseInput, _read_times(visit, schedule, visit.form, "until"))
        await schedules.pause(visit.caller, schedule["id"], None, request)
    except Refusal as refusal:
        return _page("pause_until.html", visit, schedule, Form.refused(visit.form, refusal))
    return Redirect(f"schedules/{schedule['id']}", "pause")


async def before_running(visit: Visit) -> View:
    return _page("run_with.html", visit, await _read_for_change(visit), Form({}))


async def run(visit: Visit) -> View | Redirect:
    schedule = await _read_for_change(visit)
    readers = {"plannedFor": visit.clock.reader(zone_of(schedule, visit)), "data": json_value}
    try:
        # An empty `data` means the schedule's own, and a typed null is a value.
        typed = read_fields(
            visit.form, {name: readers[name] for name in readers if visit.form.get(name, "").strip()}
        )
        await schedules.trigger(visit.caller, schedule["id"], None, parse(TriggerInput, typed))
    except Refusal as refusal:
        return _page("run_with.html", visit, schedule, Form.refused(visit.form, refusal))
    return Redirect(f"schedules/{schedule['id']}", "trigger")


async def before_backfilling(visit: Visit) -> View:
    schedule = await _read_for_change(visit)
    typed = visit.query("from", "to")
    values = {"from": "", "to": visit.clock.typed(visit.clock.now, zone_of(schedule, visit))} | typed
    form, found = Form(values), None
    if typed:
        try:
            found = await _backfill(visit, schedule, values, dry_run=True)
        except Refusal as refusal:
            form = Form.refused(values, refusal)
    return _page("backfill.html", visit, schedule, form, found=found)


async def run_backfill(visit: Visit) -> Redirect:
    schedule = await _read_for_change(visit)
    if visit.form.get("revision") != str(schedule["revision"]):
        raise Refusal(
            "state_conflict", "The schedule was edited after these times were listed. List them again."
        )
    done = await _backfill(visit, schedule, visit.form, dry_run=False)
    return Redirect(f"schedules/{schedule['id']}", "backfill", done["count"])


async def _backfill(
    visit: Visit, schedule: ScheduleDocument, values: dict[str, str], dry_run: bool
) -> BackfillAnswer:
    request = parse(BackfillInput, _read_times(visit, schedule, values, "from", "to"))
    return await backfill(visit.caller, schedule["id"], request, parse(DryRunQuery, {"dryRun": dry_run}))


def _read_times(
    visit: Visit, schedule: ScheduleDocument, values: dict[str, str], *names: str
) -> dict[str, str]:
    times = read_fields(values, dict.fromkeys(names, visit.clock.reader(zone_of(schedule, visit))))
    for name in names:
        if times[name] is None:
            raise invalid(f"/{name}", "This is required.")
    return times


async def _read_for_change(visit: Visit) -> ScheduleDocument:
    visit.caller.require("schedules:write")
    return (await schedules.read(visit.caller, visit.ref))["schedule"]


def _page(template: str, visit: Visit, schedule: ScheduleDocument, form: Form, **more: object) -> View:
    context = {"schedule": schedule, "form": form, "zone": zone_of(schedule, visit), **more}
    return View(template, context, 400 if form.errors else 200)
