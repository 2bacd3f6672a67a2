"""What the tests of decorated jobs share."""

import base64
import subprocess
from contextlib import contextmanager

from duebell.client import Jobs
from tests.support.servers import clean_environment
from tests.support.waiting import eventually

SECRET = "whsec_" + base64.b64encode(b"a" * 32).decode()
OTHER_SECRET = "whsec_" + base64.b64encode(b"b" * 32).decode()


def app_with(client, name="shop", secret=SECRET, **crons) -> Jobs:
    """One version of an app: a job for each cron, and the task `remind`."""
    jobs = Jobs(name, client=client, secret=secret)
    for job, cron in crons.items():
        jobs.cron(cron, name=job)(lambda run: None)
    jobs.task(name="remind")(lambda run, booking=0: None)
    return jobs


def states(client, schedule) -> list[str]:
    return [each.state for each in client.occurrences.list(schedule=schedule)]


@contextmanager
def process(command, folder, **variables):
    """It has `said(text)`, which waits for the text and gives all output so far."""
    log = folder / "process.log"
    with log.open("w") as output:
        started = subprocess.Popen(
            command, cwd=folder, env=clean_environment(**variables), stdout=output, stderr=output
        )

    def said(text):
        eventually(lambda: text in log.read_text() or started.poll() is not None, 60)
        assert text in log.read_text()
        return log.read_text()

    started.said = said
    try:
        yield started
    finally:
        started.terminate()
        started.wait(60)
