"""Create and edit an endpoint, and rotate its signing secret."""

from collections.abc import Sequence

from duebell.dashboard import forms
from duebell.dashboard.endpoint_fields import SECRET_MAPS, SECRET_TEXTS, Conflict, Snapshot, typed_input
from duebell.dashboard.forms import Form
from duebell.dashboard.visits import Redirect, View, Visit
from duebell.rules.refusals import Refusal, invalid
from duebell.service.answers.documents import EndpointDocument
from duebell.service.answers.views import STATUSES
from duebell.service.endpoints import endpoints
from duebell.service.endpoints.inputs import EndpointPatch, RotationInput
from duebell.service.requests.validation import parse

_SECRET_FIELDS = (*SECRET_MAPS, *SECRET_TEXTS, "secret")


async def new(visit: Visit) -> View:
    visit.caller.require("endpoints:write")
    return _form_page(Form({}), None)


async def create(visit: Visit) -> View:
    visit.caller.require("endpoints:write")
    try:
        answer = await endpoints.create(visit.caller, typed_input(visit.form))
    except Refusal as refusal:
        return _refused(visit, refusal, None)
    return View("endpoint_saved.html", {**answer, "title": "Endpoint created"})


async def edit(visit: Visit) -> View:
    endpoint = await _read_for_change(visit)
    return _form_page(Form(Snapshot.of(endpoint).form_values()), endpoint)


async def save(visit: Visit) -> View | Redirect:
    endpoint = await _read_for_change(visit)
    visit.form["mode"] = endpoint["mode"]
    shown = Snapshot.sent_with(visit.form)
    try:
        patch = parse(EndpointPatch, shown.edits(visit.form) | {"merge": True})
        if conflicts := list(shown.conflicts(Snapshot.of(endpoint), visit.form)):
            for conflict in conflicts:
                shown.note_seen(conflict)
            return _form_page(Form(visit.form | {"snapshot": shown.text()}), endpoint, 409, conflicts)
        answer = await endpoints.update(visit.caller, endpoint["id"], patch)
    except Refusal as refusal:
        return _refused(visit, refusal, endpoint)
    if answer["warnings"]:
        return View("endpoint_saved.html", {**answer, "title": "Changes saved"})
    return Redirect(f"endpoints/{endpoint['id']}", "saved")


async def before_rotating(visit: Visit) -> View:
    return View("endpoint_secret.html", {"form": Form({}), "endpoint": await _read_for_change(visit)})


async def rotate(visit: Visit) -> View:
    typed = forms.read_fields(visit.form, {"secret": str, "revokeOld": bool})
    try:
        answer = await endpoints.rotate_secret(visit.caller, visit.ref, parse(RotationInput, typed))
    except Refusal as refusal:
        form = Form.refused(visit.form, refusal).without_secrets(_SECRET_FIELDS)
        context = {"form": form, "endpoint": await _read_for_change(visit)}
        return View("endpoint_secret.html", context, STATUSES[refusal.code])
    return View("endpoint_saved.html", {**answer, "title": "Secret rotated"})


async def _read_for_change(visit: Visit) -> EndpointDocument:
    visit.caller.require("endpoints:write")
    return (await endpoints.read(visit.caller, visit.ref))["endpoint"]


def _refused(visit: Visit, refusal: Refusal, endpoint: EndpointDocument | None) -> View:
    if refusal.code == "state_conflict":
        refusal = invalid("/name", refusal.detail)
    form = Form.refused(visit.form, refusal)
    form.mark_the_rest(typed_input, {"url": "https://example.com/"})
    return _form_page(form, endpoint, 400)


def _form_page(
    form: Form, endpoint: EndpointDocument | None, status: int = 200, conflicts: Sequence[Conflict] = ()
) -> View:
    # Only a secret that the form knew of can be removed with it.
    known = Snapshot.sent_with(form.values).maps if endpoint else {}
    context = {
        "form": form.without_secrets(_SECRET_FIELDS),
        "endpoint": endpoint,
        "conflicts": conflicts,
        "known": known,
    }
    return View("endpoint_form.html", context, status)
