"""The node's connections to receivers: how many there may be, and which are kept for another call."""

import asyncio
from collections import OrderedDict
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from time import monotonic

from duebell.delivery import dialling
from duebell.delivery.client_certificates import ClientCertificates
from duebell.delivery.connection import Connection, Origin
from duebell.delivery.exchange import Exchange
from duebell.delivery.guard import AddressGuard
from duebell.delivery.proxy import Proxy, unreachable_proxy
from duebell.delivery.resolver import Resolver
from duebell.delivery.shortage import ShortageError, raise_if_shortage

# Under the 2 to 5 s after which common servers close an idle connection: a request that
# crosses with that close is an ambiguous attempt.
IDLE_SECONDS = 1.5
# How long an origin gets only new connections, once it has mishandled a kept one.
DISTRUST_SECONDS = 600
MOST_LOOK_UPS = 256
FILES_PER_LOOK_UP = 2
_REMEMBERED_ORIGINS = 32_768
_REQUEST_TIMEOUT = 408


@dataclass(slots=True)
class _Reuse:
    """One origin's kept connections, and how it has treated them."""

    kept: dict[Connection, None] = field(default_factory=dict)  # newest last
    has_worked: bool = False
    # Until reuse has worked, one call at a time tries it, so an origin that cannot take it costs one attempt.
    is_on_trial: bool = False
    distrusted_until: float = 0


class Pool:
    """Uses at most `files` open files, counting idle connections and name look-ups."""

    def __init__(self, guard: AddressGuard, ca_file: Path | None, files: int, proxy: Proxy | None) -> None:
        look_ups = max(1, min(MOST_LOOK_UPS, files // 8 // FILES_PER_LOOK_UP))
        self._free_files = files - look_ups * FILES_PER_LOOK_UP
        # The rest is for calls that dial a second address beside a slow first one.
        self.most_calls = self._free_files - self._free_files // 16
        self._guard = guard
        self._tls = dialling.tls_context(ca_file)
        self._certificates = ClientCertificates(ca_file)
        self._proxy = proxy
        self._resolver = Resolver(look_ups)
        self._reuse: OrderedDict[Origin, _Reuse] = OrderedDict()  # least recently dialled first
        self._idle: OrderedDict[Connection, float] = OrderedDict()  # with when to close each; oldest first
        self._sweep: asyncio.TimerHandle | None = None

    def is_distrusted(self, origin: Origin) -> bool:
        reuse = self._reuse.get(origin)
        return reuse is not None and reuse.distrusted_until > monotonic()

    def take_kept(self, origin: Origin) -> Connection | None:
        reuse = self._reuse.get(origin)
        if reuse is None or not reuse.kept or reuse.is_on_trial:
            return None
        connection = next(reversed(reuse.kept))
        if self._idle[connection] < monotonic():  # the sweep is late
            return None
        del reuse.kept[connection], self._idle[connection]
        connection.on_spoiled = None
        connection.is_reused = True
        reuse.is_on_trial = not reuse.has_worked
        return connection

    async def open(self, origin: Origin, timeout_seconds: float) -> Connection:
        """A new connection. The timeout covers DNS, TCP, the proxy and TLS."""
        try:
            async with asyncio.timeout(timeout_seconds):
                return await self._open(origin)
        except TimeoutError:
            if self._resolver.is_queued(origin.host):
                raise ShortageError("all of its name look-ups are taken by slow names; check DNS") from None
            raise

    def release(self, connection: Connection, exchange: Exchange, may_keep: bool) -> None:
        """Every connection that was taken or opened comes back here, however its call ended."""
        reuse = self._reuse.get(connection.origin)
        if connection.is_reused and reuse:
            reuse.is_on_trial = False
            if exchange.status == _REQUEST_TIMEOUT or (exchange.status is None and exchange.fault):
                self._distrust(reuse)
            elif exchange.status:
                reuse.has_worked = True
        if connection.is_spoiled or not exchange.is_whole or connection.transport.get_write_buffer_size():
            self._close(connection)
            return
        # One that will not be used again also waits here, for the receiver to close it. The side that closes
        # first cannot use that port again for a minute, and a rush would take all of this node's.
        now = monotonic()
        self._idle[connection] = now + IDLE_SECONDS
        connection.on_spoiled = self._note_spoiled
        if may_keep and exchange.keeps_alive and reuse and reuse.distrusted_until < now:
            reuse.kept[connection] = None
        if self._sweep is None:
            self._close_expired()

    def close_idle(self) -> None:
        while self._idle:
            self._close(next(iter(self._idle)))

    def close(self) -> None:
        self.close_idle()
        self._resolver.close()
        if self._sweep:
            self._sweep.cancel()

    async def _open(self, origin: Origin) -> Connection:
        guard, tls = self._guard.for_project(origin.allowed_destinations), self._tls
        addresses = guard.permitted(await self._resolver.addresses(origin.host))
        if origin.is_tls and origin.client_certificate is not None:
            tls = await self._certificates.tls_context(origin.client_certificate)
        if self._proxy:
            dial = partial(self._tunnel, self._proxy, origin)
        else:
            dial = partial(self._dial, origin, origin.port)
        connection = await dialling.first_to_connect(addresses, dial, self._close)
        try:
            connection.require_unspoiled()
            connection.turn_on_keepalive()
            if origin.is_tls:
                await dialling.start_tls(connection, tls)
                connection.require_unspoiled()
        except BaseException:
            self._close(connection)
            raise
        self._remember(origin)
        return connection

    async def _tunnel(self, proxy: Proxy, origin: Origin, address: str) -> Connection:
        if proxy.is_bypassed(origin.host, address):
            return await self._dial(origin, origin.port, address)
        try:
            addresses = await self._resolver.addresses(proxy.host)  # the operator's choice, so not guarded
            dial = partial(self._dial, origin, proxy.port)
            connection = await dialling.first_to_connect(addresses, dial, self._close)
        except OSError as error:
            raise_if_shortage(error)
            raise unreachable_proxy(error) from None
        try:
            await proxy.open_tunnel(connection, address)
        except BaseException:
            self._close(connection)
            raise
        return connection

    async def _dial(self, origin: Origin, port: int, address: str) -> Connection:
        is_full = not self._free_files
        if is_full:
            if not self._idle:
                raise ShortageError("its files are all in use; raise its limit (ulimit -n, LimitNOFILE)")
            self._close(next(iter(self._idle)))
        self._free_files -= 1
        try:
            if is_full:
                await asyncio.sleep(0)  # a transport closes its file in the loop's next pass
            return await dialling.connect(origin, address, port)
        except BaseException:
            self._free_files += 1
            raise

    def _remember(self, origin: Origin) -> None:
        if origin not in self._reuse:
            self._reuse[origin] = _Reuse()
        self._reuse.move_to_end(origin)
        if len(self._reuse) > _REMEMBERED_ORIGINS:
            self._reuse.popitem(last=False)

    def _close(self, connection: Connection) -> None:
        connection.on_spoiled = None
        connection.transport.abort()  # close() would go on sending, and wait for the receiver
        self._free_files += 1
        self._idle.pop(connection, None)
        if reuse := self._reuse.get(connection.origin):
            reuse.kept.pop(connection, None)

    def _note_spoiled(self, connection: Connection) -> None:
        """The receiver closed an idle connection, or sent something on it."""
        reuse = self._reuse.get(connection.origin)
        if reuse and connection in reuse.kept:
            self._distrust(reuse)
        self._close(connection)

    def _distrust(self, reuse: _Reuse) -> None:
        reuse.distrusted_until = monotonic() + DISTRUST_SECONDS
        reuse.has_worked = False
        reuse.kept.clear()  # they stay idle, and are closed as any other

    def _close_expired(self) -> None:
        self._sweep = None
        while self._idle:
            connection, close_at = next(iter(self._idle.items()))
            if (wait := close_at - monotonic()) > 0:
                self._sweep = asyncio.get_running_loop().call_later(wait + 0.01, self._close_expired)
                return
            self._close(connection)
