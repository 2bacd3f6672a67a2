"""Claim an app's calls from its pull endpoint, and run them."""

import logging
import threading
from concurrent.futures import FIRST_COMPLETED, Future, wait

from duebell.client.errors import DuebellError
from duebell.client.jobs.app import Jobs
from duebell.client.verification import read_call

# Hanging up on a claim could cost an attempt, so a stop waits for it, and it is kept short.
_CLAIM_SECONDS = 2
_MOST_IN_A_CLAIM = 100
_RETRY_SECONDS = 1
_WRONG_SET_UP = ("unauthenticated", "forbidden", "state_conflict")

log = logging.getLogger("duebell.jobs")


def work(jobs: Jobs, concurrency: int, stopping: threading.Event) -> None:
    """Until `stopping` is set, through any outage. It returns or raises once its jobs have ended."""
    running: set[Future[BaseException | None]] = set()
    is_cut_off = False
    try:
        while not stopping.is_set():
            is_full = len(running) >= concurrency
            running = wait(running, _RETRY_SECONDS if is_full else 0, FIRST_COMPLETED).not_done
            if is_full:
                continue
            wanted = min(concurrency - len(running), _MOST_IN_A_CLAIM)
            try:
                calls = jobs.client.endpoints.claim(jobs.name, max=wanted, wait=_CLAIM_SECONDS)
            except DuebellError as error:
                if error.code == "not_found":
                    raise jobs.not_synced() from None
                if error.code in _WRONG_SET_UP:
                    raise
                if not is_cut_off:
                    log.warning("%s The worker keeps trying.", error)
                is_cut_off = True
                stopping.wait(_RETRY_SECONDS)
                continue
            if is_cut_off:
                log.info("Duebell answers again")
            is_cut_off = False
            running |= {jobs.running.start(read_call(call.body, call.headers)) for call in calls}
    except DuebellError:
        wait(running)
        raise
    wait(running)
