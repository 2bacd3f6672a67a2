"""Import the app that a command names."""

import sys
import traceback
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from duebell.cli.terminal.failures import ExitCode, fail

if TYPE_CHECKING:
    from duebell.client import Client, Jobs

Target = Annotated[
    str, typer.Argument(metavar="MODULE:NAME", help="Where the app's Jobs is, such as shop.main:jobs.")
]


def load_jobs(target: str, client: "Client") -> "Jobs":
    """From the current folder first, as uvicorn does. The jobs then use the command's own server."""
    from duebell.client import Jobs

    path, _, name = (part.strip() for part in target.partition(":"))
    module_name, name = path.removeprefix("./").removesuffix(".py").replace("/", "."), name or "jobs"
    if not all(module_name.split(".")):
        fail("Name a module under this folder and its Jobs, as in shop.main:jobs.", code=ExitCode.USAGE)
    sys.path.insert(0, str(Path.cwd()))
    try:
        module = import_module(module_name)
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and f"{module_name}.".startswith(f"{error.name}."):
            fail(f"There is no module {module_name}. Run this in your app's folder.", code=ExitCode.USAGE)
        traceback.print_exc()
        fail(f"{module_name} could not be imported.")
    jobs = getattr(module, name, None)
    if not isinstance(jobs, Jobs):
        fail(f"{module_name} has no Jobs named {name}. Write its name after the colon.", code=ExitCode.USAGE)
    jobs.client = client
    return jobs
