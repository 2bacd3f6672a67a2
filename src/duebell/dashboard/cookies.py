"""The cookies that say who is signed in.

Browsers share cookies between the ports and paths of a host. Each session's cookie therefore has a name of
its own, so that no other installation or path replaces it, and the database tells which of them are ours.
"""

import secrets
from collections.abc import Collection
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from duebell.dashboard.visits import root_of
from duebell.service.access.sessions import SESSION_LIFE, NewSession
from duebell.timing.instants import DAY, SECOND

SESSION_PREFIX = "duebell_session_"
# A random value that grants nothing. It outlives sessions, and ties a form to the browser that was given it.
BROWSER_COOKIE = "duebell_browser"
_BROWSER_LIFE = 365 * DAY


def session_tokens(request: Request) -> list[str]:
    """In the browser's order, which puts those of the longest path first."""
    return [token for name, token in request.cookies.items() if name.startswith(SESSION_PREFIX)]


def browser_secret(request: Request) -> str:
    return request.cookies.get(BROWSER_COOKIE) or secrets.token_urlsafe(32)


def remember_browser(response: Response, request: Request, secret: str) -> None:
    # Not Secure: plain HTTP on the same host could then neither read it nor set its own.
    response.set_cookie(BROWSER_COOKIE, secret, max_age=_BROWSER_LIFE // SECOND, **_scope(request))


def start_session(response: Response, request: Request, session: NewSession) -> None:
    response.set_cookie(
        SESSION_PREFIX + secrets.token_hex(4),
        session.token,
        max_age=SESSION_LIFE // SECOND,
        secure=_is_https(request),
        **_scope(request),
    )
    remember_browser(response, request, browser_secret(request))
    forget_sessions(response, request, session.ended_tokens)


def forget_sessions(response: Response, request: Request, tokens: Collection[str]) -> None:
    for name, token in request.cookies.items():
        if name.startswith(SESSION_PREFIX) and name.isidentifier() and name.isascii() and token in tokens:
            response.delete_cookie(name, secure=_is_https(request), **_scope(request))


def _scope(request: Request) -> dict[str, Any]:
    root = root_of(request)
    # Given no path, the browser takes the folder of the address that it sees, which is the prefix.
    path = (root.rstrip("/") or "/") if root.startswith("/") else None
    return {"path": path, "httponly": True, "samesite": "lax"}


def _is_https(request: Request) -> bool:
    said = (request.headers.get(name, "") for name in ("x-forwarded-proto", "origin"))
    return any(scheme.startswith("https") for scheme in (request.url.scheme, *said))
