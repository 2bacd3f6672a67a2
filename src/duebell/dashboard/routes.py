"""Every address of the dashboard."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import StaticFiles

from duebell.dashboard.gate import Gate, Page, refused, route
from duebell.dashboard.pages import (
    alerts,
    calendar_form,
    calendars,
    endpoint_form,
    endpoints,
    events,
    failures,
    keys,
    projects,
    runs,
    schedule_controls,
    schedule_form,
    schedules,
)
from duebell.dashboard.pages.overview import OverviewPage
from duebell.dashboard.pages.sign_in import SignIn
from duebell.dashboard.rendering import STATIC, respond
from duebell.rules.refusals import Refusal
from duebell.service.access import sessions
from duebell.service.access.authentication import Authenticator
from duebell.store.database import Database

# A path, the page that shows it, and the one that takes its form.
Table = list[tuple[str, Page | None, Page | None]]

ADMIN_PAGES: Table = [
    ("/keys", keys.listing, keys.create),
    ("/keys/{ref}/revoke", None, keys.revoke),
    ("/projects", projects.listing, projects.create),
    ("/projects/{ref}", projects.edit, projects.save),
    ("/projects/{ref}/delete", None, projects.delete),
]


def project_pages() -> Table:
    """Each is also served under /in/{project}, for the admin."""
    return [
        ("/", OverviewPage().show, None),
        ("/schedules", schedules.listing, None),
        ("/schedules/{ref}", schedules.detail, schedule_controls.control),
        ("/schedules/{ref}/edit", schedule_form.edit, schedule_form.save),
        ("/schedules/{ref}/year", schedules.year, None),
        ("/schedules/{ref}/pause", schedule_controls.before_pausing, schedule_controls.pause_until),
        ("/schedules/{ref}/run", schedule_controls.before_running, schedule_controls.run),
        ("/schedules/{ref}/backfill", schedule_controls.before_backfilling, schedule_controls.run_backfill),
        ("/new-schedule", schedule_form.new, schedule_form.create),
        ("/preview", None, schedule_form.preview),
        ("/occurrences/{ref}", runs.detail, runs.control),
        ("/failures", failures.listing, None),
        ("/replay-all", failures.REPLAY_ALL.ask, failures.REPLAY_ALL.confirm),
        ("/dismiss-all", failures.DISMISS_ALL.ask, failures.DISMISS_ALL.confirm),
        ("/endpoints", endpoints.listing, None),
        ("/endpoints/{ref}", endpoints.detail, endpoints.control),
        ("/endpoints/{ref}/edit", endpoint_form.edit, endpoint_form.save),
        ("/endpoints/{ref}/secret", endpoint_form.before_rotating, endpoint_form.rotate),
        ("/new-endpoint", endpoint_form.new, endpoint_form.create),
        ("/calendars", calendars.listing, None),
        ("/calendars/{ref}", calendars.detail, calendars.delete),
        ("/calendars/{ref}/edit", calendar_form.edit, calendar_form.save),
        ("/new-calendar", calendar_form.new, calendar_form.create),
        ("/alerts", alerts.listing, None),
        ("/alerts/{ref}", None, alerts.control),
        ("/alerts/{ref}/edit", alerts.edit, alerts.save),
        ("/new-alert", alerts.new, alerts.create),
        ("/events", events.listing, None),
        ("/events/{ref}", events.detail, None),
        ("/usage", projects.own_usage, None),
    ]


def routes(database: Database, authenticator: Authenticator) -> list[BaseRoute]:
    page, sign_in = Gate(database, authenticator).page, SignIn(database, authenticator)
    of_project = project_pages()
    return [
        *(page(*each) for each in (*of_project, *ADMIN_PAGES)),
        *(page("/in/{project}" + path, get, post) for path, get, post in of_project),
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
