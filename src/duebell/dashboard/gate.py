"""Let a browser through to a page once its session is known and its form is ours."""

import hashlib
from collections.abc import Awaitable, Callable
from urllib.parse import quote, urlencode

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from duebell.dashboard.clock import Clock
from duebell.dashboard.cookies import session_tokens
from duebell.dashboard.posted_forms import HeldForm, has_token, read_form, session_form_token
from duebell.dashboard.rendering import respond
from duebell.dashboard.visits import Redirect, View, Visit
from duebell.rules.refusals import Refusal
from duebell.service.access import sessions
from duebell.service.access.authentication import Authenticator
from duebell.service.answers.views import STATUSES
from duebell.service.requests.caller import Idempotency
from duebell.store.database import Database

ZONE_COOKIE = "duebell_zone"
MAX_FORM_BYTES = 1024 * 1024

Page = Callable[[Visit], Awaitable[View | Redirect]]
Handler = Callable[[Request], Awaitable[Response]]


def route(path: str, handler: Handler, methods: list[str]) -> Route:
    async def guarded(request: Request) -> Response:
        try:
            return await handler(request)
        except Refusal as refusal:
            return await respond(request, refused(refusal))

    return Route(path, guarded, methods=methods, max_body_size=MAX_FORM_BYTES)


def refused(refusal: Refusal) -> View:
    return View("refused.html", {"refusal": refusal}, STATUSES[refusal.code])


class Gate:
    def __init__(self, database: Database, authenticator: Authenticator) -> None:
        self._database = database
        self._authenticator = authenticator

    def page(self, path: str, get: Page | None, post: Page | None) -> Route:
        pages = {method: page for method, page in (("GET", get), ("POST", post)) if page}

        async def admit(request: Request) -> Response:
            session = await sessions.resume(self._database, self._authenticator, session_tokens(request))
            form = await read_form(request) if request.method == "POST" else None
            if form is not None and not (session and has_token(form, session_form_token(session))):
                return await respond(request, HeldForm(_address(request), form).next_step(request, session))
            if session is None:
                query = f"?{urlencode({'next': address})}" if (address := _address(request)) else ""
                return await respond(request, Redirect(f"sign-in{query}"))
            visit = await self._visit(request, session)
            if form is not None:
                visit.form.update(form)
                visit.caller.idempotency = _idempotency(request, form)
            try:
                answer = await pages["GET" if request.method == "HEAD" else request.method](visit)
            except Refusal as refusal:
                answer = refused(refusal)
            return await respond(request, answer, visit)

        return route(path, admit, list(pages))

    async def _visit(self, request: Request, session: sessions.SignedIn) -> Visit:
        caller, moment, place = session.caller, session.moment, ""
        # An entered project is in the address and not in the session, so each tab and form keeps its own.
        if (ref := request.path_params.get("project")) is not None:
            if not caller.key.is_admin and ref not in (caller.project.id, caller.project.name):
                raise Refusal("forbidden", "Only the admin key may enter another project.")
            caller = await self._authenticator.admit_hash(caller.key.hash, ref)
            caller.via, place = session.caller.via, f"in/{caller.project_id}/"
        clock = Clock.of_viewer(moment.now, self._database.tzdata, request.cookies.get(ZONE_COOKIE, "UTC"))
        return Visit(request, caller, moment, clock, session_form_token(session), place)


def _idempotency(request: Request, form: dict[str, str]) -> Idempotency:
    """Each rendering of a form is unique, so it takes effect once, even if a later session sends it again."""
    fields = urlencode(form | {"token": ""})
    digest = hashlib.sha256(f"{_address(request)} {fields}".encode()).hexdigest()
    return Idempotency(f"dashboard {digest}", digest)


def _address(request: Request) -> str:
    """From the dashboard's root."""
    query = urlencode(request.query_params.multi_items())
    return quote(request.scope["path"][1:]) + (f"?{query}" if query else "")
