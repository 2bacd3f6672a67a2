"""What commands print. Text is never read as markup, and cannot move the cursor or forge a line."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Annotated, Any

import typer

Json = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]


def printable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def say(line: str = "", colour: str | None = None) -> None:
    """One line of the result."""
    typer.secho(printable(line), fg=colour)


def note(line: str) -> None:
    """One line on standard error, where it does not mix with a script's data."""
    typer.echo(printable(line), err=True)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], if_empty: str = "None.") -> None:
    """One line a row, never cut or wrapped, so that ids can be copied and lines piped."""
    cells = [[_cell(value) for value in row] for row in rows]
    if not cells:
        note(if_empty)
        return
    heading, *lines = _aligned([[each.upper() for each in headings], *cells])
    typer.secho(heading, bold=True)
    typer.echo("\n".join(lines))


def print_fields(fields: Mapping[str, object]) -> None:
    """Names beside values, leaving out those that are None or empty."""
    rows = [[name, _cell(value)] for name, value in fields.items() if value not in (None, "")]
    typer.echo("\n".join(_aligned(rows)))


def print_json(value: object) -> None:
    """The SDK's models as the API spells them, in UTF-8 whatever the terminal's encoding is."""
    import msgspec

    text = msgspec.json.format(json_text(value))
    # JSON lets DEL, C1 controls and direction marks stand as they are, and terminals act on them.
    typer.echo("\n".join(map(_escaped_json, text.split("\n"))).encode())


def print_result(value: object, line: str, as_json: bool) -> None:
    if as_json:
        print_json(value)
    else:
        say(line)


def json_text(value: object) -> str:
    from decimal import Decimal

    import msgspec

    from duebell.exact_numbers import as_written

    def as_plain(other: object) -> object:
        return msgspec.json.decode(other) if isinstance(other, msgspec.Raw) else as_written(other)

    plain = msgspec.to_builtins(value, builtin_types=(datetime, Decimal), enc_hook=as_plain)
    return msgspec.json.Encoder(decimal_format="number").encode(_with_timestamps(plain)).decode()


@contextmanager
def progress(description: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Gives a function that counts work done. The bar shows only on a terminal, and leaves no trace."""
    if not sys.stderr.isatty():
        yield lambda done: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    label = TextColumn("{task.description}", markup=False)
    columns = (label, BarColumn(), *([MofNCompleteColumn()] if total else []), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(printable(description), total=total)
        yield lambda done: bar.advance(task, done)


def _cell(value: object) -> str:
    return "-" if value is None or value == "" else printable(str(value))


def _aligned(rows: list[list[str]]) -> list[str]:
    from rich.cells import cell_len

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in rows
    ]


def _with_timestamps(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _with_timestamps(member) for name, member in value.items()}
    if isinstance(value, list | tuple):
        return [_with_timestamps(member) for member in value]
    if isinstance(value, datetime):
        return value.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return value


def _escaped_json(line: str) -> str:
    import json

    if line.isprintable():
        return line
    return "".join(char if char.isprintable() else json.dumps(char)[1:-1] for char in line)
