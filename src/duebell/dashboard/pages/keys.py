"""Keys, for the admin."""

from typing import get_args

from duebell.dashboard.forms import Form, read_fields
from duebell.dashboard.pages.endpoints import endpoint_names
from duebell.dashboard.pages.projects import MOST_PROJECTS
from duebell.dashboard.visits import Redirect, View, Visit
from duebell.rules.projects import Scope
from duebell.rules.refusals import Refusal
from duebell.service.access import keys as key_service
from duebell.service.access import projects as project_service
from duebell.service.access.keys import KeyInput, KeyQuery
from duebell.service.requests.paging import ListQuery
from duebell.service.requests.validation import parse

SCOPES = get_args(Scope)


async def listing(visit: Visit, form: Form | None = None) -> View:
    page = await key_service.list_keys(visit.caller, parse(KeyQuery, visit.query("project", "cursor")))
    found = await project_service.list_projects(visit.caller, parse(ListQuery, {"limit": MOST_PROJECTS}))
    wanted = visit.query("project").get("project", visit.caller.project_id)
    chosen = (await project_service.read_project(visit.caller, wanted))["project"]
    tie = visit.query("endpoint")
    scopes = ["endpoints:claim"] if tie else ["schedules:read", "endpoints:read"]
    tied = {each["endpoint"] for each in page["items"] if each["endpoint"]}
    context = {
        "keys": page["items"],
        "cursor": page["nextCursor"],
        "projects": {each["id"]: each["name"] for each in (*found["items"], chosen)},
        "endpoint_names": await endpoint_names(visit, list(tied)),
        "scopes": SCOPES,
        "form": form or Form({"project": chosen["id"]} | tie | dict.fromkeys(scopes, "on")),
    }
    return View("keys.html", context, 400 if form else 200)


async def create(visit: Visit) -> View:
    visit.caller.require_admin()
    form = visit.form
    request = {
        "project": form.get("project", ""),
        "description": form.get("description", "").strip() or None,
        "scopes": [scope for scope in SCOPES if form.get(scope)],
        "metrics": bool(form.get("metrics")),
        "endpoint": form.get("endpoint", "").strip() or None,
    }
    try:
        request |= read_fields(form, {"expiresAt": visit.clock.reader(), "keyPrefix": str})
        return View("key_secret.html", await key_service.create_key(visit.caller, parse(KeyInput, request)))
    except Refusal as refusal:
        return await listing(visit, Form.refused(form | {"scopes": ""}, refusal))


async def revoke(visit: Visit) -> Redirect:
    """The next key is likely to replace this one, so the form stays with its project."""
    key = (await key_service.revoke_key(visit.caller, visit.ref))["key"]
    return Redirect(f"keys?project={key['project']}", "revoke")
