"""Makes one signed HTTP call and says what came of it."""

import asyncio
import math
import re
import ssl
import string
from contextvars import ContextVar
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from time import monotonic
from typing import Self
from urllib.parse import quote

import aiohttp
import msgspec
from aiohttp.connector import Connection
from aiohttp.tracing import Trace
from multidict import CIMultiDict
from yarl import URL

from duebell.delivery.failures import explain_unanswered, explain_unsent
from duebell.delivery.guard import AddressGuard
from duebell.delivery.resolver import Resolver
from duebell.delivery.responses import BODY_FAULTS, READ_LIMIT_BYTES, read_body, retry_after_ms
from duebell.delivery.signing import sign
from duebell.rules.attempts import Reply

# Well under the 2 to 5 s after which common servers close an idle connection: a request that
# crosses with that close is an ambiguous attempt.
_KEEP_ALIVE_SECONDS = 1.5
_MAX_HEADER_BYTES = 16 * 1024
_CACHED_ENDPOINTS = 32_768
_ORIGIN_AND_TARGET = re.compile(r"([^/]*//[^/?#]*)([^#]*)")
_DEFAULT_HEADERS = {
    "User-Agent": f"Duebell/{version('duebell')}",
    "Content-Type": "application/json",
    "Accept-Encoding": "identity",
}

# The transport that carried this task's current request; None until the request goes out.
_sent_on: ContextVar[asyncio.Transport | None] = ContextVar("sent_on")


class Call(msgspec.Struct):
    url: str
    method: str
    headers: tuple[tuple[str, str], ...]
    secrets: tuple[str, ...]
    webhook_id: str
    attempt: int
    body: bytes
    timeout_seconds: float


class Sender:
    """A pool of connections to permitted addresses. Use it with `async with`."""

    def __init__(self, guard: AddressGuard, ca_file: Path | None = None) -> None:
        self._guard = guard
        self._tls = _tls_context(ca_file)

    async def __aenter__(self) -> Self:
        self._resolver = Resolver(self._guard)
        self._session = aiohttp.ClientSession(
            connector=_SingleTryConnector(
                limit=0,
                keepalive_timeout=_KEEP_ALIVE_SECONDS,
                ssl=self._tls,
                resolver=self._resolver,
                dns_cache_max_size=_CACHED_ENDPOINTS,
                socket_factory=self._guard.open_socket,
            ),
            request_class=_WatchedRequest,
            headers=_DEFAULT_HEADERS,
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            read_bufsize=READ_LIMIT_BYTES,
            max_field_size=_MAX_HEADER_BYTES,
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._session.close()
        await self._resolver.close()

    async def send(self, call: Call, now: float) -> Reply:
        """Makes the call at most once. `now` is Unix seconds. Raises nothing but CancelledError."""
        started = monotonic()
        _sent_on.set(None)
        try:
            response = await self._session.request(
                call.method,
                _exact_url(call.url),
                data=call.body or None,
                headers=_signed_headers(call, now),
                timeout=_timeout(call.timeout_seconds),
                allow_redirects=False,
            )
        except Exception as error:
            return _without_status(error, _ms_since(started))
        try:
            body, fault = await read_body(response)
        finally:
            response.release()
        status = response.status
        if 200 <= status < 300:
            detail = BODY_FAULTS[fault] if fault else None
            return Reply("succeeded", status, fault, detail, body, None, _ms_since(started))
        advice = "redirects are not followed, so use the final URL" if 300 <= status < 400 else "see its logs"
        detail = f"The receiver answered {status}, not a 2xx; {advice}."
        wait_ms = retry_after_ms(response.headers.get("Retry-After", ""), now)
        return Reply("failed", status, "http_status", detail, body, wait_ms, _ms_since(started))


class _WatchedRequest(aiohttp.ClientRequest):
    """Notes the moment from which the receiver may have the request."""

    async def send(self, conn: Connection) -> aiohttp.ClientResponse:
        response = await super().send(conn)
        _sent_on.set(conn.transport)
        return response


class _SingleTryConnector(aiohttp.TCPConnector):
    """Denies aiohttp the second connection on which it would resend a GET, PUT or DELETE."""

    async def connect(
        self, req: aiohttp.ClientRequest, traces: list[Trace], timeout: aiohttp.ClientTimeout
    ) -> Connection:
        if _sent_on.get() is not None:
            raise aiohttp.ServerDisconnectedError
        return await super().connect(req, traces, timeout)


def _without_status(error: Exception, duration_ms: int) -> Reply:
    if _sent_on.get() is None:
        code, detail = explain_unsent(error)
        return Reply("failed", error=code, detail=detail, duration_ms=duration_ms)
    code, detail = explain_unanswered(error)
    return Reply("ambiguous", error=code, detail=detail, duration_ms=duration_ms)


def _signed_headers(call: Call, now: float) -> CIMultiDict[str]:
    timestamp = str(int(now))
    headers = CIMultiDict(call.headers)
    headers["webhook-id"] = call.webhook_id
    headers["webhook-timestamp"] = timestamp
    headers["webhook-signature"] = sign(call.secrets, call.webhook_id, timestamp, call.body)
    headers["duebell-attempt"] = str(call.attempt)
    return headers


@lru_cache(maxsize=_CACHED_ENDPOINTS)
def _exact_url(url: str) -> URL:
    """Keeps yarl from requoting the path and query. Only what a request line cannot hold is escaped."""
    _, origin, target, _ = _ORIGIN_AND_TARGET.split(url, maxsplit=1)
    return URL(origin).with_path(quote(target, safe=string.punctuation), encoded=True)


@lru_cache(maxsize=1024)
def _timeout(seconds: float) -> aiohttp.ClientTimeout:
    return aiohttp.ClientTimeout(total=seconds, ceil_threshold=math.inf)


def _tls_context(ca_file: Path | None) -> ssl.SSLContext:
    context = ssl.create_default_context()
    context.set_alpn_protocols(["http/1.1"])
    if ca_file is not None:
        try:
            context.load_verify_locations(ca_file)
        except ssl.SSLError:
            raise ValueError(f"The CA file {ca_file} holds no readable certificate in PEM form.") from None
        except OSError as error:
            raise ValueError(f"The CA file {ca_file} cannot be read: {error.strerror}.") from None
    return context


def _ms_since(started: float) -> int:
    return round((monotonic() - started) * 1000)
