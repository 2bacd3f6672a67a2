"""Sign in with a key or a one-time link, and sign out."""

import re

from starlette.requests import Request
from starlette.responses import Response

from duebell.dashboard.gate import SESSION_COOKIE, read_form
from duebell.dashboard.rendering import respond
from duebell.dashboard.visits import Redirect, View, form_token, root_of
from duebell.rules.refusals import Refusal
from duebell.service.access import sessions
from duebell.service.access.authentication import Authenticator
from duebell.store.database import Database
from duebell.timing.instants import SECOND

# One of our own pages, and nothing that a browser could read as another host or a parent folder.
_OWN_PAGE = re.compile(r"[a-z-]+(/\w[\w.%:@-]*)*(\?[!-~]*)?", re.ASCII)


class SignIn:
    def __init__(self, database: Database, authenticator: Authenticator) -> None:
        self._database = database
        self._authenticator = authenticator

    async def enter(self, request: Request) -> Response:
        link = request.query_params.get("link")
        try:
            if request.method == "POST":
                token = await self._with_key((await read_form(request)).get("key", "").strip())
            elif link and request.method == "GET":
                token = await sessions.follow_link(self._database, link)
            else:
                return await _form(request)
        except Refusal as refusal:
            if refusal.code not in ("unauthenticated", "forbidden"):
                raise
            if request.method == "GET" and await self._has_session(request):  # the link, opened again
                return await respond(request, Redirect(""))
            return await _form(request, refusal.detail)
        return _with_cookie(await respond(request, Redirect(_next_page(request))), request, token)

    async def leave(self, request: Request) -> Response:
        await read_form(request)
        await sessions.sign_out(self._database, request.cookies[SESSION_COOKIE])
        return await respond(request, Redirect("sign-in"))

    async def _has_session(self, request: Request) -> bool:
        try:
            await sessions.resume(
                self._database, self._authenticator, request.cookies.get(SESSION_COOKIE, "")
            )
        except Refusal:
            return False
        return True

    async def _with_key(self, key: str) -> str:
        try:
            return await sessions.sign_in(self._database, self._authenticator, key)
        except Refusal as refusal:
            if refusal.code == "unauthenticated":
                raise Refusal("unauthenticated", "This key is unknown or revoked.") from None
            raise


async def _form(request: Request, error: str | None = None) -> Response:
    """Without a session, the cookie holds a random value, which is enough to tie the form to this browser."""
    earlier = request.cookies.get(SESSION_COOKIE)
    cookie = earlier or sessions.new_session_token()
    context = {"error": error, "token": form_token(cookie), "next": _next_page(request)}
    response = await respond(request, View("sign_in.html", context, 403 if error else 200))
    return response if earlier else _with_cookie(response, request, cookie)


def _next_page(request: Request) -> str:
    wanted = request.query_params.get("next", "")
    return wanted if _OWN_PAGE.fullmatch(wanted) else ""


def _with_cookie(response: Response, request: Request, token: str) -> Response:
    root = root_of(request)
    schemes = (
        request.url.scheme,
        *(request.headers.get(name, "") for name in ("x-forwarded-proto", "origin")),
    )
    response.set_cookie(
        SESSION_COOKIE,
        token,
        max_age=sessions.SESSION_LIFE // SECOND,
        # Given none, the browser takes the folder of the address that it sees, which is the prefix.
        path=(root.rstrip("/") or "/") if root.startswith("/") else None,
        secure=any(scheme.startswith("https") for scheme in schemes),
        httponly=True,
        samesite="lax",
    )
    return response
