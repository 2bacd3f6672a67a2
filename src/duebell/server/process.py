"""Run a node as this process, until a signal stops it."""

import asyncio
import gc
import logging
import os
import signal
import sys

import uvloop

from duebell.server import open_files
from duebell.server.logs import configure_logs
from duebell.server.node import running
from duebell.server.options import Options, StartupError
from duebell.server.welcome import welcome

STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)

log = logging.getLogger("duebell.server")


def serve(options: Options) -> int:
    """Gives the exit code."""
    configure_logs(options.log_format)
    open_files.raise_limit(options)
    # The database threads give up the GIL at every statement, and by default wait 5 ms to get it back.
    sys.setswitchinterval(0.0002)
    for number in STOP_SIGNALS:
        signal.signal(number, _abandon_start)
    try:
        uvloop.run(_serve(options))
    except StartupError as error:
        log.error("%s", error)
        return 1
    return 0


async def _serve(options: Options) -> None:
    signals: asyncio.Queue[None] = asyncio.Queue()

    def stop_gracefully_from_now() -> None:
        for number in STOP_SIGNALS:
            asyncio.get_running_loop().add_signal_handler(number, signals.put_nowait, None)

    async with running(options, stop_gracefully_from_now) as node:
        gc.freeze()  # what start-up made lives for ever
        await welcome(node, options)
        await signals.get()
        grace = options.shutdown_grace_seconds
        limit = "their own time limits" if grace is None else f"{grace:g} s"
        log.info("Stopping; open calls have %s to finish, or signal again", limit)
        second_signal = asyncio.create_task(signals.get())
        second_signal.add_done_callback(lambda _: node.hurry.set())
    log.info("Stopped")


def _abandon_start(*_: object) -> None:
    """Start-up can wait long for a migration. Nothing is claimed yet, and the database rolls back."""
    os._exit(0)
