"""Read a posted form, tell whether it is ours, and hold one whose session has ended."""

import hashlib
import hmac
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode

from starlette.requests import ClientDisconnect, Request

from duebell.dashboard.cookies import BROWSER_COOKIE
from duebell.dashboard.visits import View
from duebell.rules.refusals import Refusal, invalid
from duebell.service.access.sessions import SignedIn

MAX_FORM_FIELDS = 100


def form_token(cookie: str) -> str:
    """Proof that a form came from one of our pages, since no other site can read the cookie."""
    return hashlib.sha256(f"form {cookie}".encode()).hexdigest()


def session_form_token(session: SignedIn) -> str:
    """It names the project, so that a form which outlives its session is never sent to another."""
    return f"{session.caller.project_id}.{form_token(session.token)}"


def has_token(form: dict[str, str], token: str) -> bool:
    return hmac.compare_digest(form.get("token", "").encode(), token.encode())


def not_ours() -> Refusal:
    return Refusal(
        "forbidden",
        "This form is out of date or came from another site, so nothing was changed. "
        "Check that cookies are allowed, reload its page and try again.",
    )


async def read_form(request: Request) -> dict[str, str]:
    # A neighbouring host can plant a cookie, and so know its token; the browser says who really asked.
    if request.headers.get("sec-fetch-site", "same-origin") not in ("same-origin", "none"):
        raise not_ours()
    try:
        return fields_of((await request.body()).decode())
    except (UnicodeDecodeError, ClientDisconnect):
        raise _unreadable() from None


def fields_of(text: str) -> dict[str, str]:
    try:
        fields = parse_qsl(text, keep_blank_values=True, errors="strict", max_num_fields=MAX_FORM_FIELDS)
    except ValueError:
        raise _unreadable() from None
    return {name: value.replace("\r\n", "\n") for name, value in fields}


def _unreadable() -> Refusal:
    return invalid("", "The form could not be read. Go back and send it again.")


class HeldForm(NamedTuple):
    """A form of an earlier session. Only the browser keeps it, in hidden fields, until it is sent again."""

    path: str  # that it was posted to, from the dashboard's root
    fields: dict[str, str]

    @property
    def project_id(self) -> str:
        return self.fields.get("token", "").rpartition(".")[0]

    def next_step(self, request: Request, session: SignedIn | None, error: str | None = None) -> View:
        """Ask for a key of the form's project or, with one, whether to send the form."""
        # Browsers withhold the cookie from what other sites post.
        if not (self.project_id and request.cookies.get(BROWSER_COOKIE)):
            raise not_ours()
        if session and session.caller.project_id == self.project_id:
            fields = self.fields | {"token": session_form_token(session)}
            context = {"path": self.path, "fields": fields, "project_name": session.project_name}
            return View("held_form.html", context, 403)
        if session and not error:
            error = f"You are now in the project {session.project_name}, and this form is from another."
        token = form_token(request.cookies[BROWSER_COOKIE])
        held = urlencode(self.fields)
        return View("sign_in.html", {"error": error, "token": token, "next": self.path, "held": held}, 403)
