"""/openapi.json, and /docs: the same document as a page that loads nothing from other hosts."""

from functools import cache

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from duebell.api.openapi import document
from duebell.service.requests.json_values import encode_json

_POLICY = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:"}


def routes() -> list[Route]:
    return [Route("/openapi.json", _openapi), Route("/docs", _docs)]


# Not coroutines, so that building the document for the first time happens off the event loop.
def _openapi(request: Request) -> Response:
    return Response(encode_json(document()), media_type="application/json")


def _docs(request: Request) -> Response:
    return HTMLResponse(_page(), headers=_POLICY)


@cache
def _page() -> str:
    from jinja2 import Environment, PackageLoader

    environment = Environment(loader=PackageLoader("duebell.api", "."), autoescape=True)
    environment.policies["json.dumps_kwargs"] = {}
    return environment.get_template("reference.html").render(document())
