"""Makes one signed HTTP call, or sends one mail, and says what came of it."""

from collections.abc import Awaitable, Callable, Sequence
from functools import lru_cache
from pathlib import Path
from time import monotonic
from typing import Self

import msgspec
from msgspec.structs import replace

from duebell import tracing
from duebell.delivery.exchange import Exchange
from duebell.delivery.guard import AddressGuard
from duebell.delivery.mail import Mailer
from duebell.delivery.mail_server import read_mail_server
from duebell.delivery.pool import Pool
from duebell.delivery.proxy import read_proxy
from duebell.delivery.replies import sent_reply, unsent_reply
from duebell.delivery.shortage import ShortageError, raise_if_shortage
from duebell.delivery.signing import signed_headers
from duebell.delivery.template import RequestTemplate
from duebell.delivery.token_requests import OAuthClient
from duebell.delivery.tokens import Tokens
from duebell.rules.endpoints.masking import MASK, Secrets
from duebell.rules.occurrences.attempts import Reply

_CACHED_ENDPOINTS = 32_768
_UNAUTHORIZED = 401
_NEW_TOKEN_REFUSED = "The receiver answered 401 to a new token too; check auth's scope and audience."

MayWrite = Callable[[], bool]


class Call(msgspec.Struct):
    url: str  # or mailto: with addresses, and then the body is JSON with `subject` and `text`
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
    allowed_destinations: str | None = None  # CIDRs separated by spaces, in place of the server's
    auth: str | None = None  # JSON: tokenUrl, clientId, clientSecret, scope, audience
    client_certificate: str | None = None  # JSON: certificate, privateKey
    scheduled_by: str | None = None  # the traceparent of the request that asked for this run


class Sender:
    """Calls permitted addresses, with at most `files` open files. Use it with `async with`.

    Bad options raise ValueError.
    """

    def __init__(
        self,
        guard: AddressGuard,
        ca_file: Path | None = None,
        files: int = 8192,
        *,
        proxy: str | None = None,
        no_proxy: Sequence[str] = (),
        smtp_url: str | None = None,
        mail_from: str | None = None,
    ) -> None:
        self._pool = Pool(guard, ca_file, files, read_proxy(proxy, no_proxy))
        self._tokens = Tokens(self._pool)
        self._mailer = Mailer(read_mail_server(smtp_url, mail_from), ca_file)
        self._template = lru_cache(_CACHED_ENDPOINTS)(RequestTemplate)
        self.most_calls = self._pool.most_calls  # that it has files for at once

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._tokens.close()
        self._pool.close()

    async def send(self, call: Call, now: float, may_write: MayWrite = lambda: True) -> Reply | None:
        """Makes the call at most once, but for one repeat when its token is refused.

        `now` is Unix seconds. `may_write` is asked just before each request is written. If it says no, there
        is no reply. Raises only ShortageError and CancelledError.
        """
        if not tracing.is_on():
            return await self._attempt(call, now, may_write, None)
        with tracing.attempt_span(call.webhook_id, call.attempt, call.scheduled_by) as span:
            span.note_request(call.method, call.url)
            reply = await self._attempt(call, now, may_write, span.headers)
            if reply:
                span.note_reply(reply.outcome, reply.status, reply.error)
            return reply

    def _attempt(
        self, call: Call, now: float, may_write: MayWrite, added: dict[str, str] | None
    ) -> Awaitable[Reply | None]:
        if call.url.startswith("mailto:"):
            return self._mailer.send(
                call.url, call.body, call.webhook_id, now, call.timeout_seconds, may_write
            )
        if call.auth is None:
            return self._request(call, now, may_write, added, monotonic())
        client = OAuthClient(call.auth, call.allowed_destinations, call.client_certificate)
        return self._request_with_token(call, client, now, may_write, added or {})

    async def _request_with_token(
        self, call: Call, client: OAuthClient, now: float, may_write: MayWrite, added: dict[str, str]
    ) -> Reply | None:
        started, token = monotonic(), None
        for _ in range(2):
            try:
                seconds_left = started + call.timeout_seconds - monotonic()
                token = await self._tokens.get(client, seconds_left, refused=token)
            except Exception as error:
                return self._not_connected(error, started)
            secrets = replace(call.secrets, auth=call.auth, tokens=(*call.secrets.tokens, token.text))
            call, added = replace(call, secrets=secrets), added | {"authorization": f"Bearer {token.text}"}
            reply = await self._request(call, now + monotonic() - started, may_write, added, started)
            if reply is None or reply.status != _UNAUTHORIZED:
                return reply
        return reply and replace(reply, detail=_NEW_TOKEN_REFUSED)

    async def _request(
        self, call: Call, now: float, may_write: MayWrite, added: dict[str, str] | None, started: float
    ) -> Reply | None:
        """`added` are headers, named in lower case, that replace the endpoint's own of those names."""
        pool, exchange, deadline = self._pool, Exchange(), started + call.timeout_seconds
        try:
            headers = call.headers
            own = signed_headers(call.secrets.signing, call.webhook_id, call.attempt, now, call.body)
            if call.report_headers:
                own |= call.report_headers
            if added:
                own |= added
                headers = _without(headers, added)
            template = self._template(
                call.method,
                call.url,
                headers,
                call.content_type,
                call.allowed_destinations,
                call.client_certificate,
            )
            origin = template.origin
            keep = call.has_retry_to_spare and not pool.is_distrusted(origin)
            request = template.fill(own, call.body, keep)
            connection = (keep and pool.take_kept(origin)) or await pool.open(origin, deadline - monotonic())
        except Exception as error:
            return self._not_connected(error, started)
        try:
            if not may_write():
                return None
            connection.exchange = exchange
            await exchange.run(connection.transport, request, deadline - monotonic())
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


def _without(headers: tuple[tuple[str, str], ...], names: dict[str, str]) -> tuple[tuple[str, str], ...]:
    return tuple(header for header in headers if header[0].lower() not in names)


def _ms_since(started: float) -> int:
    return round((monotonic() - started) * 1000)
