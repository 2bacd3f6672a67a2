"""Accepts as many API connections as the node has files for, and makes room when more are waiting."""

import asyncio
import logging
import math
import os
import socket
from collections.abc import Callable
from contextlib import suppress
from time import monotonic

from duebell.server.connections import TimeLimitedProtocol

# A real client sends its request as soon as it has connected.
SILENT_SECONDS = 0.1
IDLE_SECONDS = 1.0
RETRY_SECONDS = 0.02
ACCEPTS_PER_PASS = 64
LOG_EVERY_SECONDS = 60.0

log = logging.getLogger("duebell.server")


class Acceptor:
    """Those that there is no room for wait in the kernel's queue. The event loop would reset them."""

    def __init__(self, listener: socket.socket, most: int, new_protocol: Callable[[], TimeLimitedProtocol]):
        self._listener = listener
        self._most = most
        self._new_protocol = new_protocol
        self._loop = asyncio.get_running_loop()
        self._open: set[TimeLimitedProtocol] = set()
        self._adopting: set[asyncio.Task[None]] = set()
        self._next_step: asyncio.Handle | None = None
        self._logged_at = -math.inf
        # Given up when the process runs out of files, so that a health check can still get in and be told.
        self._spare_file: int | None = None

    def start(self) -> None:
        self._listener.setblocking(False)
        self._take_spare_file()
        self._listen()

    async def stop(self) -> None:
        if self._next_step:
            self._next_step.cancel()
        self._loop.remove_reader(self._listener.fileno())
        self._listener.close()
        await asyncio.gather(*self._adopting)
        self._most = 0
        self._free_spare_file()

    def _listen(self) -> None:
        self._loop.add_reader(self._listener.fileno(), self._accept)

    def _accept(self) -> None:
        if len(self._open) >= self._most:
            self._pause(f"all {self._most} that it has files for are open")
            return
        for _ in range(min(ACCEPTS_PER_PASS, self._most - len(self._open))):
            try:
                client, _ = self._listener.accept()
            except (BlockingIOError, ConnectionAbortedError):
                return
            except OSError as error:
                if not self._free_spare_file():
                    self._pause(str(error.strerror))
                    return
                continue
            protocol = self._new_protocol()
            protocol.on_lost = self._forget
            self._open.add(protocol)
            task = self._loop.create_task(self._adopt(client, protocol))
            self._adopting.add(task)
            task.add_done_callback(self._adopting.discard)

    async def _adopt(self, client: socket.socket, protocol: TimeLimitedProtocol) -> None:
        try:
            await self._loop.connect_accepted_socket(lambda: protocol, client)
        except OSError:
            self._forget(protocol)

    def _forget(self, protocol: TimeLimitedProtocol) -> None:
        self._open.discard(protocol)
        if self._spare_file is None:
            self._loop.call_soon(self._take_spare_file)  # once the connection's file is closed

    def _pause(self, cause: str) -> None:
        now = monotonic()
        if now - self._logged_at >= LOG_EVERY_SECONDS:
            self._logged_at = now
            log.warning("New API connections must wait (%s), so silent and idle ones are being closed", cause)
        self._loop.remove_reader(self._listener.fileno())
        # In the next pass, so that a request which has already arrived is read first.
        self._next_step = self._loop.call_soon(self._make_room, now)

    def _make_room(self, now: float) -> None:
        count = max(1, len(self._open) // 4)
        made = [each for each in self._open if each.transport is not None]
        silent = [each for each in made if each.cycle is None]
        # In a flood of silent connections, real clients keep theirs.
        candidates, seconds = (silent, SILENT_SECONDS) if len(silent) >= count else (made, IDLE_SECONDS)
        overdue = [each for each in candidates if each.waiting_since <= now - seconds]
        for each in sorted(overdue, key=lambda each: each.waiting_since)[:count]:
            each.transport.abort()
        if not overdue and candidates is made:
            for each in [each for each in made if each.waiting_since == math.inf][:count]:
                each.shutdown()  # its answer will say `Connection: close`
        self._next_step = self._loop.call_later(0 if overdue else RETRY_SECONDS, self._listen)

    def _take_spare_file(self) -> None:
        if self._spare_file is None and self._most:
            with suppress(OSError):
                self._spare_file = os.open(os.devnull, os.O_RDONLY)

    def _free_spare_file(self) -> bool:
        if self._spare_file is None:
            return False
        os.close(self._spare_file)
        self._spare_file = None
        return True
