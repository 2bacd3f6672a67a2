"""`duebell dev`: a local server, a sync and a worker in one command."""

import os
import shlex
import signal
import threading
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from duebell.cli.jobs.loading import Target, load_jobs
from duebell.cli.jobs.sync import print_sync
from duebell.cli.jobs.work import DEFAULT_CONCURRENCY, STOP_SIGNALS, Concurrency, show_job_output
from duebell.cli.terminal.failures import exit_code_for, fail
from duebell.cli.terminal.output import note
from duebell.server.options import ADMIN_KEY_FILE, Options


def dev(
    target: Target,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The server's port; 0 picks one.")
    ] = Options.port,
    data_dir: Annotated[Path, typer.Option(metavar="DIR", help="Folder for its data.")] = Options.data_dir,
    concurrency: Concurrency = DEFAULT_CONCURRENCY,
) -> None:
    """Start a local server, and run an app's decorated jobs on it."""
    from duebell.client import Client, DuebellError
    from duebell.client.jobs import worker
    from duebell.client.local_server import NoServer, local_server

    for number in STOP_SIGNALS:
        signal.signal(number, signal.default_int_handler)  # so that the server is always stopped too
    folder = data_dir.expanduser().resolve()
    try:
        with suppress(KeyboardInterrupt), local_server(folder, "--port", str(port)) as url:
            key_file = folder / ADMIN_KEY_FILE
            # Before the app is imported, so that no client of its own finds a real server in these.
            os.environ.update(DUEBELL_URL=url, DUEBELL_API_KEY=key_file.read_text().strip())
            jobs = load_jobs(target, Client())
            print_sync(jobs.sync(pull=True))
            show_job_output()
            note(f"The dashboard is at {url}/ and takes the key in {key_file}")
            note("For your app to schedule tasks here, start it after:")
            note(f"  export DUEBELL_URL={url} DUEBELL_API_KEY=$(cat {shlex.quote(str(key_file))})")
            note(f"Running the jobs of {jobs.name}. Ctrl-C stops.")
            worker.work(jobs, concurrency, threading.Event())
    except NoServer as error:
        fail(*str(error).splitlines())
    except DuebellError as error:
        fail(error, code=exit_code_for(error.code))
