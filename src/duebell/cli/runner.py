"""`duebell runner`: run this machine's commands when their calls are due."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from duebell.cli.terminal.failures import exit_code_for, fail, file_errors
from duebell.cli.terminal.output import counted, note, say
from duebell.files.format.problems import FileError

if TYPE_CHECKING:
    from duebell.runner.runner import Runner


def runner(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The endpoint, and the jobs by name.")],
    url: Annotated[
        str | None,
        typer.Option(
            "--url",
            envvar="DUEBELL_URL",
            metavar="URL",
            help="The Duebell server. By default, the local one.",
        ),
    ] = None,
    state_dir: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where it records each run. By default, systemd's or the user's."),
    ] = None,
    check: Annotated[bool, typer.Option("--check", help="Check the file, and run nothing.")] = False,
) -> None:
    """Run the commands in FILE when their schedules call for them.

    It claims calls with the key in DUEBELL_API_KEY. SIGHUP reads FILE again. SIGTERM or Ctrl-C lets running
    commands finish, and a second one stops them.
    """
    # Imported here, which keeps `duebell --help` fast.
    from duebell.client import Client, DuebellError
    from duebell.runner.jobs_file import read_jobs_file
    from duebell.runner.runner import Runner
    from duebell.runner.state_folder import StateFolder, default_folder

    try:
        with file_errors():
            jobs = read_jobs_file(file)
            summary = f"{counted(len(jobs.jobs), 'job')} for the endpoint {jobs.endpoint}"
            if check:
                say(f"{file} has {summary}.")
                return
            path = state_dir or default_folder(jobs.endpoint)
            with Client(url, retries=0) as client, StateFolder(path) as folder:
                worker = Runner(jobs, folder, client)
                _connect_to_terminal(worker, file)
                note(f"Running {summary} at {client.url}, with records in {folder.path}.")
                worker.serve()
    except DuebellError as error:
        fail(error.detail, code=exit_code_for(error.code))


def _connect_to_terminal(worker: "Runner", file: Path) -> None:
    import logging
    import signal

    from duebell.runner.jobs_file import read_jobs_file
    from duebell.runner.run import log

    def reload(*_: object) -> None:
        try:
            worker.reload(read_jobs_file(file))
            log.info("Read %s again.", file)
        except (FileError, OSError) as error:
            log.error("%s\nThe jobs stay as they were.", error)

    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    signal.signal(signal.SIGHUP, reload)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: worker.stop())
