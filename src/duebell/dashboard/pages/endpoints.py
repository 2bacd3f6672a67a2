"""Endpoints: their health and backlog, their settings, pausing, and the signing secret."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from duebell.dashboard import forms
from duebell.dashboard.forms import Form, Reader
from duebell.dashboard.visits import Redirect, View, Visit
from duebell.rules.refusals import Refusal, invalid
from duebell.service.answers.documents import EndpointDocument
from duebell.service.endpoints import endpoints
from duebell.service.endpoints.endpoints import EndpointQuery
from duebell.service.endpoints.inputs import EndpointInput, EndpointPatch
from duebell.service.history.history import OccurrenceQuery, list_occurrences
from duebell.service.history.overview import read_backlogs
from duebell.service.history.runs import read_runs
from duebell.service.requests.validation import parse

MOST_CHOICES = 200
RECENT_RUNS = 10

_READERS: dict[str, Reader] = {
    "url": str,
    "name": str,
    "description": str,
    "maxConcurrency": forms.whole_number,
    "maxPerSecond": forms.whole_number,
    "headers": forms.pairs(": "),
    "secretHeaders": forms.pairs(": "),
    "circuitBreaker": lambda choice: choice == "on",
}
_CONTROLS = {"pause": endpoints.pause, "resume": endpoints.resume, "delete": endpoints.delete}
_CALLED = "dispatching,retry_wait,succeeded,terminal_failed,ambiguous"


async def endpoint_choices(visit: Visit, chosen: str | None) -> dict[str, str]:
    """Names by id, for a menu: the newest endpoints, and always the chosen one."""
    names = {}
    if visit.caller.may("endpoints:read"):
        page = await endpoints.list_endpoints(visit.caller, parse(EndpointQuery, {"limit": MOST_CHOICES}))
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
    query = visit.query("cursor") | ({"url" if "://" in sought else "name": sought} if sought else {})
    page = await endpoints.list_endpoints(visit.caller, parse(EndpointQuery, query))
    rows = await read_backlogs(visit.caller, page["items"], visit.clock.now)
    return View("endpoints.html", {"rows": rows, "cursor": page["nextCursor"], "sought": sought})


async def detail(visit: Visit) -> View:
    caller, endpoint = visit.caller, await _read(visit)
    [(_, backlog)] = await read_backlogs(caller, [endpoint], visit.clock.now)
    runs = None
    if caller.may("schedules:read"):
        query = parse(OccurrenceQuery, {"endpoint": endpoint["id"], "state": _CALLED, "limit": RECENT_RUNS})
        runs = await read_runs(
            caller, [each["id"] for each in (await list_occurrences(caller, query))["items"]]
        )
    return View("endpoint.html", {"endpoint": endpoint, "backlog": backlog, "runs": runs})


async def control(visit: Visit) -> Redirect:
    action = visit.form.get("action", "")
    if action not in _CONTROLS:
        raise invalid("", "There is no such action.")
    id = (await _CONTROLS[action](visit.caller, visit.ref))["endpoint"]["id"]
    return Redirect("endpoints" if action == "delete" else f"endpoints/{id}", f"{action}-endpoint")


async def new(visit: Visit) -> View:
    visit.caller.require("endpoints:write")
    return _form_page(Form({}), None)


async def create(visit: Visit) -> View:
    visit.caller.require("endpoints:write")
    try:
        answer = await endpoints.create(visit.caller, _typed_input(visit.form))
    except Refusal as refusal:
        return _refused(visit, refusal, None)
    return View("endpoint_secret.html", {**answer, "is_new": True})


async def edit(visit: Visit) -> View:
    visit.caller.require("endpoints:write")
    endpoint = await _read(visit)
    return _form_page(Form(_shown(endpoint) | {"etag": _etag(endpoint)}), endpoint)


async def save(visit: Visit) -> View | Redirect:
    visit.caller.require("endpoints:write")
    endpoint = await _read(visit)
    shown = _shown(endpoint)
    edited = {
        name: reader
        for name, reader in _READERS.items()
        if not forms.is_untouched(visit.form.get(name, ""), shown[name])
    }
    overwritten = {name: shown[name] for name in edited if name != "secretHeaders"}
    if overwritten and visit.form.get("etag") != _etag(endpoint):
        # Having been shown what it would overwrite, the same form may be saved again.
        form = _without_secrets(Form(visit.form | {"etag": _etag(endpoint)}))
        return _form_page(form, endpoint, 409, overwritten)
    try:
        changes = forms.read_fields(visit.form, edited)
        if changes.get("url", "") is None:
            raise invalid("/url", "This is required.")
        if visit.form.get("dropSecretHeaders"):
            changes.setdefault("secretHeaders", None)
        await endpoints.update(visit.caller, endpoint["id"], parse(EndpointPatch, changes))
    except Refusal as refusal:
        return _refused(visit, refusal, endpoint)
    return Redirect(f"endpoints/{endpoint['id']}", "saved")


async def before_rotating(visit: Visit) -> View:
    visit.caller.require("endpoints:write")
    return View("endpoint_secret.html", {"endpoint": await _read(visit), "secret": None, "is_new": False})


async def rotate(visit: Visit) -> View:
    answer = await endpoints.rotate_secret(visit.caller, visit.ref)
    return View("endpoint_secret.html", {**answer, "is_new": False})


async def _read(visit: Visit) -> EndpointDocument:
    return (await endpoints.read(visit.caller, visit.ref))["endpoint"]


def _shown(endpoint: Mapping[str, Any]) -> dict[str, str]:
    return {name: str(endpoint[name] or "") for name in _READERS} | {
        "headers": forms.pairs_text(endpoint["headers"], ": "),
        "secretHeaders": "",
        "circuitBreaker": "on" if endpoint["circuitBreaker"] else "off",
    }


def _etag(endpoint: EndpointDocument) -> str:
    """Of what the form shows: `updatedAt` moves with a pause, and stands still under the test clock."""
    return hashlib.sha256(repr(_shown(endpoint)).encode()).hexdigest()


def _typed_input(values: Mapping[str, str]) -> EndpointInput:
    typed = forms.read_fields(values, _READERS)
    return parse(EndpointInput, {name: value for name, value in typed.items() if value is not None})


def _refused(visit: Visit, refusal: Refusal, endpoint: EndpointDocument | None) -> View:
    if refusal.code == "state_conflict":
        refusal = invalid("/name", refusal.detail)
    form = Form.refused(visit.form, refusal)
    form.mark_the_rest(_typed_input, {"url": "https://example.com/"})
    return _form_page(_without_secrets(form), endpoint, 400)


def _without_secrets(form: Form) -> Form:
    if form.values.get("secretHeaders", "").strip():
        again = "Secret values are never shown, so enter these again."
        form.errors["secretHeaders"] = f"{form.errors.get('secretHeaders', '')} {again}".strip()
    return Form({**form.values, "secretHeaders": ""}, form.errors)


def _form_page(
    form: Form, endpoint: EndpointDocument | None, status: int = 200, conflict: dict[str, str] | None = None
) -> View:
    return View("endpoint_form.html", {"form": form, "endpoint": endpoint, "conflict": conflict}, status)
