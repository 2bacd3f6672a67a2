"""Gather the commands."""

import io
import os
import sys
from typing import Annotated

import typer

from duebell.cli.alerts import alerts_app
from duebell.cli.calendars import calendars_app
from duebell.cli.endpoints.group import endpoints_app
from duebell.cli.files.calendar_import import import_dates
from duebell.cli.files.commands import apply, diff, export, validate
from duebell.cli.files.imports import import_app
from duebell.cli.forecast import forecast
from duebell.cli.history.events import events_app
from duebell.cli.history.explain import explain
from duebell.cli.history.occurrences import occurrences_app
from duebell.cli.history.owed import owed_app
from duebell.cli.jobs.dev import dev
from duebell.cli.jobs.sync import sync
from duebell.cli.jobs.work import work
from duebell.cli.listen.command import listen
from duebell.cli.runner import runner
from duebell.cli.schedules.group import schedules_app
from duebell.cli.schedules.next_runs import next_runs
from duebell.cli.server.administration import clock_app, keys_app, projects_app
from duebell.cli.server.backup import backup
from duebell.cli.server.encryption import encryption_app
from duebell.cli.server.maintenance import copy_database, reset_admin_key
from duebell.cli.server.restore import release, restore
from duebell.cli.server.serve import serve
from duebell.cli.server.tzdata import tzdata_app
from duebell.cli.terminal.failures import ExitCode, fail
from duebell.cli.terminal.output import note, say
from duebell.cli.usage import usage
from duebell.distribution import is_light

# These need code that duebell-client leaves out. Every other command works with either distribution.
FULL_ONLY = {
    *("serve", "listen", "restore", "release", "copy-database", "reset-admin-key"),
    *("validate", "diff", "apply", "export", "import"),
}

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)
app.command()(serve)
app.command()(dev)
app.command("sync")(sync)
app.command()(work)
app.command()(listen)
app.command()(runner)
app.command("next")(next_runs)
app.command()(validate)
app.command()(diff)
app.command()(apply)
app.command()(export)
app.command()(forecast)
app.command()(explain)
app.command()(usage)
app.command()(backup)
app.command()(restore)
app.command()(release)
app.command()(copy_database)
app.command()(reset_admin_key)
app.add_typer(schedules_app, name="schedules")
app.add_typer(occurrences_app, name="occurrences")
app.add_typer(owed_app, name="owed")
calendars_app.command("import")(import_dates)
app.add_typer(calendars_app, name="calendars")
app.add_typer(endpoints_app, name="endpoints")
app.add_typer(events_app, name="events")
app.add_typer(alerts_app, name="alerts")
app.add_typer(import_app, name="import")
app.add_typer(keys_app, name="keys")
app.add_typer(projects_app, name="projects")
app.add_typer(encryption_app, name="encryption")
app.add_typer(clock_app, name="clock")
app.add_typer(tzdata_app, name="tzdata")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        name = "duebell-client" if is_light() else "duebell"
        say(f"{name} {version(name)}")
        raise typer.Exit


@app.callback()
def _duebell(
    context: typer.Context,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit."),
    ] = False,
) -> None:
    """Duebell makes signed HTTP calls on time, once per scheduled time."""
    if not is_light():
        return
    if context.invoked_subcommand in FULL_ONLY:
        fail(
            f"`duebell {context.invoked_subcommand}` is not in duebell-client. Install the package duebell, "
            "in place of this one or in an environment of its own."
        )
    from duebell.timing.tzdata_package import installed_package

    # The app chooses its tzdata, so the commands cannot insist on the release that the server pins.
    os.environ.setdefault("DUEBELL_TZDATA", str(installed_package()))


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
    except OSError as error:  # such as a full disk under redirected output
        note(f"Stopped: {error}")
        return ExitCode.REFUSED


def main() -> None:
    # httpx would load its own command line, with rich and pygments: a fifth of a command's time.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    if isinstance(sys.stdout, io.TextIOWrapper):  # the terminal's encoding may lack a user's characters
        sys.stdout.reconfigure(errors="backslashreplace")
    sys.exit(run(sys.argv[1:]))
