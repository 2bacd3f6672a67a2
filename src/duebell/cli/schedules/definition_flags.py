"""A flag for each field of a definition."""

from collections.abc import Mapping
from typing import Annotated, Any

import typer

from duebell.cli import flags
from duebell.cli.terminal.failures import file_errors
from duebell.definition.field import Field
from duebell.definition.fields import FIELDS

# By the name of the parameter. The key is an argument, and --to takes an endpoint or a URL.
_FLAGGED = {
    path.replace(".", "_"): field for path, field in FIELDS.items() if path not in ("key", "endpoint", "url")
}
_METAVARS = {"count": "N", "time": "TIME", "instant": "INSTANT"}


def typed_definition(typed: Mapping[str, Any]) -> dict[str, Any]:
    """The flags that were given, as a request body."""
    body: dict[str, Any] = {}
    for name, field in _FLAGGED.items():
        if (value := typed[name]) is not None:
            field.set_in(body, _read(field, value))
    return body


def _annotation(field: Field) -> Any:
    match field.type:
        case "seconds":
            return Annotated[int | None, flags.duration_flag(field.flag, field.explanation)]
        case "switch":
            return Annotated[bool | None, typer.Option(f"{field.flag}/--no{field.flag[1:]}", help=field.help)]
        case "labels":
            option = typer.Option(field.flag, metavar="NAME=VALUE", help=f"{field.help} Repeatable.")
            return Annotated[list[str] | None, option]
        case "json":
            option = typer.Option(field.flag, metavar="JSON", help=f"{field.help} @FILE reads a file.")
            return Annotated[str | None, option]
    metavar = "|".join(field.choices) or _METAVARS.get(field.type, "TEXT")
    option = typer.Option(field.flag, metavar=metavar, help=field.explanation)
    value_type = int if field.type == "count" else str
    return Annotated[value_type | None, option]


def _read(field: Field, value: Any) -> Any:
    if field.type == "labels":
        return flags.labels(value)
    return read_json(value, field.flag) if field.type == "json" else value


def read_json(typed: str, flag: str) -> object:
    import msgspec

    from duebell.exact_numbers import exact_number
    from duebell.files.format.source import read_source

    with file_errors():
        text = read_source(typed[1:]).text if typed.startswith("@") else typed
    try:
        return msgspec.json.Decoder(float_hook=exact_number).decode(text)
    except (ValueError, ArithmeticError, RecursionError) as error:
        fix = """Write it like '{"user": 42}', with text in double quotes."""
        raise typer.BadParameter(f"{error}. {fix}", param_hint=flag) from None


with_definition_flags = flags.adding(**{name: _annotation(field) for name, field in _FLAGGED.items()})
