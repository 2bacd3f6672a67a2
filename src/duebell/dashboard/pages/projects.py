"""The admin's page of all projects, one project's limits, and a project's own usage."""

from collections.abc import Mapping

from duebell.dashboard import forms
from duebell.dashboard.forms import Form
from duebell.dashboard.visits import Redirect, View, Visit
from duebell.rules.refusals import Refusal, invalid
from duebell.service.access import projects, usage
from duebell.service.access.projects import ProjectInput, ProjectPatch
from duebell.service.answers.documents import ProjectDocument
from duebell.service.requests.paging import ListQuery
from duebell.service.requests.validation import parse

MOST_PROJECTS = 1000

_NO_NETWORK = "none"


async def listing(visit: Visit, form: Form | None = None) -> View:
    query = parse(ListQuery, {"limit": MOST_PROJECTS, **visit.query("cursor")})
    page = await usage.list_all(visit.caller, query)
    context = {"rows": page["items"], "cursor": page["nextCursor"], "form": form or Form({})}
    return View("projects.html", context | {"most_overdue": usage.MOST_OVERDUE}, 400 if form else 200)


async def create(visit: Visit) -> View | Redirect:
    visit.caller.require_admin()
    try:
        request = parse(ProjectInput, {"name": visit.form.get("name", "").strip()})
        project = (await projects.create_project(visit.caller, request))["project"]
    except Refusal as refusal:
        taken = refusal.code == "state_conflict"
        form = Form.refused(visit.form, invalid("/name", refusal.detail) if taken else refusal)
        return await listing(visit, form)
    return Redirect(f"keys?project={project['id']}", "create-project")


async def edit(visit: Visit) -> View:
    project = (await projects.read_project(visit.caller, visit.ref))["project"]
    shown = _values(project)
    return View("project.html", {"project": project, "form": Form(shown | _prefixed("was:", shown))})


async def save(visit: Visit) -> View | Redirect:
    project = (await projects.read_project(visit.caller, visit.ref))["project"]
    action = visit.form.get("action", "saved")
    try:
        if action in ("suspend", "reinstate"):
            patch: Mapping[str, object] = {"suspended": action == "suspend"}
        else:
            patch = _edits(visit.form, project)
        await projects.update_project(visit.caller, project["id"], parse(ProjectPatch, patch))
    except Refusal as refusal:
        return View("project.html", {"project": project, "form": Form.refused(visit.form, refusal)}, 400)
    return Redirect(f"projects/{project['id']}", action)


async def delete(visit: Visit) -> Redirect:
    await projects.delete_project(visit.caller, visit.ref)
    return Redirect("projects", "delete-project")


async def own_usage(visit: Visit) -> View:
    return View("usage.html", {"usage": await usage.read(visit.caller)})


def _values(project: ProjectDocument) -> dict[str, str]:
    limits = {name: "" if most is None else str(most) for name, most in project["limits"].items()}
    networks = project["allowedDestinations"]
    destinations = "" if networks is None else "\n".join(networks) or _NO_NETWORK
    return _prefixed("limits.", limits) | {"allowedDestinations": destinations}


def _edits(typed: Mapping[str, str], project: ProjectDocument) -> dict[str, object]:
    """Only what differs from what the form showed, so that another admin's change stays."""
    readers: dict[str, forms.Reader] = {
        name: forms.whole_number if name.startswith("limits.") else _networks
        for name in _values(project)
        if not forms.is_untouched(typed.get(name, ""), typed.get(f"was:{name}", ""))
    }
    edits = forms.read_fields(typed, readers)
    limits = {name.removeprefix("limits."): edits.pop(name) for name in readers if name.startswith("limits.")}
    return edits | {"limits": limits}


def _networks(text: str) -> list[str]:
    return [] if text.lower() == _NO_NETWORK else forms.words(text)


def _prefixed(prefix: str, values: Mapping[str, str]) -> dict[str, str]:
    return {prefix + name: value for name, value in values.items()}
