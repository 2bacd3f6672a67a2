"""`duebell work`: run an app's jobs from its pull endpoint."""

import io
import logging
import signal
import sys
import threading
from typing import TYPE_CHECKING, Annotated

import typer

from duebell.cli.connection import connected
from duebell.cli.jobs.loading import Target, load_jobs
from duebell.cli.terminal.output import note

if TYPE_CHECKING:
    from duebell.client import Client

DEFAULT_CONCURRENCY = 10
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)

Concurrency = Annotated[
    int, typer.Option(min=1, max=1000, metavar="N", help="How many jobs may run at once.")
]


@connected
def work(client: "Client", target: Target, concurrency: Concurrency = DEFAULT_CONCURRENCY) -> None:
    """Run an app's decorated jobs, with no web server.

    Run `duebell sync --pull` first. SIGTERM or Ctrl-C lets running jobs finish, and a second one does not.
    """
    from duebell.client.jobs import worker

    jobs, stopping = load_jobs(target, client), threading.Event()

    def stop(*_: object) -> None:
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        # A handler runs between two steps of this thread, which may be holding the event's lock.
        threading.Thread(target=stopping.set).start()

    for number in STOP_SIGNALS:
        signal.signal(number, stop)
    show_job_output()
    note(f"Running the jobs of {jobs.name} from {client.url}")
    worker.work(jobs, concurrency, stopping)
    note("Stopped.")


def show_job_output() -> None:
    """An app that has set up logging keeps its own."""
    if not logging.getLogger().handlers:
        logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
        logging.getLogger("httpx").setLevel(logging.WARNING)
    if isinstance(sys.stdout, io.TextIOWrapper):  # or a job's print would wait in a pipe's buffer
        sys.stdout.reconfigure(line_buffering=True)
