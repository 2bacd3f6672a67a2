"""The OpenAPI document, made from the table of operations and the types of their use cases."""

import json
import re
from collections import defaultdict
from functools import cache
from http import HTTPStatus
from importlib.metadata import version
from typing import Any, get_type_hints

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from duebell.api.operation import Operation
from duebell.api.operations import OPERATIONS, REPORT
from duebell.api.problems import PROBLEM_JSON
from duebell.api.webhooks import WEBHOOKS
from duebell.service.answers.documents import Problem

Json = dict[str, Any]

_PATH_PARAMETERS = {
    "ref": "An id, or the key or name that you gave it.",
    "id": "An id.",
    "name": "The name that you gave it.",
    "token": "The end of a call's `duebell-report-url`.",
}
_DESCRIBED = (*OPERATIONS, REPORT)
_IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "For 24 hours, the same key and request take effect once and get the same answer.",
    "schema": {"type": "string", "pattern": "^[ -~]{1,255}$"},
}
_PROJECT = {
    "name": "Duebell-Project",
    "in": "header",
    "description": "With the admin key: the id or name of a project to act in.",
    "schema": {"type": "string"},
}
_IF_MATCH = {
    "name": "If-Match",
    "in": "header",
    "description": "Go ahead only if the schedule still has this ETag.",
    "schema": {"type": "string"},
}


class _WithoutFieldTitles(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False


@cache
def document() -> Json:
    bodies = [each.input for each in _DESCRIBED if each.input and each.method != "GET"]
    types: set[type] = {
        Problem,
        *bodies,
        *(each.body for each in WEBHOOKS),
        *(each.answer for each in _DESCRIBED),
    }
    schemas, shared = TypeAdapter.json_schemas(
        [(each, "validation", TypeAdapter(each)) for each in types],
        ref_template="#/components/schemas/{model}",
        schema_generator=_WithoutFieldTitles,
    )
    for model in shared["$defs"].values():
        _put_defaults_in_words(model)
    references = {each: schema for (each, _), schema in schemas.items()}
    paths: defaultdict[str, Json] = defaultdict(dict)
    for operation in _DESCRIBED:
        paths[operation.path][operation.method.lower()] = _describe(operation, references)
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "Duebell",
            "version": version("duebell"),
            "description": "Schedules that become signed HTTP calls, once per scheduled time.",
            "license": {"name": "MIT", "identifier": "MIT"},
        },
        "security": [{"key": []}],
        "paths": dict(paths),
        "webhooks": {each.name: {"post": each.describe(references[each.body])} for each in WEBHOOKS},
        "components": {
            "schemas": shared["$defs"],
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
        },
    }


def _put_defaults_in_words(schema: Json) -> None:
    """openapi-typescript makes a property required if it has the keyword `default`."""
    if (default := schema.pop("default", None)) is not None:
        schema["description"] = f"{schema.get('description', '')} By default `{json.dumps(default)}`.".strip()
    for inner in filter(None, [schema.get("items"), *schema.get("properties", {}).values()]):
        _put_defaults_in_words(inner)


def _describe(operation: Operation, references: dict[type, Json]) -> Json:
    needs = {None: "any key", "admin": "the admin key", "its URL": "no key"}.get(
        operation.needs, f"the scope {operation.needs}"
    )
    described: Json = {
        "operationId": operation.id,
        "tags": [operation.id.partition(".")[0]],
        "summary": operation.summary,
        "description": f"Needs {needs}.",
        "parameters": _parameters(operation),
        "responses": {
            str(status): _response(operation, status, references) for status in _statuses(operation)
        },
    }
    if operation.input and operation.method != "GET":
        content = {"application/json": {"schema": references[operation.input]}}
        described["requestBody"] = {"required": operation.needs_body, "content": content}
    if operation is REPORT:
        described["security"] = []
    return described


def _parameters(operation: Operation) -> list[Json]:
    parameters: list[Json] = [
        {
            "name": name,
            "in": "path",
            "required": True,
            "description": _PATH_PARAMETERS[name],
            "schema": {"type": "string"},
        }
        for name in re.findall(r"{(\w+)}", operation.path)
    ]
    if model := operation.input if operation.method == "GET" else operation.query:
        query = model.model_json_schema(schema_generator=_WithoutFieldTitles)
        for name, schema in query["properties"].items():
            about = {"description": schema.pop("description")} if "description" in schema else {}
            # A query has no null, so an optional parameter is just its first alternative.
            parameters.append(
                {
                    "name": name,
                    "in": "query",
                    "required": name in query.get("required", ()),
                    **about,
                    "schema": schema.get("anyOf", [schema])[0],
                }
            )
    if operation is not REPORT:
        parameters.append(_PROJECT)
    if operation.writes:
        parameters.append(_IDEMPOTENCY_KEY)
    if operation.takes_if_match:
        parameters.append(_IF_MATCH)
    return parameters


def _statuses(operation: Operation) -> list[int]:
    possible = {
        403: operation is not REPORT,
        412: operation.takes_if_match,
        413: operation.method != "GET",
        422: operation.writes,
    }
    return sorted({*operation.statuses, 400, 401, 404, 429, 503, *filter(possible.get, possible)})


def _response(operation: Operation, status: int, references: dict[type, Json]) -> Json:
    media_type, shape = ("application/json", operation.answer) if status < 400 else (PROBLEM_JSON, Problem)
    response: Json = {
        "description": HTTPStatus(status).phrase,
        "content": {media_type: {"schema": references[shape]}},
    }
    if status in (429, 503):
        response["headers"] = {"Retry-After": {"required": True, "schema": {"type": "integer"}}}
    elif operation.path.startswith("/v1/schedules") and "schedule" in _fields(shape):
        response["headers"] = {"ETag": {"required": False, "schema": {"type": "string"}}}
    return response


def _fields(shape: type) -> Json:
    return get_type_hints(getattr(shape, "__origin__", shape))
