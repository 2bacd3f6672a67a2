"""Name look-ups for outbound calls."""

import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor

from aiohttp.abc import AbstractResolver, ResolveResult

from duebell.delivery.guard import AddressGuard

_MAX_LOOKUPS = 256


class Resolver(AbstractResolver):
    """The system's resolver on threads of its own: a few slow names would fill the event loop's pool.

    aiohttp shares one look-up among the calls to a host and port, so a slow host holds one thread.
    """

    def __init__(self, guard: AddressGuard) -> None:
        self._guard = guard
        self._threads = ThreadPoolExecutor(_MAX_LOOKUPS, thread_name_prefix="duebell-dns")

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_UNSPEC
    ) -> list[ResolveResult]:
        try:
            found = await asyncio.get_running_loop().run_in_executor(
                self._threads, socket.getaddrinfo, host, port, family, socket.SOCK_STREAM
            )
        except UnicodeError:
            raise socket.gaierror(socket.EAI_NONAME, "a label is empty or too long") from None
        results = [
            ResolveResult(hostname=host, host=str(address[0]), port=port, family=kind, proto=proto, flags=0)
            for kind, _, proto, _, address in found
        ]
        # aiohttp merges the errors of several addresses into one that hides the cause. So offer the
        # permitted addresses alone or, failing that, a single one for the guard to refuse.
        return [result for result in results if self._guard.permits(result["host"])] or results[:1]

    async def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
