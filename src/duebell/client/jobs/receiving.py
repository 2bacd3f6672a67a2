"""Answer Duebell's calls over HTTP: directly, as an ASGI app or as a WSGI app."""

import asyncio
import logging
import traceback
from collections.abc import Awaitable, Callable, Iterable, MutableMapping
from concurrent.futures import Future
from http import HTTPStatus
from typing import TYPE_CHECKING, Any, NamedTuple
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from duebell.client.errors import DuebellError, VerificationError
from duebell.client.long_job import DoNotRetry
from duebell.client.verification import Headers, verify

if TYPE_CHECKING:
    from duebell.client.jobs.app import Jobs

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]

_MOST_BYTES = 256 * 1024  # well above the largest data with its envelope

log = logging.getLogger("duebell.jobs")


class Answer(NamedTuple):
    """Send the text as text/plain. Duebell keeps it beside the attempt."""

    status: int
    text: str = ""


_ONLY_POST = Answer(405, "This address takes Duebell's calls, which are POSTs.")
_TOO_LARGE = Answer(413, "This is larger than any call from Duebell.")


def answer(jobs: "Jobs", body: bytes | str, headers: Headers) -> Answer:
    started = _start(jobs, body, headers, None)
    return started if isinstance(started, Answer) else _answer_for(started.result())


class AsgiApp:
    def __init__(self, jobs: "Jobs") -> None:
        self._jobs = jobs

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        reply = await self._answer(scope, receive)
        headers, body = _response(reply)
        raw = [(name.encode(), value.encode()) for name, value in headers]
        await send({"type": "http.response.start", "status": reply.status, "headers": raw})
        await send({"type": "http.response.body", "body": body})

    async def _answer(self, scope: Message, receive: Receive) -> Answer:
        if scope["method"] != "POST":
            return _ONLY_POST
        body, more = bytearray(), True
        while more:
            message = await receive()
            body += message.get("body", b"")
            more = message.get("more_body", False)
            if len(body) > _MOST_BYTES:
                return _TOO_LARGE
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
        started = _start(self._jobs, bytes(body), headers, asyncio.get_running_loop())
        return started if isinstance(started, Answer) else _answer_for(await asyncio.wrap_future(started))


class WsgiApp:
    """With `app`, it takes only `path`, and passes every other request on."""

    def __init__(self, jobs: "Jobs", app: WSGIApplication | None, path: str) -> None:
        self._jobs, self._app, self._path = jobs, app, path.strip("/")

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if self._app and environ.get("PATH_INFO", "").strip("/") != self._path:
            return self._app(environ, start_response)
        reply = self._answer(environ)
        headers, body = _response(reply)
        start_response(f"{reply.status} {HTTPStatus(reply.status).phrase}", headers)
        return [body]

    def _answer(self, environ: WSGIEnvironment) -> Answer:
        if environ["REQUEST_METHOD"] != "POST":
            return _ONLY_POST
        # A proxy may send the body in chunks. Only a server that marks its end can then be read from.
        length = environ.get("CONTENT_LENGTH") or ""
        unstated = _MOST_BYTES + 1 if environ.get("wsgi.input_terminated") else 0
        wanted = int(length) if length.isdecimal() and len(length) < 20 else unstated
        body = environ["wsgi.input"].read(min(wanted, _MOST_BYTES + 1))
        if len(body) > _MOST_BYTES:
            return _TOO_LARGE
        headers = {
            name.removeprefix("HTTP_").replace("_", "-"): value
            for name, value in environ.items()
            if name.startswith("HTTP_")
        }
        return answer(self._jobs, body, headers)


def _start(
    jobs: "Jobs", body: bytes | str, headers: Headers, loop: asyncio.AbstractEventLoop | None
) -> Answer | Future[BaseException | None]:
    """The answer, or the job to wait for."""
    try:
        delivery = verify(body, headers, jobs.required_secret())
        ended = jobs.running.start(delivery, loop)
    except VerificationError:
        return Answer(401, "The signature is wrong or old. Check that the app and sync have the same secret.")
    except DuebellError as error:
        log.error("No job can run: %s", error)
        return Answer(503, error.detail)
    return Answer(202) if delivery.report_url else ended


def _answer_for(failure: BaseException | None) -> Answer:
    if failure is None:
        return Answer(200)
    text = "".join(traceback.format_exception_only(failure)).strip()
    return Answer(410 if isinstance(failure, DoNotRetry) else 500, text[:1000])


def _response(reply: Answer) -> tuple[list[tuple[str, str]], bytes]:
    body = reply.text.encode(errors="replace")
    headers = [("content-type", "text/plain; charset=utf-8"), ("content-length", str(len(body)))]
    return headers + ([("allow", "POST")] if reply is _ONLY_POST else []), body
