"""Name look-ups for outbound calls."""

import asyncio
import socket
from collections import OrderedDict
from concurrent.futures import Future, ThreadPoolExecutor
from encodings import idna
from functools import partial
from ipaddress import ip_address
from time import monotonic

from duebell.delivery.shortage import ShortageError, raise_if_shortage, require_files

KEEP_SECONDS = 10


class Resolver:
    """The system's resolver on threads of its own: a few slow names would fill the event loop's pool.

    Calls to one host share a look-up, so a slow host holds one thread.
    """

    def __init__(self, most_at_once: int) -> None:
        self._threads = ThreadPoolExecutor(most_at_once, thread_name_prefix="duebell-dns")
        self._look_ups: dict[str, tuple[Future[list[str]], asyncio.Future[list[str]]]] = {}
        self._answers: OrderedDict[str, tuple[float, list[str]]] = OrderedDict()  # oldest first

    async def addresses(self, host: str) -> list[str]:
        """In the order in which to try them."""
        while self._answers and next(iter(self._answers.values()))[0] < monotonic():
            self._answers.popitem(last=False)
        if host in self._answers:
            return self._answers[host][1]
        if _is_address(host):
            self._answers[host] = (monotonic() + KEEP_SECONDS, [host])
            return [host]
        if host not in self._look_ups:
            self._begin(host)
        return await asyncio.shield(self._look_ups[host][1])

    def is_queued(self, host: str) -> bool:
        """Whether the host's look-up still waits for a thread."""
        if host not in self._look_ups:
            return False
        work, _ = self._look_ups[host]
        return not (work.running() or work.done())

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _begin(self, host: str) -> None:
        try:
            work = self._threads.submit(_look_up, host)
        except RuntimeError:
            raise ShortageError("it cannot start a thread; raise its limit on processes") from None
        answer = asyncio.wrap_future(work)
        answer.add_done_callback(partial(self._keep, host))
        self._look_ups[host] = work, answer

    def _keep(self, host: str, answer: asyncio.Future[list[str]]) -> None:
        del self._look_ups[host]
        if not answer.cancelled() and not answer.exception():
            self._answers[host] = (monotonic() + KEEP_SECONDS, answer.result())


def _is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


def _look_up(host: str) -> list[str]:
    try:
        # The codec is imported by name, since Python would otherwise need a file to load it.
        name = idna.Codec().encode(host)[0].decode()
    except UnicodeError:
        raise socket.gaierror(socket.EAI_NONAME, "a label is empty or too long") from None
    require_files()
    try:
        found = socket.getaddrinfo(name, None, socket.AF_UNSPEC, socket.SOCK_STREAM)
    except OSError as error:
        raise_if_shortage(error)
        raise
    return list(dict.fromkeys(str(address[0]) for *_, address in found))
