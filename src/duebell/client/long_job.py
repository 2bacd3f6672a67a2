"""Keep Duebell told about a job for as long as it runs."""

import asyncio
import logging
import math
import threading
import time
import traceback
from functools import partial
from typing import Self

from duebell.client.errors import DuebellError
from duebell.client.reports import Reports, Verdict
from duebell.client.verification import Delivery

LONGEST_BEAT_SECONDS = 10.0  # so that a cancel is heard soon
_RETRY_SECONDS = 1.0
_PATIENCE_SECONDS = 3600.0

log = logging.getLogger("duebell.client")


class DoNotRetry(Exception):
    """Raise this for a failure that another attempt would not mend."""


class JobStopped(BaseException):
    """Raised by `LongJob.check`. Like a cancelled task, it passes through `except Exception`."""


def beat_seconds(heartbeat_seconds: int | None) -> float:
    """Two heartbeats in a row may be lost."""
    return min((heartbeat_seconds or math.inf) / 3, LONGEST_BEAT_SECONDS)


class LongJob:
    """Use it around the work, with `with` or `async with`. It sends heartbeats, and then the result.

    An exception is reported as a failure, and raised on. `url` is the server's, and defaults to DUEBELL_URL.
    A result that cannot be delivered is tried again for `patience` seconds.
    """

    def __init__(
        self, delivery: Delivery, url: str | None = None, *, patience: float = _PATIENCE_SECONDS
    ) -> None:
        if delivery.report_url is None:
            raise ValueError("This call has no report URL. Set delivery.completion to callback.")
        self.message: str | None = None
        """Goes with each heartbeat, and with a success."""
        self.stopped = threading.Event()
        """Set when the job should stop: its schedule was cancelled or deleted, or its attempt has ended.

        Leave by `check`. A block that ends in the ordinary way is reported as a success.
        """
        self._id = delivery.id
        self._reports = Reports(url)
        self._send = partial(self._reports.send, delivery.report_url)
        self._beat_seconds = beat_seconds(delivery.heartbeat_seconds)
        self._patience = patience
        self._finished = threading.Event()
        self._beating = threading.Thread(target=self._beat, name="duebell-heartbeat", daemon=True)

    def check(self) -> None:
        """Leave the block if the job should stop."""
        if self.stopped.is_set():
            raise JobStopped

    def __enter__(self) -> Self:
        self._beating.start()
        return self

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> bool:
        self._finished.set()
        try:
            self._report(error)
        finally:
            self._beating.join()
            self._reports.close()
        return isinstance(error, JobStopped)

    async def __aenter__(self) -> Self:
        return self.__enter__()

    async def __aexit__(self, _type: object, error: BaseException | None, _traceback: object) -> bool:
        return await asyncio.to_thread(self.__exit__, None, error, None)

    def _beat(self) -> None:
        rest = 0.0  # the first shows that the job has begun, should the call's answer be lost
        while not self._finished.wait(rest):
            try:
                if self._send("running", self.message) is not Verdict.GO_ON and not self._finished.is_set():
                    self.stopped.set()
                rest = self._beat_seconds
            except DuebellError as error:
                if rest != _RETRY_SECONDS:
                    log.warning(
                        "A heartbeat of %s was not delivered, and is tried again. %s", self._id, error
                    )
                rest = _RETRY_SECONDS

    def _report(self, error: BaseException | None) -> None:
        if error is None or (isinstance(error, SystemExit) and not error.code):
            send = partial(self._send, "succeeded", self.message)
        elif isinstance(error, JobStopped):
            send = partial(self._send, "failed", "The job was told to stop.")
        else:
            text = "".join(traceback.format_exception(error))
            send = partial(self._send, "failed", text, not isinstance(error, DoNotRetry))
        give_up_at = time.monotonic() + self._patience
        while True:
            try:
                if send() in (Verdict.ENDED, Verdict.UNKNOWN):
                    log.warning("The result of %s was not taken, since its attempt had ended", self._id)
                return
            except DuebellError:
                if time.monotonic() >= give_up_at:
                    raise
                time.sleep(_RETRY_SECONDS)
