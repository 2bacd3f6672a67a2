"""Run a node as this process, until a signal stops it."""

import asyncio
import gc
import logging
import resource
import signal
import sys
from contextlib import suppress

import uvloop

from duebell.server.logs import configure_logs
from duebell.server.node import running
from duebell.server.options import Options
from duebell.server.welcome import welcome

OPEN_FILES = 65_536

log = logging.getLogger("duebell.server")


def serve(options: Options) -> None:
    """Raises StartupError."""
    configure_logs(options.log_format)
    _raise_open_file_limit()
    # The database threads give up the GIL at every statement, and by default wait 5 ms to get it back.
    sys.setswitchinterval(0.0005)
    uvloop.run(_serve(options))


async def _serve(options: Options) -> None:
    signals: asyncio.Queue[None] = asyncio.Queue()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, signals.put_nowait, None)
    async with running(options) as node:
        # What start-up made lives for ever, and a rush makes many short-lived objects without cycles.
        gc.freeze()
        gc.set_threshold(50_000)
        await welcome(node, options)
        await signals.get()
        log.info("Stopping; open calls have %g s to finish, or signal again", options.shutdown_grace_seconds)
        second_signal = asyncio.create_task(signals.get())
        second_signal.add_done_callback(lambda _: node.hurry.set())
    log.info("Stopped")


def _raise_open_file_limit() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
