"""Gather the commands."""

import sys

import typer

from duebell.cli.imports import import_app
from duebell.cli.listen import listen
from duebell.cli.serve import serve

app = typer.Typer(
    help="Duebell makes signed HTTP calls on time, once per scheduled time.",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(serve)
app.command()(listen)
app.add_typer(import_app, name="import")


def main() -> None:
    sys.exit(app(prog_name="duebell"))
