"""Send one report on an attempt. It needs no key, and goes only to the server that was configured."""

import logging
import re
from enum import Enum, auto
from typing import Literal

from duebell.client.connection import Connection
from duebell.client.drivers import Blocking
from duebell.client.errors import DuebellError
from duebell.client.models import Model
from duebell.client.steps import send
from duebell.client.wire import present, segment

JobStatus = Literal["running", "succeeded", "failed"]

_TIMEOUT_SECONDS = 10
_LONGEST_MESSAGE = 8192
_TOKEN = re.compile(r"(?<=/v1/reports/)[\w.-]+", re.ASCII)


class Verdict(Enum):
    GO_ON = auto()
    CANCELLED = auto()  # the report was taken, and the job should stop
    ENDED = auto()  # the attempt is over, and the report was not taken
    UNKNOWN = auto()  # likewise: its schedule was deleted


class _Answer(Model, frozen=True):
    stop: bool


class Reports:
    """Threads may share one. `url` is the server's, and defaults to DUEBELL_URL."""

    def __init__(self, url: str | None = None) -> None:
        self._driver = Blocking(Connection(url, None, _TIMEOUT_SECONDS, retries=0))

    def send(
        self, report_url: str, status: JobStatus, message: str | None = None, retry: bool = True
    ) -> Verdict:
        """Raises DuebellError if the server could not be reached, or could not take it now."""
        # The header is not signed, so the rest of its address is not trusted.
        token = _TOKEN.search(report_url)
        if token is None:
            return Verdict.UNKNOWN
        text = message and message[-_LONGEST_MESSAGE:].encode(errors="replace").decode()
        body = present(status=status, message=text, retry=None if retry else False)
        try:
            answer = self._driver.run(send("POST", f"reports/{segment(token[0])}", _Answer, body))
        except DuebellError as error:
            if error.code in ("state_conflict", "not_found"):
                return Verdict.ENDED if error.code == "state_conflict" else Verdict.UNKNOWN
            raise
        return Verdict.CANCELLED if answer.stop else Verdict.GO_ON

    def close(self) -> None:
        self._driver.http.close()


def _mask_report_urls(record: logging.LogRecord) -> bool:
    if _TOKEN.search(message := record.getMessage()):
        record.msg, record.args = _TOKEN.sub("[masked]", message), ()
    return True


logging.getLogger("httpx").addFilter(_mask_report_urls)  # it logs each request's URL
