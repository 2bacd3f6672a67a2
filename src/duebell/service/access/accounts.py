"""Projects and keys, which the admin manages."""

from typing import Annotated, cast

from pydantic import ConfigDict, Field
from sqlalchemy import Connection
from typing_extensions import TypedDict

from duebell.definition.models import Description, any_case, name_rule
from duebell.definition.text import NAME_PATTERN, is_name
from duebell.rules.projects import DEFAULT_PROJECT, ApiKey, Project, Scope
from duebell.rules.refusals import Refusal, invalid
from duebell.service.access.authentication import hash_token, new_token
from duebell.service.answers.documents import KeyDocument, Page, ProjectDocument
from duebell.service.requests.caller import Caller
from duebell.service.requests.paging import ListQuery
from duebell.service.requests.validation import Input
from duebell.store.listings.endpoints import endpoint_by_ref
from duebell.store.queries import accounts
from duebell.store.rows.records import API_KEYS, PROJECTS
from duebell.store.transaction import Transaction
from duebell.timing.instants import format_instant


class ProjectInput(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"name": "billing"}]})

    name: Annotated[str, Field(json_schema_extra={"pattern": NAME_PATTERN}), name_rule("prj_")]


class KeyInput(Input):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"project": "default", "scopes": ["schedules:read"]}]}
    )

    project: str = Field(DEFAULT_PROJECT, description="A project's id or name.")
    scopes: list[Annotated[Scope, any_case(Scope)]] = Field(default_factory=list, max_length=16)
    metrics: bool = Field(
        False, description="In place of scopes: it reads all projects' `/metrics`, and no more."
    )
    description: Description | None = None
    endpoint: str | None = Field(
        None, description="With `endpoints:claim` alone: the one endpoint it claims from."
    )


class KeyQuery(ListQuery):
    project: str | None = Field(None, description="A project's id or name.")


class ProjectAnswer(TypedDict):
    project: ProjectDocument


class KeyAnswer(TypedDict):
    key: KeyDocument


class NewKeyAnswer(KeyAnswer):
    """`secret` is the bearer token. Only its hash is stored, so a repeat of the request answers null."""

    secret: str | None


async def create_project(caller: Caller, request: ProjectInput) -> ProjectAnswer:
    caller.require_admin()

    def change(transaction: Transaction) -> ProjectAnswer:
        if accounts.find_project(transaction.connection, request.name):
            raise Refusal("state_conflict", f"A project named {request.name} exists. Choose another name.")
        project = Project(transaction.context.new_id("prj"), request.name, transaction.context.now)
        PROJECTS.insert(transaction.connection, [project])
        return {"project": _project_view(project)}

    return await caller.write(change)


async def list_projects(caller: Caller, request: ListQuery) -> Page[ProjectDocument]:
    caller.require_admin()
    found = await caller.read(
        lambda connection: accounts.project_page(connection, request.after(), request.limit + 1)
    )
    return request.page(found, _project_view, lambda project: project.id)


async def read_project(caller: Caller, ref: str) -> ProjectAnswer:
    caller.require_admin()
    return {"project": _project_view(await caller.read(lambda connection: _project(connection, ref)))}


async def delete_project(caller: Caller, ref: str) -> ProjectAnswer:
    caller.require_admin()

    def change(transaction: Transaction) -> ProjectAnswer:
        project = _project(transaction.connection, ref)
        if project.id == DEFAULT_PROJECT:
            raise Refusal("state_conflict", "The admin key lives in the default project, so that one stays.")
        if accounts.is_project_in_use(transaction.connection, project.id):
            raise Refusal("state_conflict", "This project has schedules or endpoints. Delete those first.")
        accounts.erase_project(transaction.connection, project)
        return {"project": _project_view(project)}

    answer = await caller.write_exclusively(change)
    caller.database.on_revoke()
    return answer


async def create_key(caller: Caller, request: KeyInput) -> NewKeyAnswer:
    caller.require_admin()
    if request.metrics == bool(request.scopes):
        raise invalid("/scopes", "Give at least one scope, or else make a key for metrics alone.")
    if request.endpoint is not None and set(request.scopes) != {"endpoints:claim"}:
        raise invalid(
            "/endpoint", "Only a key with the scope endpoints:claim alone can be tied to an endpoint."
        )

    def change(transaction: Transaction) -> NewKeyAnswer:
        project, context, token = (
            _project(transaction.connection, request.project),
            transaction.context,
            new_token(),
        )
        scopes = " ".join(dict.fromkeys(request.scopes))
        key = ApiKey(
            context.new_id("key"),
            project.id,
            hash_token(token),
            scopes,
            request.description,
            False,
            context.now,
            request.metrics,
            None
            if request.endpoint is None
            else _endpoint_id(transaction.connection, project, request.endpoint),
        )
        API_KEYS.insert(transaction.connection, [key])
        return {"key": _key_view(key), "secret": token}

    return await caller.write(change, unkept="secret")


async def list_keys(caller: Caller, request: KeyQuery) -> Page[KeyDocument]:
    caller.require_admin()

    def query(connection: Connection) -> list[ApiKey]:
        project_id = _project(connection, request.project).id if request.project else None
        return accounts.key_page(connection, project_id, request.after(), request.limit + 1)

    return request.page(await caller.read(query), _key_view, lambda key: key.id)


async def revoke_key(caller: Caller, id: str) -> KeyAnswer:
    caller.require_admin()

    def change(transaction: Transaction) -> KeyAnswer:
        key = API_KEYS.by_id(transaction.connection, id) if is_name(id) else None
        if key is None:
            raise Refusal("not_found", "There is no such key. GET /v1/keys lists them.")
        if key.is_admin:
            raise Refusal(
                "state_conflict", "The admin key cannot be revoked. Run `duebell reset-admin-key` instead."
            )
        API_KEYS.delete(transaction.connection, [key])
        return {"key": _key_view(key)}

    answer = await caller.write(change)
    caller.database.on_revoke()
    return answer


def _project(connection: Connection, ref: str) -> Project:
    project = accounts.find_project(connection, ref) if is_name(ref) else None
    if project is None:
        raise Refusal("not_found", "There is no such project. GET /v1/projects lists them.")
    return project


def _endpoint_id(connection: Connection, project: Project, ref: str) -> str:
    endpoint = endpoint_by_ref(connection, project.id, ref) if is_name(ref) else None
    if endpoint is None:
        raise Refusal("not_found", f"The project {project.name} has no such endpoint. Check its name or id.")
    return endpoint.id


def _project_view(project: Project) -> ProjectDocument:
    return {"id": project.id, "name": project.name, "createdAt": format_instant(project.created_at)}


def _key_view(key: ApiKey) -> KeyDocument:
    return {
        "id": key.id,
        "project": key.project_id,
        "scopes": cast(list[Scope], key.scopes.split()),
        "description": key.description,
        "admin": bool(key.is_admin),
        "metrics": bool(key.is_for_metrics),
        "endpoint": key.endpoint_id,
        "createdAt": format_instant(key.created_at),
    }
