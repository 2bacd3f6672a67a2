"""Makes one signed HTTP call and says what came of it."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from time import monotonic
from typing import Self

import msgspec

from duebell.delivery import dialling
from duebell.delivery.exchange import Exchange
from duebell.delivery.guard import AddressGuard
from duebell.delivery.pool import Pool
from duebell.delivery.replies import sent_reply, unsent_reply
from duebell.delivery.shortage import ShortageError, raise_if_shortage
from duebell.delivery.signing import signed_headers
from duebell.delivery.template import RequestTemplate
from duebell.rules.endpoints.masking import MASK, Secrets
from duebell.rules.occurrences.attempts import Reply

_CACHED_ENDPOINTS = 32_768


class Call(msgspec.Struct):
    url: str
    method: str
    headers: tuple[tuple[str, str], ...]
    secrets: Secrets
    webhook_id: str
    attempt: int
    body: bytes  # empty for GET and DELETE
    timeout_seconds: float
    # A kept connection can close just as the request is written. Only a call that can be retried risks that.
    has_retry_to_spare: bool
    content_type: str
    report_headers: dict[str, str] | None = None


class Sender:
    """Calls permitted addresses, with at most `files` open files. Use it with `async with`."""

    def __init__(self, guard: AddressGuard, ca_file: Path | None = None, files: int = 8192) -> None:
        self._pool = Pool(guard, dialling.tls_context(ca_file), files)
        self._template = lru_cache(_CACHED_ENDPOINTS)(RequestTemplate)
        self.most_calls = self._pool.most_calls  # that it has files for at once

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self._pool.close()

    async def send(
        self, call: Call, now: float, may_write: Callable[[], bool] = lambda: True
    ) -> Reply | None:
        """Makes the call at most once. `now` is Unix seconds. Raises only ShortageError and CancelledError.

        `may_write` is asked just before the request is written. If it says no, there is no reply.
        """
        started, pool, exchange = monotonic(), self._pool, Exchange()
        try:
            template = self._template(call.method, call.url, call.headers, call.content_type)
            origin = template.origin
            keep = call.has_retry_to_spare and not pool.is_distrusted(origin)
            own = signed_headers(call.secrets.signing, call.webhook_id, call.attempt, now, call.body)
            if call.report_headers:
                own |= call.report_headers
            request = template.fill(own, call.body, keep)
            connection = (keep and pool.take_kept(origin)) or await pool.open(origin, call.timeout_seconds)
        except Exception as error:
            return self._not_connected(error, started)
        try:
            if not may_write():
                return None
            connection.exchange = exchange
            await exchange.run(connection.transport, request, started + call.timeout_seconds - monotonic())
        finally:
            connection.exchange = None
            pool.release(connection, exchange, keep)
        if call.report_headers:  # a receiver may echo its request
            token = call.report_headers["duebell-report-url"].rpartition(".")[2]
            exchange.body = exchange.body.replace(token.encode(), MASK)
        return sent_reply(exchange, call.secrets, now, _ms_since(started))

    def _not_connected(self, error: Exception, started: float) -> Reply:
        try:
            raise_if_shortage(error)
        except ShortageError:
            self._pool.close_idle()
            raise
        return unsent_reply(error, _ms_since(started))


def _ms_since(started: float) -> int:
    return round((monotonic() - started) * 1000)
