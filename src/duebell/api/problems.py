"""Every failure as an RFC 9457 problem document."""

from collections.abc import Mapping

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from duebell.rules.refusals import Code, Refusal
from duebell.service.answers.documents import Problem
from duebell.service.answers.views import problem_view
from duebell.service.requests.json_values import encode_json

PROBLEM_JSON = "application/problem+json"

_HEADERS: dict[Code, dict[str, str]] = {
    "unauthenticated": {"WWW-Authenticate": "Bearer"},
    "rate_limited": {"Retry-After": "1"},
    "unavailable": {"Retry-After": "1"},
}


def refused(refusal: Refusal, headers: Mapping[str, str] | None = None) -> Response:
    return _response(problem_view(refusal), headers or _HEADERS.get(refusal.code))


async def unrouted(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException) and error.status_code == 405:
        detail = "This path does not take that method. Use one from the Allow header."
        return refused(Refusal("method_not_allowed", detail), error.headers)
    fix = "Remove the slash at its end." if request.scope["path"][1:].endswith("/") else "/docs lists them."
    return refused(Refusal("not_found", f"There is no such route. {fix}"))


async def crashed(request: Request, error: Exception) -> Response:
    detail = "Duebell failed on this request. The server's log has the cause."
    return _response(
        Problem(
            type="about:blank",
            title="Internal Server Error",
            status=500,
            code="internal_error",
            detail=detail,
        )
    )


def _response(problem: Problem, headers: Mapping[str, str] | None = None) -> Response:
    return Response(encode_json(problem), problem["status"], headers, PROBLEM_JSON)
