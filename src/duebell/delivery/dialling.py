"""Opens a connection to the first of a host's addresses that answers."""

import asyncio
import errno
import ssl
from collections.abc import Awaitable, Callable
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import cast

from duebell.delivery.connection import Connection, Origin
from duebell.delivery.shortage import ShortageError, raise_if_shortage

# How long an address has to itself before the next is tried beside it (RFC 8305).
HEAD_START_SECONDS = 0.25


def tls_context(ca_file: Path | None) -> ssl.SSLContext:
    """For all calls that show no client certificate."""
    return new_tls_context(ca_file, "http/1.1")


def new_tls_context(ca_file: Path | None, protocol: str | None) -> ssl.SSLContext:
    context = ssl.create_default_context()
    if protocol:
        context.set_alpn_protocols([protocol])
    # As curl does, on every Python: trust a listed intermediate, and an authority that lacks an extension.
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if ca_file is not None:
        try:
            context.load_verify_locations(ca_file)
        except ssl.SSLError:
            raise ValueError(f"The CA file {ca_file} holds no readable certificate in PEM form.") from None
        except OSError as error:
            raise ValueError(f"The CA file {ca_file} cannot be read: {error.strerror}.") from None
    return context


async def connect(origin: Origin, address: str, port: int) -> Connection:
    loop = asyncio.get_running_loop()
    try:
        transport, connection = await loop.create_connection(partial(Connection, origin), address, port)
    except OSError as error:
        if error.errno == errno.EADDRNOTAVAIL and ":" not in address:  # on IPv6, it may just lack an address
            raise ShortageError("it has run out of local ports; widen ip_local_port_range") from None
        raise_if_shortage(error)
        raise
    connection.transport = transport
    return connection


async def start_tls(connection: Connection, context: ssl.SSLContext) -> None:
    transport = await asyncio.get_running_loop().start_tls(
        connection.transport, connection, context, server_hostname=connection.origin.host.rstrip(".")
    )
    connection.transport = cast(asyncio.Transport, transport)


async def first_to_connect(
    addresses: list[str], dial: Callable[[str], Awaitable[Connection]], close: Callable[[Connection], None]
) -> Connection:
    """Raises the first address's error if none connects, and a shortage at once."""
    if len(addresses) == 1:
        return await dial(addresses[0])
    untried = _alternating_families(addresses)
    tries: list[asyncio.Future[Connection]] = []
    winner = None

    def close_if_spare(attempt: asyncio.Future[Connection]) -> None:
        if not attempt.cancelled() and not attempt.exception() and attempt is not winner:
            close(attempt.result())

    try:
        pending: set[asyncio.Future[Connection]] = set()
        while untried or pending:
            if untried:
                tries.append(asyncio.ensure_future(dial(untried.pop(0))))
                pending.add(tries[-1])
            done, pending = await asyncio.wait(
                pending, timeout=HEAD_START_SECONDS if untried else None, return_when=asyncio.FIRST_COMPLETED
            )
            if winner := next((each for each in done if not each.exception()), None):
                return winner.result()
            for each in done:
                if isinstance(error := each.exception(), ShortageError):
                    raise error
        return tries[0].result()
    finally:
        for each in tries:
            each.cancel()
            each.add_done_callback(close_if_spare)


def _alternating_families(addresses: list[str]) -> list[str]:
    """So a broken IPv6 route costs one head start, however many IPv6 addresses there are."""
    first = [each for each in addresses if (":" in each) == (":" in addresses[0])]
    other = [each for each in addresses if each not in first]
    return [each for pair in zip_longest(first, other) for each in pair if each]
