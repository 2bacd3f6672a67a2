"""Turn a page's answer into a response. Templates escape everything, and the policy allows only our files."""

import asyncio
import hashlib
import secrets
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from duebell.dashboard import event_sentences, sentences
from duebell.dashboard.clock import counted, day_in_words, duration, instant, out_of, roughly
from duebell.dashboard.schedule_fields import in_form_words
from duebell.dashboard.visits import Redirect, View, Visit, root_of
from duebell.service.schedules.summaries import timing_in_words
from duebell.timing.instants import format_instant

if TYPE_CHECKING:
    from jinja2 import Environment

STATIC = Path(__file__).with_name("static")

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


async def respond(request: Request, answer: View | Redirect, visit: Visit | None = None) -> Response:
    top = root_of(request)
    root = top + visit.place if visit else top
    if isinstance(answer, Redirect):
        return Response(status_code=303, headers={**_HEADERS, "Location": answer.location(root)})
    context = {"top": top, "root": root, "visit": visit, "rendering": secrets.token_hex(8), **answer.context}
    if visit:
        context |= {"clock": visit.clock, "may": visit.caller.may, "token": visit.token}
        context["sees_all"] = not visit.caller.key.key_prefix
    # Off the event loop, which has calls to make.
    page = await asyncio.to_thread(_render, answer.template, context)
    return HTMLResponse(page, answer.status, _HEADERS)


def _render(template: str, context: dict[str, Any]) -> str:
    return _environment().get_template(template).render(context)


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined  # a node that nobody visits is spared it

    environment = Environment(
        loader=PackageLoader("duebell.dashboard"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        number="{:,}".format,
        counted=counted,
        day=day_in_words,
        duration=duration,
        out_of=out_of,
        roughly=roughly,
        iso=lambda value: format_instant(instant(value)),
        in_words=timing_in_words,
        in_form_words=in_form_words,
    )
    environment.globals.update(sentences=sentences, event_sentences=event_sentences, static=_static_path)
    return environment


@cache
def _static_path(name: str) -> str:
    """Named by its content, so that no browser keeps an old file after an upgrade."""
    return f"static/{name}?v={hashlib.sha256((STATIC / name).read_bytes()).hexdigest()[:10]}"
