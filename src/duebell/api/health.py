"""/healthz says whether to restart this node, and /readyz whether to send it requests."""

import asyncio

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from duebell.api.problems import refused
from duebell.rules.refusals import Refusal
from duebell.store.database import Database
from duebell.store.errors import OtherSchema, Unavailable
from duebell.store.queries.installation import read_moment
from duebell.worker.worker import Worker

DATABASE_PATIENCE_SECONDS = 3


class Health:
    def __init__(self, database: Database, worker: Worker | None) -> None:
        self.is_stopping = False
        self._database = database
        self._worker = worker

    def routes(self) -> list[Route]:
        return [Route("/healthz", self._healthz), Route("/readyz", self._readyz)]

    async def _healthz(self, request: Request) -> Response:
        return _verdict(self._why_unhealthy())

    async def _readyz(self, request: Request) -> Response:
        return _verdict(self._why_unhealthy() or await self._why_unready())

    def _why_unhealthy(self) -> str | None:
        stalled = self._worker.stalled_loops() if self._worker and not self.is_stopping else []
        return (
            f"These loops have died or stalled: {', '.join(stalled)}. Restart the node." if stalled else None
        )

    async def _why_unready(self) -> str | None:
        if self.is_stopping:
            return "This node is shutting down."
        try:
            async with asyncio.timeout(DATABASE_PATIENCE_SECONDS):
                moment = await self._database.read_promptly(read_moment)
        except OtherSchema as error:
            return f"This node cannot use the database. {error}"
        except (Unavailable, TimeoutError):
            return "The database is not available. The node will resume by itself when it is."
        if self._worker and self._worker.is_waiting_for_database():
            return "The database answers, but this node's work on it fails. Check for a full disk."
        own = self._database.tzdata.version
        if moment.tzdata_version != own:
            return f"The database is on tzdata {moment.tzdata_version}, not {own}. Restart with that release."
        return None


def _verdict(trouble: str | None) -> Response:
    return refused(Refusal("unavailable", trouble)) if trouble else JSONResponse({"status": "ok"})
