"""How a command fails: one line on standard error for each cause, and an exit code that tells the kind."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import NoReturn

import typer

from duebell.cli.terminal.output import note
from duebell.files.format.problems import FileError


class ExitCode(IntEnum):
    REFUSED = 1
    USAGE = 2
    NOT_FOUND = 3
    LEFT_OUT = 3  # by an import, which looks nothing up
    NOT_ALLOWED = 4
    UNAVAILABLE = 5
    DIFFERENT = 6
    OVER_LIMIT = 7


_BY_ERROR_CODE = {
    "not_found": ExitCode.NOT_FOUND,
    "unauthenticated": ExitCode.NOT_ALLOWED,
    "forbidden": ExitCode.NOT_ALLOWED,
    "quota_exceeded": ExitCode.OVER_LIMIT,
    "unreachable": ExitCode.UNAVAILABLE,
    "unavailable": ExitCode.UNAVAILABLE,
    "rate_limited": ExitCode.UNAVAILABLE,
    "bad_response": ExitCode.UNAVAILABLE,
    "internal_error": ExitCode.UNAVAILABLE,
}


def exit_code_for(error_code: str) -> ExitCode:
    return _BY_ERROR_CODE.get(error_code, ExitCode.REFUSED)


def fail(*causes: object, code: ExitCode = ExitCode.REFUSED) -> NoReturn:
    for cause in causes:
        note(str(cause))
    raise typer.Exit(code)


@contextmanager
def file_errors() -> Iterator[None]:
    try:
        yield
    except FileError as error:
        fail(*error.problems)
