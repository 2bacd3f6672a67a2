"""Take a request to its operation's use case, and the answer back."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from typing import Any

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from duebell.api import problems, requests
from duebell.api.operation import Operation
from duebell.api.operations import REPORT
from duebell.rules.refusals import Refusal, invalid
from duebell.service.access.authentication import Authenticator
from duebell.service.long_jobs.reports import ReportInput
from duebell.service.requests.caller import Caller
from duebell.service.requests.json_values import encode_json
from duebell.service.requests.validation import Input, parse, pointer_to
from duebell.store.database import Database

Handler = Callable[[Request, Caller], Awaitable[Response]]


class Gate:
    """Lets a request through to a handler once its key is known and within its rate."""

    def __init__(self, authenticator: Authenticator) -> None:
        self._authenticator = authenticator

    def route(self, path: str, handlers: dict[str, Handler]) -> Route:
        async def admit(request: Request) -> Response:
            caller = await self._authenticator.admit(
                requests.bearer_token(request), request.headers.get("duebell-project")
            )
            return await handlers["GET" if request.method == "HEAD" else request.method](request, caller)

        return _route(path, admit, list(handlers))

    def routes(self, operations: Iterable[Operation]) -> list[Route]:
        by_path: defaultdict[str, dict[str, Handler]] = defaultdict(dict)
        for operation in operations:
            by_path[operation.path][operation.method] = partial(_perform, operation)
        return [self.route(path, handlers) for path, handlers in by_path.items()]


def report_route(database: Database) -> Route:
    async def take(request: Request) -> Response:
        report = parse(ReportInput, ReportInput.read_json(await requests.read_body(request, REPORT.max_body)))
        answer = await REPORT.use_case(database, request.path_params["token"], report)
        return Response(encode_json(answer), media_type="application/json")

    return _route(REPORT.path, take, [REPORT.method])


def _route(path: str, handler: Callable[[Request], Awaitable[Response]], methods: list[str]) -> Route:
    async def answer(request: Request) -> Response:
        try:
            return await handler(request)
        except Refusal as refusal:
            return problems.refused(refusal)
        except ClientDisconnect:
            return problems.refused(invalid("", "The body did not arrive in full."))

    return Route(path, answer, methods=methods)


async def _perform(operation: Operation, request: Request, caller: Caller) -> Response:
    # The use case checks this too; here it comes before the body is read.
    if operation.needs == "admin":
        caller.require_admin()
    elif operation.needs and operation.needs != "its URL":
        caller.require(operation.needs)
    arguments: dict[str, Any] = dict(request.path_params)
    if operation.query:
        arguments["query"] = parse(operation.query, requests.query_value(request, operation.query))
    given = await _read_input(operation, request, caller)
    if operation.input:
        arguments["request"] = given
    if operation.takes_if_match:
        arguments["if_match"] = requests.if_match(request)

    work = operation.use_case(caller, **arguments)
    answer = await (_until_hung_up(request, work) if operation.waits else work)

    status = 201 if answer.get("result") == "created" else operation.statuses[0]
    headers = {"ETag": answer["schedule"]["etag"]} if answer.get("schedule") else None
    return Response(encode_json(answer), status, headers, "application/json")


async def _until_hung_up(request: Request, work: Awaitable[Any]) -> Any:
    """The body has been read, so all that can still arrive is the end of the connection."""
    working, hang_up = asyncio.ensure_future(work), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([working, hang_up], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise ClientDisconnect
        return working.result()
    finally:
        working.cancel()
        hang_up.cancel()


async def _read_input(operation: Operation, request: Request, caller: Caller) -> Input:
    """An operation that takes nothing refuses everything: an ignored `dryRun` would be the real thing."""
    model = operation.input or Input
    if operation.method == "GET":
        return parse(model, requests.query_value(request, model))
    has_stray_query = request.scope["query_string"] and not operation.query
    if has_stray_query and (name := next(iter(request.query_params), None)) is not None:
        fix = "Send its fields in the JSON body." if operation.input else "Remove this."
        raise invalid(pointer_to([name]), f"This operation takes no query parameters. {fix}")
    body = await requests.read_body(request, operation.max_body)
    # It is JSON whatever its Content-Type, since curl's default says otherwise.
    value = model.read_json(body) if operation.needs_body or body.strip() not in (b"", b"null") else {}
    caller.idempotency = requests.idempotency(request, value)
    return parse(model, value)
