"""Where a project's alerts go, how the last one fared, and sending a test."""

from duebell.dashboard.forms import Form
from duebell.dashboard.pages.endpoints import endpoint_choices, endpoint_names
from duebell.dashboard.visits import Redirect, View, Visit
from duebell.rules.refusals import Refusal, invalid
from duebell.service.alerts import destinations
from duebell.service.alerts.destinations import DestinationDocument
from duebell.service.alerts.inputs import DestinationInput
from duebell.service.requests.caller import Caller
from duebell.service.requests.validation import parse

_TARGETS = {"email": "to", "slack": "url", "json": "endpoint"}


async def broken_destinations(caller: Caller) -> list[DestinationDocument]:
    if not caller.may("endpoints:read") or caller.key.key_prefix:
        return []
    return [
        each
        for each in await _all(caller)
        if (last := each["lastDelivery"]) and last["outcome"] != "succeeded"
    ]


async def listing(visit: Visit) -> View:
    found = await _all(visit.caller)
    names = await endpoint_names(visit, [id for each in found if (id := each["endpoint"])])
    return View("alerts.html", {"destinations": found, "endpoint_names": names})


async def control(visit: Visit) -> Redirect:
    _require_writer(visit.caller)
    match visit.form.get("action"):
        case "delete":
            await destinations.delete(visit.caller, visit.ref)
            return Redirect("alerts", "delete-alert")
        case "test":
            await destinations.test(visit.caller, visit.ref)
            return Redirect("alerts", "test-alert")
    raise invalid("", "There is no such action.")


async def new(visit: Visit) -> View:
    _require_writer(visit.caller)
    return await _form_page(visit, Form({"format": "email"}), None)


async def create(visit: Visit) -> View | Redirect:
    _require_writer(visit.caller)
    name = visit.form.get("name", "").strip()
    try:
        if any(each["name"] == name for each in await _all(visit.caller)):
            raise invalid(
                "/name", "Another destination has this name. Choose a different one, or edit that one."
            )
        await destinations.put(visit.caller, name, _request(visit.form, None))
    except Refusal as refusal:
        return await _form_page(visit, Form.refused(visit.form, refusal), None)
    return Redirect("alerts", "create-alert")


async def edit(visit: Visit) -> View:
    stored = await _read_for_change(visit)
    values = {
        "format": stored["format"],
        "endpoint": stored["endpoint"] or "",
        "to": ", ".join(stored["to"]),
        "label": "\n".join(stored["label"]),
    }
    return await _form_page(visit, Form(values), stored)


async def save(visit: Visit) -> View | Redirect:
    stored = await _read_for_change(visit)
    try:
        await destinations.put(visit.caller, stored["name"], _request(visit.form, stored))
    except Refusal as refusal:
        return await _form_page(visit, Form.refused(visit.form, refusal), stored)
    return Redirect("alerts", "saved")


def _request(values: dict[str, str], stored: DestinationDocument | None) -> DestinationInput:
    """The form sends the fields of every format."""
    format = values.get("format", "")
    if format not in _TARGETS:
        raise invalid("/format", "Choose one.")
    target = _TARGETS[format]
    typed = values.get(target, "").strip()
    request: dict[str, object] = {"format": format}
    if typed:
        request[target] = [typed] if target == "to" else typed
    elif not (stored and stored["format"] == format == "slack"):
        raise invalid(f"/{target}", "This is required.")
    if labels := [line.strip() for line in values.get("label", "").split("\n") if line.strip()]:
        request["label"] = labels
    return parse(DestinationInput, request)


async def _all(caller: Caller) -> list[DestinationDocument]:
    caller.require_whole_project()  # a destination tells of every schedule's labels and failures
    return (await destinations.list_destinations(caller))["alerts"]


def _require_writer(caller: Caller) -> None:
    caller.require("endpoints:write")
    caller.require_whole_project()


async def _read_for_change(visit: Visit) -> DestinationDocument:
    _require_writer(visit.caller)
    return (await destinations.read(visit.caller, visit.ref))["alert"]


async def _form_page(visit: Visit, form: Form, stored: DestinationDocument | None) -> View:
    endpoints = await endpoint_choices(visit, form.values.get("endpoint"))
    context = {"form": form.without_secrets(["url"]), "stored": stored, "endpoints": endpoints}
    return View("alert_form.html", context, 400 if form.errors else 200)
