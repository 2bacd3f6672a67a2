"""`duebell import`. The importers load only when a command runs, which keeps `--help` fast."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from duebell.cli.terminal.failures import ExitCode, fail, file_errors
from duebell.cli.terminal.output import note
from duebell.cli.terminal.wording import now, tzdata

if TYPE_CHECKING:
    from duebell.files.importers.assembly import Import
    from duebell.files.importers.jobs import Entry

import_app = typer.Typer(
    help="Convert jobs from cron, Kubernetes, GitHub Actions or Vercel.\n\n"
    "The result is a schedules file. Nothing is executed. The exit code is 3 if a job was left out.",
    no_args_is_help=True,
)


def _check_url(url: str | None) -> str | None:
    from duebell.definition.http_fields import check_plain_url

    try:
        return url if url is None else check_plain_url(url)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None


def _check_base_url(url: str) -> str:
    """A bare host name, as dashboards show one, means https."""
    base = url.strip().rstrip("/")
    if re.search(r"[?#]", base):
        raise typer.BadParameter("give the address without a query.")
    return str(_check_url(base if "://" in base else f"https://{base}"))


def _check_repository(typed: str) -> str:
    repository = re.sub(r"^(https://|git@)[^/:]+[/:]|(\.git)?/?$", "", typed.strip())
    if not re.fullmatch(r"[\w-]{1,100}/(?!\.\.?$)[\w.-]{1,100}", repository, re.ASCII):
        raise typer.BadParameter("write it as OWNER/NAME.")
    return repository


def _check_word(word: str | None) -> str | None:
    if word is not None and not (re.fullmatch(r"\S{1,255}", word.strip()) and word.isprintable()):
        raise typer.BadParameter("give one name, with no spaces.")
    return word and word.strip()


def _check_name(name: str | None) -> str | None:
    if name is not None and not re.fullmatch(r"(?!sch_|ep_)[A-Za-z0-9][A-Za-z0-9._:@-]{0,62}", name):
        raise typer.BadParameter(
            "use 1 to 63 of A-Z a-z 0-9 . _ : @ -, starting with a letter or digit and not with sch_ or ep_."
        )
    return name


File = Annotated[str, typer.Argument(metavar="FILE", help="The file to read, or - for standard input.")]
Runner = Annotated[
    str | None,
    typer.Option(metavar="URL", callback=_check_url, help="Send other commands to this URL as data."),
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
    file: Annotated[
        str,
        typer.Argument(metavar="FILE", help="A crontab, a folder like /etc/cron.d, or - for standard input."),
    ],
    time_zone: Annotated[
        str, typer.Option(metavar="ZONE", help="The zone of the machine that ran it, such as Europe/London.")
    ],
    system: Annotated[bool, typer.Option("--system", help="Lines have a user, as in /etc/crontab.")] = False,
    jobs_file: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Write other commands here, for `duebell runner`.")
    ] = None,
    user: Annotated[
        str | None,
        typer.Option(metavar="NAME", callback=_check_word, help="Whose crontab it is. By default, yours."),
    ] = None,
    rehearse: Annotated[
        bool, typer.Option("--rehearse", help="Give the runner a job that does nothing for every line.")
    ] = False,
    runner: Runner = None,
    name: Name = None,
) -> None:
    """Write a crontab as a schedules file, with a report on standard error."""
    from duebell.files.format.source import read_source
    from duebell.files.importers.crontab import CrontabReader, LocalRunner
    from duebell.files.importers.folders import read_folder
    from duebell.files.importers.jobs_file import write_jobs_file
    from duebell.files.importers.naming import name_for_file

    is_folder = file != "-" and Path(file).is_dir()
    has_user_column = system or is_folder
    if str(jobs_file) == "-":
        fail("Standard output takes the schedules. Give --jobs-file a path.", code=ExitCode.USAGE)
    if jobs_file and runner:
        fail("Give --jobs-file or --runner, not both.", code=ExitCode.USAGE)
    if (user or rehearse) and not jobs_file:
        fail("--user and --rehearse concern the runner's file. Add --jobs-file.", code=ExitCode.USAGE)
    if user and has_user_column:
        fail("Each of these lines names its own user. Remove --user.", code=ExitCode.USAGE)
    # A job always names its user, so that a runner that is root never promotes it.
    local = LocalRunner("" if has_user_column else user or _own_user(), rehearse) if jobs_file else None
    reader = CrontabReader(_zone(time_zone), has_user_column, local or runner, now(), tzdata())
    with file_errors():
        # cron reads bytes, so an old crontab may have comments in any encoding.
        sources, ignored = (
            read_folder(Path(file), r"[A-Za-z0-9_-]+", "Debian's cron skips a file of this name", "replace")
            if is_folder
            else ([read_source(file, errors="replace")], [])
        )
        shown = file if is_folder else sources[0].file
        entries = reader.read(sources, is_folder) + ignored
        if local and local.user and not user:
            for job in (entry.job for entry in entries if entry.job and entry.job.command):
                job.warnings.append(
                    f"Commands run as {local.user}. If the crontab is another's, give --user."
                )
        imported = _assemble(shown, name or name_for_file(file, "crontab"), entries, "line", bool(local))
        if jobs_file:
            write_jobs_file(jobs_file, imported, Path(file))
        _write(shown, imported, "line")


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
        imported = _assemble(source.file, name or name_for_file(file, "kubernetes"), entries, "object")
        _write(source.file, imported, "object")


@import_app.command()
def github(
    path: Annotated[
        Path, typer.Argument(metavar="PATH", help="A workflow's file, or the folder .github/workflows.")
    ],
    repository: Annotated[
        str, typer.Option(metavar="OWNER/NAME", callback=_check_repository, help="Where the workflows are.")
    ],
    ref: Annotated[
        str, typer.Option(metavar="BRANCH", callback=_check_word, help="The repository's default branch.")
    ],
    api_url: Annotated[
        str, typer.Option(metavar="URL", callback=_check_base_url, help="For GitHub Enterprise.")
    ] = "https://api.github.com",
    name: Annotated[
        str | None,
        typer.Option(
            callback=_check_name, help="The name that owns the schedules. By default, the repository's."
        ),
    ] = None,
) -> None:
    """Write workflows' schedules as calls that dispatch them, with a report on standard error."""
    from duebell.files.format.source import read_source
    from duebell.files.importers.folders import read_folder
    from duebell.files.importers.github import WORKFLOW_NAMES, WorkflowReader
    from duebell.files.importers.naming import slug

    if not path.is_dir() and not re.fullmatch(WORKFLOW_NAMES, path.name):
        raise typer.BadParameter(
            "give a folder, or a .yml or .yaml file under the name that it has at GitHub.", param_hint="PATH"
        )
    with file_errors():
        sources, ignored = (
            read_folder(path, WORKFLOW_NAMES, "it is not a .yml or .yaml file")
            if path.is_dir()
            else ([read_source(path)], [])
        )
        reader = WorkflowReader(api_url, repository, ref, now(), tzdata())
        entries = [entry for source in sources for entry in reader.read(source)] + ignored
        _write(
            str(path), _assemble(str(path), name or slug(repository) or "github", entries, "schedule"), "item"
        )


@import_app.command()
def vercel(
    file: File,
    url: Annotated[
        str,
        typer.Option(
            "--url", metavar="URL", callback=_check_base_url, help="The production deployment's address."
        ),
    ],
    name: Name = None,
) -> None:
    """Write the cron jobs of a vercel.json as a schedules file, with a report on standard error."""
    from duebell.files.format.source import read_source
    from duebell.files.importers.naming import name_for_file
    from duebell.files.importers.vercel import VercelReader

    with file_errors():
        source = read_source(file)
        entries = VercelReader(url, now(), tzdata()).read(source)
        _write(
            source.file, _assemble(source.file, name or name_for_file(file, "vercel"), entries, "job"), "job"
        )


def _zone(name: str) -> str:
    from duebell.files.importers.timing import read_zone
    from duebell.timing.errors import TimingError

    try:
        return read_zone(name, tzdata())
    except TimingError as error:
        raise typer.BadParameter(error.detail, param_hint="--time-zone") from None


def _own_user() -> str:
    import pwd

    try:
        return pwd.getpwuid(os.geteuid()).pw_name
    except KeyError:
        fail("This process's user has no name. Say whose crontab it is with --user.", code=ExitCode.USAGE)


def _assemble(file: str, name: str, entries: list["Entry"], unit: str, has_runner: bool = False) -> "Import":
    from duebell.files.format.problems import FileError, Problem
    from duebell.files.importers.assembly import assemble

    if all(
        entry.outcome == "blank" or (entry.file and entry.outcome.startswith("ignored")) for entry in entries
    ):
        # Most likely a failed export, whose empty result must not replace a good file unnoticed.
        raise FileError([Problem(file, None, f"has no {unit}s to import. Check its path, or what made it.")])
    return assemble(name, entries, has_runner)


def _write(file: str, imported: "Import", unit: str) -> None:
    from duebell.files.format.writer import write_yaml
    from duebell.files.importers.report import report_lines

    # As bytes, since the reader takes UTF-8 whatever the terminal's encoding is.
    typer.echo(write_yaml(imported.manifest).encode(), nl=False)
    for line in report_lines(file, imported, unit):
        note(line)
    if any(entry.is_left_out for entry in imported.entries):
        fail(code=ExitCode.LEFT_OUT)
