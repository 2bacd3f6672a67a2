"""Every address of the dashboard."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import StaticFiles

from duebell.dashboard.gate import Gate, refused, route
from duebell.dashboard.pages import accounts, endpoint_form, endpoints, failures, schedule_form, schedules
from duebell.dashboard.pages.overview import OverviewPage
from duebell.dashboard.pages.sign_in import SignIn
from duebell.dashboard.rendering import STATIC, respond
from duebell.rules.refusals import Refusal
from duebell.service.access import sessions
from duebell.service.access.authentication import Authenticator
from duebell.store.database import Database


def routes(database: Database, authenticator: Authenticator) -> list[BaseRoute]:
    page, sign_in = Gate(database, authenticator).page, SignIn(database, authenticator)
    return [
        page("/", OverviewPage().show),
        page("/schedules", schedules.listing),
        page("/schedules/{ref}", schedules.detail, schedules.control),
        page("/schedules/{ref}/edit", schedule_form.edit, schedule_form.save),
        page("/new-schedule", schedule_form.new, schedule_form.create),
        page("/preview", post=schedule_form.preview),
        page("/occurrences/{ref}", schedules.occurrence, schedules.replay),
        page("/failures", failures.listing),
        page("/replay-all", failures.before_replaying_all, failures.replay_all),
        page("/endpoints", endpoints.listing),
        page("/endpoints/{ref}", endpoints.detail, endpoints.control),
        page("/endpoints/{ref}/edit", endpoint_form.edit, endpoint_form.save),
        page("/endpoints/{ref}/secret", endpoint_form.before_rotating, endpoint_form.rotate),
        page("/new-endpoint", endpoint_form.new, endpoint_form.create),
        page("/keys", accounts.keys, accounts.create_key),
        page("/keys/{ref}/revoke", post=accounts.revoke_key),
        page("/projects", accounts.projects, accounts.create_project),
        page("/projects/{ref}/delete", post=accounts.delete_project),
        route("/sign-in", sign_in.enter, ["GET", "POST"]),
        route("/sign-out", sign_in.leave, ["POST"]),
        Mount("/static", StaticFiles(directory=STATIC)),
    ]


async def no_such_page(request: Request) -> Response:
    fix = "Remove the slash at its end." if request.scope["path"].endswith("/") else "Check its spelling."
    return await respond(request, refused(Refusal("not_found", f"No page has this address. {fix}")))


async def sign_in_link(database: Database, base_url: str) -> str:
    """Signs a browser in as the admin, once and for a short while."""
    return f"{base_url.rstrip('/')}/sign-in?link={await sessions.new_link(database)}"
