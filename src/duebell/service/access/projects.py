"""Projects and their limits, which the admin manages."""

from collections.abc import Mapping
from ipaddress import ip_network
from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, Field
from typing_extensions import TypedDict

from duebell.definition.models import WHOLE, name_rule
from duebell.definition.text import NAME_PATTERN
from duebell.rules.context import Context
from duebell.rules.events import EventType, changes_between
from duebell.rules.projects import DEFAULT_PROJECT, Project
from duebell.rules.refusals import Refusal
from duebell.service.access.authentication import require_project
from duebell.service.answers.documents import Page, ProjectDocument
from duebell.service.requests.caller import Caller
from duebell.service.requests.paging import ListQuery
from duebell.service.requests.validation import Input
from duebell.store.queries import accounts
from duebell.store.rows.records import PROJECTS
from duebell.store.transaction import Transaction
from duebell.timing.instants import format_instant


def _network(text: str) -> str:
    try:
        if "%" in text:  # an IPv6 zone, which may be any text
            raise ValueError
        return str(ip_network(text.strip()))
    except ValueError:
        raise ValueError(
            "Write a network such as 10.0.0.0/8, with no bits set past its length, or one address."
        ) from None


Quota = Annotated[int, Field(ge=0, le=10**12), WHOLE]
Rate = Annotated[int, Field(ge=1, le=1_000_000), WHOLE]
Network = Annotated[str, Field(max_length=100), AfterValidator(_network)]
# By the API's name, the attribute of a Project.
_LIMITS = {
    "max_schedules": "max_schedules",
    "max_endpoints": "max_endpoints",
    "max_calls_per_second": "max_per_second",
    "max_concurrency": "max_concurrency",
}


class ProjectInput(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"name": "billing"}]})

    name: Annotated[str, Field(json_schema_extra={"pattern": NAME_PATTERN}), name_rule("prj_")]


class LimitsInput(Input):
    max_schedules: Quota | None = Field(
        None, description="Of those that are neither cancelled nor completed."
    )
    max_endpoints: Quota | None = None
    max_calls_per_second: Rate | None = None
    max_concurrency: Rate | None = None


class ProjectPatch(Input):
    """A field left out stays as it is, and null removes it."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"limits": {"maxSchedules": 10_000}}]})

    limits: LimitsInput | None = None
    suspended: bool | None = Field(None, description="Its calls are held, and its keys only read.")
    allowed_destinations: Annotated[list[Network], Field(max_length=100)] | None = Field(
        None, description="The private networks that it may call, in place of the server's."
    )


class ProjectAnswer(TypedDict):
    project: ProjectDocument


async def create_project(caller: Caller, request: ProjectInput) -> ProjectAnswer:
    caller.require_admin()

    def change(transaction: Transaction) -> ProjectAnswer:
        if accounts.find_project(transaction.connection, request.name):
            raise Refusal("state_conflict", f"A project named {request.name} exists. Choose another name.")
        project = Project(transaction.context.new_id("prj"), request.name, transaction.context.now)
        PROJECTS.insert(transaction.connection, [project])
        _record("project.created", project, {}, project_view(project), transaction.context)
        return {"project": project_view(project)}

    return await caller.write(change)


async def list_projects(caller: Caller, request: ListQuery) -> Page[ProjectDocument]:
    caller.require_admin()
    found = await caller.read(
        lambda connection: accounts.project_page(connection, request.after(), request.limit + 1)
    )
    return request.page(found, project_view, lambda project: project.id)


async def read_project(caller: Caller, ref: str) -> ProjectAnswer:
    caller.require_admin()
    return {"project": project_view(await caller.read(lambda connection: require_project(connection, ref)))}


async def delete_project(caller: Caller, ref: str) -> ProjectAnswer:
    caller.require_admin()

    def change(transaction: Transaction) -> ProjectAnswer:
        project = require_project(transaction.connection, ref)
        if project.id == DEFAULT_PROJECT:
            raise Refusal("state_conflict", "The admin key lives in the default project, so that one stays.")
        if accounts.is_project_in_use(transaction.connection, project.id):
            raise Refusal(
                "state_conflict", "This project has schedules, endpoints or alerts. Delete those first."
            )
        accounts.erase_project(transaction.connection, project)
        # In the admin's own project, since nobody can read the deleted one's.
        changes = changes_between({"name": project.name}, {})
        transaction.context.record("project.deleted", DEFAULT_PROJECT, None, changes, project=project.id)
        return {"project": project_view(project)}

    answer = await caller.write_exclusively(change)
    caller.database.on_revoke()
    return answer


async def update_project(caller: Caller, ref: str, request: ProjectPatch) -> ProjectAnswer:
    caller.require_admin()

    def change(transaction: Transaction) -> ProjectAnswer:
        project = transaction.projects.get(require_project(transaction.connection, ref).id)
        assert project is not None
        before = project_view(project)
        _apply(project, request)
        if (after := project_view(project)) != before:
            _record("project.updated", project, before, after, transaction.context)
        return {"project": after}

    answer = await caller.write_exclusively(change)
    caller.database.on_revoke()
    caller.database.on_wake(0)
    return answer


def project_view(project: Project) -> ProjectDocument:
    destinations = project.allowed_destinations
    return {
        "id": project.id,
        "name": project.name,
        "createdAt": format_instant(project.created_at),
        "limits": {
            "maxSchedules": project.max_schedules,
            "maxEndpoints": project.max_endpoints,
            "maxCallsPerSecond": project.max_per_second,
            "maxConcurrency": project.max_concurrency,
        },
        "suspended": bool(project.suspended),
        "allowedDestinations": None if destinations is None else destinations.split(),
    }


def _apply(project: Project, request: ProjectPatch) -> None:
    given, limits = request.model_fields_set, request.limits
    if "limits" in given:
        for name in _LIMITS if limits is None else limits.model_fields_set:
            setattr(project, _LIMITS[name], getattr(limits, name, None))
    if "suspended" in given:
        project.suspended = bool(request.suspended)
    if "allowed_destinations" in given:
        networks = request.allowed_destinations
        project.allowed_destinations = None if networks is None else " ".join(dict.fromkeys(networks))


def _record(
    type: EventType, project: Project, before: Mapping[str, Any], after: ProjectDocument, context: Context
) -> None:
    changes = [each for each in changes_between(before, after) if each.pointer not in ("/id", "/createdAt")]
    context.record(type, project.id, None, changes, project=project.id)
