"""Let a browser through to a page once its session is known and its form is ours."""

import hashlib
import hmac
from collections.abc import Awaitable, Callable
from urllib.parse import parse_qsl, quote, urlencode

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from duebell.dashboard.clock import Clock
from duebell.dashboard.rendering import respond
from duebell.dashboard.visits import Redirect, View, Visit, form_token
from duebell.rules.refusals import Refusal, invalid
from duebell.service.access import sessions
from duebell.service.access.authentication import Authenticator
from duebell.service.answers.views import STATUSES
from duebell.service.requests.caller import Idempotency
from duebell.store.database import Database

SESSION_COOKIE = "duebell_session"
ZONE_COOKIE = "duebell_zone"
MAX_FORM_BYTES = 1024 * 1024
MAX_FORM_FIELDS = 50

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


async def read_form(request: Request) -> dict[str, str]:
    """The fields of a form that one of our own pages sent."""
    try:
        text = (await request.body()).decode()
        fields = parse_qsl(text, keep_blank_values=True, errors="strict", max_num_fields=MAX_FORM_FIELDS)
    except (ValueError, ClientDisconnect):
        raise invalid("", "The form could not be read. Go back and send it again.") from None
    form = {name: value.replace("\r\n", "\n") for name, value in fields}
    cookie = request.cookies.get(SESSION_COOKIE)
    # A neighbouring host can plant a cookie, and so know its token; the browser says who really asked.
    is_ours = request.headers.get("sec-fetch-site", "same-origin") in ("same-origin", "none")
    if not (
        cookie
        and is_ours
        and hmac.compare_digest(form.get("token", "").encode(), form_token(cookie).encode())
    ):
        raise Refusal(
            "forbidden",
            "This form is out of date or came from another site, so nothing was changed. "
            "Check that cookies are allowed, reload its page and try again.",
        )
    return form


class Gate:
    def __init__(self, database: Database, authenticator: Authenticator) -> None:
        self._database = database
        self._authenticator = authenticator

    def page(self, path: str, get: Page | None = None, post: Page | None = None) -> Route:
        pages = {method: page for method, page in (("GET", get), ("POST", post)) if page}

        async def admit(request: Request) -> Response:
            try:
                visit = await self._visit(request)
            except Refusal as refusal:
                if refusal.code != "unauthenticated":
                    raise
                return await respond(request, _to_sign_in(request))
            try:
                if request.method == "POST":
                    visit.form.update(await read_form(request))
                    # Each rendering of a form is unique, so a double click or a reload takes effect once.
                    digest = hashlib.sha256(request.scope["raw_path"] + await request.body()).hexdigest()
                    visit.caller.idempotency = Idempotency(f"dashboard {digest}", digest)
                answer = await pages["GET" if request.method == "HEAD" else request.method](visit)
            except Refusal as refusal:
                answer = refused(refusal)
            return await respond(request, answer, visit)

        return route(path, admit, list(pages))

    async def _visit(self, request: Request) -> Visit:
        cookie = request.cookies.get(SESSION_COOKIE)
        if not cookie:
            raise Refusal("unauthenticated", "Sign in.")
        caller, project_name, moment = await sessions.resume(self._database, self._authenticator, cookie)
        clock = Clock.of_viewer(moment.now, self._database.tzdata, request.cookies.get(ZONE_COOKIE, "UTC"))
        return Visit(request, caller, project_name, moment, clock, form_token(cookie))


def _to_sign_in(request: Request) -> Redirect:
    query = urlencode(request.query_params.multi_items())
    wanted = quote(request.scope["path"][1:]) + (f"?{query}" if query else "")
    return Redirect(
        f"sign-in?{urlencode({'next': wanted})}" if wanted and request.method == "GET" else "sign-in"
    )
