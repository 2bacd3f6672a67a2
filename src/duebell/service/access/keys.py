"""Keys, which the admin manages."""

from typing import Annotated, cast

from pydantic import ConfigDict, Field
from sqlalchemy import Connection
from typing_extensions import TypedDict

from duebell.definition.models import Description, InstantText, any_case
from duebell.definition.text import NAME_PATTERN, is_name
from duebell.rules.events import changes_between
from duebell.rules.projects import ApiKey, Project, Scope
from duebell.rules.refusals import Refusal, invalid
from duebell.service.access.authentication import hash_token, new_token, require_project
from duebell.service.answers.documents import KeyDocument, Page
from duebell.service.answers.views import timestamp
from duebell.service.requests.caller import Caller
from duebell.service.requests.paging import ListQuery
from duebell.service.requests.validation import Input, read_instant
from duebell.store.listings.endpoints import endpoint_by_ref
from duebell.store.queries import accounts
from duebell.store.rows.records import API_KEYS
from duebell.store.transaction import Transaction
from duebell.timing.instants import format_instant


class KeyInput(Input):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"project": "default", "scopes": ["schedules:read"]}]}
    )

    project: str | None = Field(None, description="A project's id or name. By default, the one acted in.")
    expires_at: InstantText | None = None
    key_prefix: Annotated[str, Field(pattern=NAME_PATTERN)] | None = Field(
        None, description="It sees only the schedules whose key begins with this."
    )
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


class KeyAnswer(TypedDict):
    key: KeyDocument


class NewKeyAnswer(KeyAnswer):
    """`secret` is the bearer token. Only its hash is stored, so a repeat of the request answers null."""

    secret: str | None


async def create_key(caller: Caller, request: KeyInput) -> NewKeyAnswer:
    caller.require_admin()
    if request.metrics == bool(request.scopes):
        raise invalid("/scopes", "Give at least one scope, or else make a key for metrics alone.")
    if request.endpoint is not None and set(request.scopes) != {"endpoints:claim"}:
        raise invalid(
            "/endpoint", "Only a key with the scope endpoints:claim alone can be tied to an endpoint."
        )
    if request.metrics and request.key_prefix:
        raise invalid("/keyPrefix", "Metrics cover whole projects. Remove this.")
    expires_at = read_instant(request.expires_at, "expiresAt")

    def change(transaction: Transaction) -> NewKeyAnswer:
        connection, context, token = transaction.connection, transaction.context, new_token()
        project = require_project(connection, request.project or caller.project_id)
        if expires_at is not None and expires_at <= context.now:
            raise invalid("/expiresAt", "This has passed. Give a later instant.")
        key = ApiKey(
            context.new_id("key"),
            project.id,
            hash_token(token),
            " ".join(dict.fromkeys(request.scopes)),
            request.description,
            False,
            context.now,
            request.metrics,
            None if request.endpoint is None else _endpoint_id(connection, project, request.endpoint),
            expires_at,
            request.key_prefix,
        )
        API_KEYS.insert(connection, [key])
        context.record("key.created", project.id, None, changes_between({}, _settings(key)), key=key.id)
        return {"key": key_view(key), "secret": token}

    return await caller.write(change, unkept="secret")


async def list_keys(caller: Caller, request: KeyQuery) -> Page[KeyDocument]:
    caller.require_admin()

    def query(connection: Connection) -> list[ApiKey]:
        project_id = require_project(connection, request.project).id if request.project else None
        return accounts.key_page(connection, project_id, request.after(), request.limit + 1)

    return request.page(await caller.read(query), key_view, lambda key: key.id)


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
        transaction.context.record(
            "key.revoked", key.project_id, None, changes_between(_settings(key), {}), key=key.id
        )
        return {"key": key_view(key)}

    answer = await caller.write(change)
    caller.database.on_revoke()
    return answer


def _endpoint_id(connection: Connection, project: Project, ref: str) -> str:
    endpoint = endpoint_by_ref(connection, project.id, ref) if is_name(ref) else None
    if endpoint is None:
        raise Refusal("not_found", f"The project {project.name} has no such endpoint. Check its name or id.")
    return endpoint.id


def key_view(key: ApiKey) -> KeyDocument:
    return {
        "id": key.id,
        "project": key.project_id,
        "scopes": cast(list[Scope], key.scopes.split()),
        "description": key.description,
        "admin": bool(key.is_admin),
        "metrics": bool(key.is_for_metrics),
        "endpoint": key.endpoint_id,
        "expiresAt": timestamp(key.expires_at),
        "keyPrefix": key.key_prefix,
        "lastUsedAt": timestamp(key.last_used_at),
        "createdAt": format_instant(key.created_at),
    }


def _settings(key: ApiKey) -> dict[str, object]:
    names = ("description", "scopes", "metrics", "endpoint", "expiresAt", "keyPrefix")
    return {name: value for name, value in key_view(key).items() if name in names and value}
