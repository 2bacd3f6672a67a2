"""The order in which a node starts and stops."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial

from duebell import tracing
from duebell.api.health import Health
from duebell.api.metrics import Metrics
from duebell.delivery.guard import AddressGuard
from duebell.delivery.sender import Sender
from duebell.server import open_files
from duebell.server.app import build_app
from duebell.server.http_server import HttpServer
from duebell.server.opening import explained, listen, open_database
from duebell.server.options import Options, StartupError
from duebell.service.installation.encryption import seal_what_is_clear
from duebell.service.long_jobs.waiting_workers import WaitingWorkers
from duebell.store.database import Database
from duebell.timing.errors import TzdataError
from duebell.timing.zones import Tzdata
from duebell.worker.clock_keeper import keep_clock_once, wait_for_witnesses
from duebell.worker.loop import Loop
from duebell.worker.report_deadlines import ReportDeadlines
from duebell.worker.worker import Worker

# A small recompute ends before the first request; a large one goes on beside them.
RECOMPUTE_HEAD_START_SECONDS = 1


@dataclass(frozen=True)
class Node:
    url: str
    database: Database
    worker: Worker | None
    hurry: asyncio.Event  # set it to cut the grace period short


@asynccontextmanager
async def running(options: Options, before_work: Callable[[], None] = lambda: None) -> AsyncIterator[Node]:
    """Whatever else can stop start-up is tried before the database is touched."""
    async with AsyncExitStack() as stack:
        files = open_files.share_out(options)
        try:
            tzdata = Tzdata.load(options.tzdata)
            sender = Sender(
                AddressGuard(options.allowed_destinations),
                options.ca_file,
                files.calls,
                proxy=options.proxy,
                no_proxy=options.no_proxy,
                smtp_url=options.smtp_url,
                mail_from=options.mail_from,
            )
            tracing.start()
        except (TzdataError, ValueError) as error:
            raise StartupError(str(error)) from None
        if tracing.is_on():
            stack.callback(tracing.shut_down)
        listener = stack.enter_context(listen(options.host, options.port))
        url = _url(options.host, listener.getsockname()[1])
        database = Database(open_database(options, tzdata.version), tzdata, options.public_url or url)
        stack.callback(database.close)
        stack.callback(database.backend.stop_waiting)
        await stack.enter_async_context(sender)

        with explained(database.backend):
            await seal_what_is_clear(database)
        await wait_for_witnesses(database)
        before_work()
        clock_loop = Loop("clock", partial(keep_clock_once, database), database.obstacles)
        clock_loop.start()
        stack.callback(clock_loop.stop)
        metrics, worker = Metrics(database), None
        if options.role != "api":
            worker = Worker(database, sender, options.max_open_calls, metrics.observe_lateness)
            worker.start()
            await _let_recompute_begin(worker)
        health = Health(database, worker)
        waiting_workers = WaitingWorkers(database, metrics.observe_lateness)
        http = HttpServer(
            tracing.traced(build_app(options, database, health, metrics, waiting_workers)),
            listener,
            files.clients,
        )
        serving = asyncio.create_task(http.serve())
        if options.role != "worker" or options.public_url is None:  # so reports come to this node
            deadlines = Loop("report", ReportDeadlines(database).run_once, database.obstacles)
            database.on_clock_move.append(deadlines.wake)
            deadlines.start()
            stack.callback(deadlines.stop)

        node = Node(url, database, worker, asyncio.Event())
        try:
            yield node
        finally:
            health.is_stopping = True
            if worker:
                await worker.stop(options.shutdown_grace_seconds, node.hurry)
            await waiting_workers.stop()
            http.should_exit = True
            await serving


async def _let_recompute_begin(worker: Worker) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(RECOMPUTE_HEAD_START_SECONDS):
            while not worker.recompute.is_done:
                await asyncio.sleep(0.005)


def _url(host: str, port: int) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
