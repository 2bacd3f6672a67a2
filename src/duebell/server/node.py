"""The order in which a node starts and stops."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, AsyncExitStack, asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass

import uvicorn
from starlette.applications import Starlette

from duebell.api.health import Health
from duebell.api.metrics import Metrics
from duebell.delivery.guard import AddressGuard
from duebell.delivery.sender import Sender
from duebell.server.app import build_app
from duebell.server.connections import ImpatientProtocol
from duebell.server.opening import listen, open_database
from duebell.server.options import Options, StartupError
from duebell.store.database import Database
from duebell.timing.errors import TzdataError
from duebell.timing.instants import DAY
from duebell.timing.zones import Tzdata
from duebell.worker.worker import Worker

# Longer than the idle limit of common load balancers, so that they are the ones to close.
KEEP_ALIVE_SECONDS = 75
LAST_ANSWERS_SECONDS = 3
# A small recompute ends before the first request; a large one goes on beside them.
RECOMPUTE_HEAD_START_SECONDS = 1


@dataclass(frozen=True)
class Node:
    url: str
    database: Database
    worker: Worker | None
    hurry: asyncio.Event  # set it to cut the grace period short


class _HttpServer(uvicorn.Server):
    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        return nullcontext()  # the node must keep answering while its calls finish


@asynccontextmanager
async def running(options: Options) -> AsyncIterator[Node]:
    """Whatever else can stop start-up is tried before the database is touched."""
    async with AsyncExitStack() as stack:
        try:
            tzdata = Tzdata.load(options.tzdata)
            sender = Sender(AddressGuard(options.allowed_destinations), options.ca_file)
        except (TzdataError, ValueError) as error:
            raise StartupError(str(error)) from None
        listener = stack.enter_context(listen(options.host, options.port))
        database = Database(open_database(options, tzdata.version), tzdata)
        stack.callback(database.close)
        stack.callback(database.backend.stop_waiting)
        await stack.enter_async_context(sender)

        metrics, worker = Metrics(database), None
        if options.role != "api":
            retention_ms = round(options.retention_days * DAY)
            worker = Worker(database, sender, options.max_open_calls, retention_ms, metrics.lateness.observe)
            worker.start()
            await _let_recompute_begin(worker)
        health = Health(database, worker)
        http = _http_server(build_app(options, database, health, metrics))
        serving = asyncio.create_task(http.serve([listener]))

        node = Node(_url(options.host, listener.getsockname()[1]), database, worker, asyncio.Event())
        try:
            yield node
        finally:
            health.is_stopping = True
            if worker:
                await worker.stop(options.shutdown_grace_seconds, node.hurry)
            http.should_exit = True
            await serving


async def _let_recompute_begin(worker: Worker) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(RECOMPUTE_HEAD_START_SECONDS):
            while not worker.recompute.is_done:
                await asyncio.sleep(0.005)


def _http_server(app: Starlette) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        http=ImpatientProtocol,
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=LAST_ANSWERS_SECONDS,
    )
    return _HttpServer(config)


def _url(host: str, port: int) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
