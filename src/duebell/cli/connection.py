"""Gives a command its client, and turns the client's errors into one line."""

import inspect
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Concatenate

import typer

from duebell.cli.terminal.failures import ExitCode, exit_code_for, fail
from duebell.cli.terminal.refusals import flag_faults
from duebell.server.options import ADMIN_KEY_FILE, Options

if TYPE_CHECKING:
    from duebell.client import Client

_RETRIES = 3  # enough for a blip, and under two seconds for a server that is not there
_DATA_DIR = typer.Option(
    "--data-dir", envvar="DUEBELL_DATA_DIR", metavar="DIR", help="Where a local server keeps its admin key."
)


def _flags(server_flag: str) -> list[inspect.Parameter]:
    url = typer.Option(
        server_flag,
        envvar="DUEBELL_URL",
        metavar="URL",
        help="The Duebell server. By default, the local one.",
    )
    return [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
        for name, default, annotation in (
            ("context", None, typer.Context),
            ("server_url", None, Annotated[str | None, url]),
            ("data_dir", Options.data_dir, Annotated[Path, _DATA_DIR]),
        )
    ]


def connected(
    command: Callable[Concatenate["Client", ...], None], server_flag: str = "--url"
) -> Callable[..., None]:
    """For a command whose first parameter is a client. It gains `server_flag` and --data-dir instead."""
    _, *own = inspect.signature(command).parameters.values()
    parameters = [*(each for each in own if each.name != "context"), *_flags(server_flag)]

    def run(context: typer.Context, server_url: str | None, data_dir: Path, **arguments: Any) -> None:
        from duebell.client import Client, DuebellError  # not at the top, which keeps --help fast

        if any(each.name == "context" for each in own):
            arguments["context"] = context
        url = server_url or f"http://{Options.host}:{os.environ.get('DUEBELL_PORT') or Options.port}"
        key, origin = _find_key(url, data_dir.expanduser() / ADMIN_KEY_FILE, server_flag)
        try:
            with Client(url, key, retries=_RETRIES) as client:
                command(client, **arguments)
        except DuebellError as error:
            flags = {flag for parameter in context.command.params for flag in parameter.opts}
            if faults := flag_faults(error.errors, flags):
                fail(*faults, code=ExitCode.USAGE)
            hint = f" The key came from {origin}." if error.code in ("unauthenticated", "forbidden") else ""
            fail(error.detail + hint, code=exit_code_for(error.code))

    run.__module__, run.__name__, run.__doc__ = command.__module__, command.__name__, command.__doc__
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return run


def _find_key(url: str, admin_key_file: Path, server_flag: str) -> tuple[str, str]:
    """The key, and where it came from. An admin key that was merely found never leaves this machine."""
    from duebell.client import DuebellError
    from duebell.client.connection import is_loopback, server_url

    try:
        is_local = is_loopback(server_url(url))
    except DuebellError as error:
        raise typer.BadParameter(error.detail, param_hint=f"{server_flag} or DUEBELL_URL") from None
    for variable in ("DUEBELL_API_KEY", "DUEBELL_ADMIN_KEY") if is_local else ("DUEBELL_API_KEY",):
        if key := os.environ.get(variable, "").strip():
            return key, variable
    missing = "There is no key. Set DUEBELL_API_KEY"
    if not is_local:
        fail(
            f"{missing}; the admin key is found only for a server on this machine.", code=ExitCode.NOT_ALLOWED
        )
    try:
        key = admin_key_file.read_text(encoding="utf-8-sig", errors="replace").strip()
        cause = "it is empty"
    except OSError as error:
        cause = str(error.strerror)
    if not key:
        fail(
            f"{missing}, or point --data-dir at the folder of `duebell serve` ({admin_key_file}: {cause}).",
            code=ExitCode.NOT_ALLOWED,
        )
    return key, str(admin_key_file)
