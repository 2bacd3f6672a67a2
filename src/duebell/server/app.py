"""Which routes a node serves."""

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute

from duebell.api import problems, reference
from duebell.api.backup import download_backup
from duebell.api.health import Health
from duebell.api.metrics import Metrics
from duebell.api.operations import OPERATIONS
from duebell.api.routing import Gate, report_route
from duebell.dashboard import routes as dashboard
from duebell.delivery.guard import AddressGuard
from duebell.server.options import Options
from duebell.service.access.authentication import Authenticator
from duebell.service.long_jobs.waiting_workers import WaitingWorkers
from duebell.service.requests.caller import Caller
from duebell.store.database import Database


def build_app(
    options: Options, database: Database, health: Health, metrics: Metrics, workers: WaitingWorkers
) -> Starlette:
    guard = AddressGuard(options.allowed_destinations)
    authenticator = Authenticator(
        database,
        lambda key, project: Caller(
            database, key, project, guard.for_project(project.allowed_destinations), workers
        ),
        options.rate_limit,
    )
    gate = Gate(authenticator)
    routes: list[BaseRoute] = [report_route(database)]
    if options.role != "worker":
        routes += gate.routes(OPERATIONS)
        routes.append(gate.route("/v1/backup", {"GET": download_backup}))
        routes += reference.routes()
        routes += dashboard.routes(database, authenticator)
    routes += [*health.routes(), gate.route("/metrics", {"GET": metrics.answer})]
    unrouted = problems.unrouted if options.role == "worker" else _page_or_problem
    app = Starlette(routes=routes, exception_handlers={HTTPException: unrouted, Exception: problems.crashed})
    app.router.redirect_slashes = False  # a redirect would name this node, not the proxy in front of it
    return app


async def _page_or_problem(request: Request, error: Exception) -> Response:
    """The API answers in JSON whoever asks."""
    is_mistyped = isinstance(error, HTTPException) and error.status_code in (404, 405)
    wants_page = request.method == "GET" and "text/html" in request.headers.get("accept", "")
    if is_mistyped and wants_page and not request.scope["path"].startswith("/v1/"):
        return await dashboard.no_such_page(request)
    return await problems.unrouted(request, error)
