"""The SDK keeps up with the API: its operations, their inputs and their answers."""

import inspect
import subprocess
import sys
from pathlib import Path
from typing import Literal, get_args, get_origin, get_type_hints

import msgspec
import pytest
from pydantic import BaseModel
from pydantic.alias_generators import to_snake
from typing_extensions import is_typeddict

from duebell.api.operations import OPERATIONS
from duebell.client import AsyncClient, Client, definition, models, wire
from duebell.client.models import Page
from duebell.definition.sdk_source import sdk_source
from duebell.rules.occurrences.occurrence import State
from duebell.rules.projects import Scope
from duebell.rules.schedules.schedule import Kind, Status

each_operation = pytest.mark.parametrize("operation", OPERATIONS, ids=lambda operation: operation.id)
_RENAMED = {
    "since": "from",
    "until": "to",
    "to": "advanceTo",
    "changes": "operations",
    "labels": "label",
    "wait": "waitSeconds",
}


def method_for(operation, client_type=Client):
    resource, name = operation.id.split(".")
    return getattr(getattr(client_type("http://127.0.0.1", "key"), resource), to_snake(name))


def input_names(model, prefix=""):
    for field in model.model_fields.values():
        yield prefix + field.alias
        for section in get_args(field.annotation) if get_origin(field.annotation) is not list else ():
            if isinstance(section, type) and issubclass(section, BaseModel):
                yield from input_names(section, f"{field.alias}.")


def argument_names(hints, prefix=""):
    for name, hint in hints.items():
        [spelt] = wire.fields({name: None})
        yield from (prefix + spelt, prefix + _RENAMED.get(name, spelt))
        for inner in filter(is_typeddict, get_args(hint)):
            yield from argument_names(get_type_hints(inner), f"{spelt}." if name in wire.NESTED else "")


def leaves(shape, path=""):
    """The path of each field in an answer, with its fixed choices if it has any."""
    base = get_origin(shape) or shape
    if base is Page or getattr(base, "__name__", "") == "Page":
        return leaves(get_args(shape)[0], path)
    if is_typeddict(base):
        fields = get_type_hints(base)
    elif isinstance(base, type) and issubclass(base, msgspec.Struct):
        fields = {field.encode_name: field.type for field in msgspec.structs.fields(base)}
    elif base is Literal:
        return {path: set(get_args(shape))}
    else:
        found = {} if get_args(shape) else {path: None}
        for inner in get_args(shape):
            found |= leaves(inner, path) if inner is not type(None) else {}
        return found
    return {at: each for name, hint in fields.items() for at, each in leaves(hint, f"{path}/{name}").items()}


@each_operation
def test_every_operation_has_a_method_on_both_clients(operation):
    assert inspect.signature(method_for(operation)) == inspect.signature(method_for(operation, AsyncClient))


@each_operation
def test_a_method_takes_every_input_and_gives_every_field(operation):
    hints = get_type_hints(inspect.unwrap(method_for(operation).__func__))
    returned = get_args(hints.pop("return"))[-1]
    taken = set(argument_names(hints))
    wanted = set(input_names(operation.input)) if operation.input else set()
    wanted |= set(input_names(operation.query)) if operation.query else set()
    wanted |= {"ifMatch"} if operation.takes_if_match else set()
    # Paging is the SDK's own business, and a replace has its key as `ref`.
    assert wanted - taken <= ({"cursor", "limit"} if "cursor" in wanted else {"key"})
    if not is_typeddict(get_origin(operation.answer) or operation.answer):
        return  # a download

    given = leaves(
        get_args(returned)[-1] if get_origin(returned) is not list and get_args(returned) else returned
    )
    answered = leaves(operation.answer)
    members = {path.split("/")[1] for path in answered} - {"warnings"}  # which go with the member
    if len(members) == 1 and answered.keys() != given.keys():  # the SDK unwraps a lone member
        answered = {path.removeprefix(f"/{min(members)}"): choices for path, choices in answered.items()}
    assert {path for path in answered.keys() - given.keys() if not path.startswith("/problem/")} == set()
    # A closed set would fail on the first value that a newer server adds.
    assert [path for path, choices in given.items() if choices] == []


def test_the_choices_of_arguments_are_the_servers():
    for in_sdk, on_server in (
        (models.Status, Status),
        (models.Kind, Kind),
        (models.State, State),
        (models.Scope, Scope),
    ):
        assert set(get_args(in_sdk)) == set(get_args(on_server))


def test_the_generated_fields_are_current():
    assert Path(definition.__file__).read_text() == sdk_source(), "run: make generate"


def test_importing_the_sdk_loads_no_server_code():
    script = "import sys, duebell.client; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()

    own = {name.split(".")[1] for name in loaded if name.startswith("duebell.")}
    assert own == {"client", "exact_numbers"}
    assert not {"sqlalchemy", "aiohttp", "starlette", "pydantic", "uvicorn"} & set(loaded)
