"""Gather the commands."""

import sys
from typing import Annotated

import typer

from duebell.cli.failures import ExitCode
from duebell.cli.imports import import_app
from duebell.cli.listen import listen
from duebell.cli.output import note, say
from duebell.cli.serve import serve

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)
app.command()(serve)
app.command()(listen)
app.add_typer(import_app, name="import")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(f"duebell {version('duebell')}")
        raise typer.Exit


@app.callback()
def _duebell(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit."),
    ] = False,
) -> None:
    """Duebell makes signed HTTP calls on time, once per scheduled time."""


def run(arguments: list[str]) -> int:
    """The exit code. Typer alone would print the usage around each complaint."""
    try:
        return int(app(arguments, prog_name="duebell", standalone_mode=False) or 0)
    except typer.Abort:
        note("Stopped.")
        return ExitCode.REFUSED
    except typer.TyperException as error:
        message = error.format_message()
        if message.startswith("Usage:"):  # a group was named with no command, and this is its help
            typer.echo(message, err=True)
        else:
            note(" ".join(message.split()))
        return error.exit_code


def main() -> None:
    sys.exit(run(sys.argv[1:]))
