"""`duebell import`. The importers load only when a command runs, which keeps `--help` fast."""

import re
from typing import TYPE_CHECKING, Annotated

import typer

from duebell.cli.terminal.failures import ExitCode, fail, file_errors
from duebell.cli.terminal.output import note
from duebell.cli.terminal.wording import now, tzdata

if TYPE_CHECKING:
    from duebell.files.importers.jobs import Entry

import_app = typer.Typer(
    help="Convert a crontab or Kubernetes CronJobs.\n\n"
    "The result is a schedules file. Nothing is executed. The exit code is 3 if a job was left out.",
    no_args_is_help=True,
)


def _check_runner(url: str | None) -> str | None:
    from duebell.definition.http_fields import check_plain_url

    try:
        return url if url is None else check_plain_url(url)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None


def _check_name(name: str | None) -> str | None:
    if name is not None and not re.fullmatch(r"(?!sch_|ep_)[A-Za-z0-9][A-Za-z0-9._:@-]{0,62}", name):
        raise typer.BadParameter(
            "use 1 to 63 of A-Z a-z 0-9 . _ : @ -, starting with a letter or digit and not with sch_ or ep_."
        )
    return name


File = Annotated[str, typer.Argument(metavar="FILE", help="The file to read, or - for standard input.")]
Runner = Annotated[
    str | None,
    typer.Option(metavar="URL", callback=_check_runner, help="Send other commands to this URL as data."),
]
Name = Annotated[
    str | None,
    typer.Option(
        callback=_check_name,
        help="The name that owns the schedules and begins their keys. By default, the file's.",
    ),
]


@import_app.command()
def crontab(
    file: File,
    time_zone: Annotated[
        str, typer.Option(metavar="ZONE", help="The zone of the machine that ran it, such as Europe/London.")
    ],
    system: Annotated[bool, typer.Option("--system", help="Lines have a user, as in /etc/crontab.")] = False,
    runner: Runner = None,
    name: Name = None,
) -> None:
    """Write a crontab as a schedules file, with a report on standard error."""
    from duebell.files.format.source import read_source
    from duebell.files.importers.crontab import CrontabReader
    from duebell.files.importers.naming import name_for_file

    with file_errors():
        reader = CrontabReader(_zone(time_zone), system, runner, now(), tzdata())
        # cron reads bytes, so an old crontab may have comments in any encoding.
        source = read_source(file, errors="replace")
        _write(source.file, name or name_for_file(file, "crontab"), reader.read(source.text), "line")


@import_app.command()
def kubernetes(
    file: File,
    time_zone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="The zone of CronJobs that name none. By default, UTC.")
    ] = None,
    runner: Runner = None,
    name: Name = None,
) -> None:
    """Write Kubernetes CronJobs as a schedules file, with a report on standard error."""
    from duebell.files.format.source import read_source
    from duebell.files.importers.kubernetes import KubernetesReader
    from duebell.files.importers.naming import name_for_file

    with file_errors():
        zone = None if time_zone is None else _zone(time_zone)
        source = read_source(file)
        entries = KubernetesReader(zone, runner, now(), tzdata()).read(source)
        _write(source.file, name or name_for_file(file, "kubernetes"), entries, "object")


def _zone(name: str) -> str:
    from duebell.files.importers.timing import read_zone
    from duebell.timing.errors import TimingError

    try:
        return read_zone(name, tzdata())
    except TimingError as error:
        raise typer.BadParameter(error.detail, param_hint="--time-zone") from None


def _write(file: str, name: str, entries: list["Entry"], unit: str) -> None:
    from duebell.files.format.problems import FileError, Problem
    from duebell.files.format.writer import write_yaml
    from duebell.files.importers.assembly import assemble
    from duebell.files.importers.report import report_lines

    if all(entry.outcome == "blank" for entry in entries):
        # Most likely a failed export, whose empty result must not replace a good file unnoticed.
        raise FileError([Problem(file, None, f"has no {unit}s to import. Check the command that made it.")])
    imported = assemble(name, entries)
    # As bytes, since the reader takes UTF-8 whatever the terminal's encoding is.
    typer.echo(write_yaml(imported.manifest).encode(), nl=False)
    for line in report_lines(file, imported, unit):
        note(line)
    if any(entry.is_left_out for entry in entries):
        fail(code=ExitCode.LEFT_OUT)
