"""Sign in with a key or a one-time link, and sign out."""

import re

from starlette.requests import Request
from starlette.responses import Response

from duebell.dashboard import cookies, posted_forms
from duebell.dashboard.posted_forms import HeldForm, form_token, has_token, not_ours, read_form
from duebell.dashboard.rendering import respond
from duebell.dashboard.visits import Redirect, View
from duebell.rules.refusals import Refusal
from duebell.service.access import sessions
from duebell.service.access.authentication import Authenticator
from duebell.store.database import Database

# One of our own pages, and nothing that a browser could read as another host or a parent folder.
_OWN_PAGE = re.compile(r"[a-z-]+(/\w[\w.%:@-]*)*/?(\?[!-~]*)?", re.ASCII)


class SignIn:
    def __init__(self, database: Database, authenticator: Authenticator) -> None:
        self._database = database
        self._authenticator = authenticator

    async def enter(self, request: Request) -> Response:
        if request.method == "POST":
            return await self._with_key(request)
        if request.method == "GET" and (link := request.query_params.get("link")):
            return await self._with_link(request, link)
        return await _form(request)

    async def leave(self, request: Request) -> Response:
        form, tokens = await read_form(request), cookies.session_tokens(request)
        response = await respond(request, Redirect("sign-in"))
        if session := await self._resume(tokens):
            if not has_token(form, posted_forms.session_form_token(session)):
                raise not_ours()
            cookies.forget_sessions(response, request, await sessions.sign_out(self._database, tokens))
        return response

    async def _with_key(self, request: Request) -> Response:
        form = await read_form(request)
        if not has_token(form, form_token(cookies.browser_secret(request))):
            return await _form(request, not_ours().detail)
        held = HeldForm(_next_page(request), posted_forms.fields_of(form["held"])) if "held" in form else None
        key, earlier = form.get("key", "").strip(), cookies.session_tokens(request)
        try:
            new = await sessions.sign_in(self._database, self._authenticator, key, earlier)
        except Refusal as refusal:
            error = refusal.detail
            if refusal.code == "unauthenticated":  # without the advice for programs
                error = error.partition(". ")[0] + "."
            if held:
                return await respond(request, held.next_step(request, None, error))
            if refusal.code not in ("unauthenticated", "forbidden"):
                raise
            return await _form(request, error)
        if held is None:
            return await _signed_in(request, new, Redirect(_next_page(request)))
        return await _signed_in(request, new, held.next_step(request, await self._resume([new.token])))

    async def _with_link(self, request: Request, link: str) -> Response:
        earlier = cookies.session_tokens(request)
        try:
            new = await sessions.follow_link(self._database, link, earlier)
        except Refusal as refusal:
            if refusal.code != "unauthenticated":
                raise
            if await self._resume(earlier):  # the link, opened again
                return await respond(request, Redirect(""))
            return await _form(request, refusal.detail)
        return await _signed_in(request, new, Redirect(_next_page(request)))

    async def _resume(self, tokens: list[str]) -> sessions.SignedIn | None:
        return await sessions.resume(self._database, self._authenticator, tokens)


async def _form(request: Request, error: str | None = None) -> Response:
    secret = cookies.browser_secret(request)
    context = {"error": error, "token": form_token(secret), "next": _next_page(request), "held": None}
    response = await respond(request, View("sign_in.html", context, 403 if error else 200))
    cookies.remember_browser(response, request, secret)
    return response


async def _signed_in(request: Request, session: sessions.NewSession, answer: View | Redirect) -> Response:
    response = await respond(request, answer)
    cookies.start_session(response, request, session)
    return response


def _next_page(request: Request) -> str:
    wanted = request.query_params.get("next", "")
    return wanted if _OWN_PAGE.fullmatch(wanted) else ""
