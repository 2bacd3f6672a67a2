"""/healthz says whether to restart this node, and /readyz whether to send it requests."""

import asyncio

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from duebell.api.problems import refused
from duebell.rules.refusals import Refusal
from duebell.store.database import Database
from duebell.store.errors import StoreError, Unavailable
from duebell.store.queries.installation import read_moment
from duebell.worker.worker import Worker

DATABASE_TIMEOUT_SECONDS = 3


class Health:
    def __init__(self, database: Database, worker: Worker | None) -> None:
        self.is_stopping = False
        self._database = database
        self._worker = worker

    def routes(self) -> list[Route]:
        return [Route("/healthz", self._healthz), Route("/readyz", self._readyz)]

    async def _healthz(self, request: Request) -> Response:
        why = self._why_unhealthy()
        return _failure(why) if why else JSONResponse({"status": "ok"})

    async def _readyz(self, request: Request) -> Response:
        if self.is_stopping:
            return _failure("This node is shutting down.")
        await self._check_database()
        obstacles, unhealthy = self._database.obstacles, self._why_unhealthy()
        if unhealthy or not obstacles.is_ready:
            return _failure(f"{obstacles.reasons} {unhealthy}".strip())
        return JSONResponse({"status": "ok"} | ({"detail": obstacles.reasons} if obstacles.reasons else {}))

    def _why_unhealthy(self) -> str:
        stalled = self._worker.stalled_loops() if self._worker and not self.is_stopping else []
        return f"These loops have died or stalled: {', '.join(stalled)}. Restart the node." if stalled else ""

    async def _check_database(self) -> None:
        """A node with no worker has no loop that would notice."""
        why, cause = None, ""
        try:
            async with asyncio.timeout(DATABASE_TIMEOUT_SECONDS):
                self._database.check_installation(await self._database.read_promptly(read_moment))
        except TimeoutError:
            why = "The database does not answer."
        except Unavailable as error:
            why, cause = f"The database {error.condition}.", str(error)
        except StoreError as error:
            why, cause = "The database refuses this node's queries. The log has the cause.", str(error)
        self._database.obstacles.note("database", why, for_log=cause)


def _failure(why: str) -> Response:
    return refused(Refusal("unavailable", why))
