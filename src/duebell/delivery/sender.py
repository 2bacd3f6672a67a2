"""Makes one signed HTTP call and says what came of it."""

import asyncio
import math
import ssl
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from time import monotonic
from typing import Self

import aiohttp
import msgspec
from yarl import URL

from duebell.delivery.exchange import Exchange
from duebell.delivery.guard import AddressGuard
from duebell.delivery.replies import sent_reply, unsent_reply
from duebell.delivery.resolver import Resolver
from duebell.delivery.template import RequestTemplate
from duebell.rules.occurrences.attempts import LEASE_EXPIRED, Reply

# Under the 2 to 5 s after which common servers close an idle connection: a request that
# crosses with that close is an ambiguous attempt.
_KEEP_ALIVE_SECONDS = 1.5
_CACHED_ENDPOINTS = 32_768


class Call(msgspec.Struct):
    url: str
    method: str
    headers: tuple[tuple[str, str], ...]
    secrets: tuple[str, ...]
    webhook_id: str
    attempt: int
    body: bytes  # empty for GET and DELETE
    timeout_seconds: float


class Sender:
    """A pool of connections to permitted addresses. Use it with `async with`."""

    def __init__(self, guard: AddressGuard, ca_file: Path | None = None) -> None:
        self._guard = guard
        self._tls = _tls_context(ca_file)
        self._template = lru_cache(_CACHED_ENDPOINTS)(RequestTemplate)
        self._destination = lru_cache(_CACHED_ENDPOINTS)(_destination)

    async def __aenter__(self) -> Self:
        self._resolver = Resolver(self._guard)
        self._connector = aiohttp.TCPConnector(
            limit=0,
            keepalive_timeout=_KEEP_ALIVE_SECONDS,
            ssl=self._tls,
            resolver=self._resolver,
            dns_cache_max_size=_CACHED_ENDPOINTS,
            socket_factory=self._guard.open_socket,
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._connector.close()
        await self._resolver.close()

    async def send(self, call: Call, now: float, is_leased: Callable[[], bool] = lambda: True) -> Reply:
        """Makes the call at most once. `now` is Unix seconds. Raises nothing but CancelledError.

        `is_leased` is asked just before the request is written: the node may have frozen while connecting.
        """
        started = monotonic()
        try:
            template = self._template(call.method, call.url, call.headers)
            request = template.fill(call.secrets, call.webhook_id, call.attempt, now, call.body)
            destination = self._destination(template.origin)
            connection = await self._connector.connect(destination, [], _connect_within(call.timeout_seconds))
            if not is_leased():
                connection.release()
                return LEASE_EXPIRED
            exchange = Exchange(connection)
        except Exception as error:
            return unsent_reply(error, _ms_since(started))
        await exchange.run(request, started + call.timeout_seconds - monotonic())
        return sent_reply(exchange, now, _ms_since(started))


def _destination(origin: URL) -> aiohttp.ClientRequest:
    """The connector wants a request, but reads only its scheme, host and port."""
    return aiohttp.ClientRequest("GET", origin, loop=asyncio.get_running_loop())


@lru_cache(maxsize=1024)
def _connect_within(seconds: float) -> aiohttp.ClientTimeout:
    """Covers DNS, TCP and TLS. Without the threshold, aiohttp would round up to a whole second."""
    return aiohttp.ClientTimeout(connect=seconds, ceil_threshold=math.inf)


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
