"""A flag's secret from a file or a variable, which keeps it out of `ps` and the shell's history."""

import os

import typer

from duebell.files.format.problems import FileError

SOURCES = "@FILE reads a file, and env:NAME a variable."


def read_secret(typed: str, flag: str) -> str:
    """No message repeats what was typed, which may be the secret itself."""
    from duebell.files.format.source import read_source

    if typed.startswith("@"):
        try:
            secret = read_source(typed[1:]).text
        except FileError as error:
            raise typer.BadParameter(f"its file: {error.problems[0].detail}", param_hint=flag) from None
    elif typed.startswith("env:"):
        secret = os.environ.get(typed.removeprefix("env:").strip(), "")
    else:
        secret = typed
    if not secret.strip():
        raise typer.BadParameter("it is empty, or its variable is not set. Give a value.", param_hint=flag)
    return secret.strip()


def read_pem(typed: str, flag: str) -> str:
    if not typed.startswith(("@", "env:")):
        raise typer.BadParameter("write it as @FILE or env:NAME.", param_hint=flag)
    return read_secret(typed, flag)
