"""The server behind `duebell listen`."""

import asyncio
from datetime import datetime

import typer
from aiohttp import web
from standardwebhooks import Webhook, WebhookVerificationError

from duebell.cli.terminal.output import printable

# Any other header may be one of the endpoint's secret headers, so only its name is printed.
_SHOWN_HEADERS = {"webhook-id", "webhook-timestamp", "duebell-attempt", "content-type", "user-agent"}
_UNLISTED_HEADERS = {"host", "accept", "accept-encoding", "content-length", "webhook-signature"}


async def receive(host: str, port: int, webhook: Webhook | None, status: int) -> None:
    """Answers and prints calls until cancelled."""

    async def answer(request: web.BaseRequest) -> web.Response:
        body = await request.read()
        accepted, verdict = _check_signature(webhook, request, body)
        response = web.Response(status=status if accepted else 401)
        _print_call(request, body, f"{response.status}, {verdict}")
        return response

    runner = web.ServerRunner(web.Server(answer))
    await runner.setup()
    try:
        site = web.TCPSite(runner, host, port)
        await site.start()
        typer.echo(f"Listening on {site.name} (Ctrl+C stops)")
        await asyncio.Event().wait()
    finally:
        await runner.cleanup()


def _check_signature(webhook: Webhook | None, request: web.BaseRequest, body: bytes) -> tuple[bool, str]:
    if webhook is None:
        return True, "signature not checked (no --secret)"
    try:
        webhook.verify(body, dict(request.headers), json_parse=False)
    except (WebhookVerificationError, ValueError) as error:
        return False, f"signature refused: {error}"
    return True, "signature verified"


def _print_call(request: web.BaseRequest, body: bytes, result: str) -> None:
    # The query is left out because it often carries a token.
    lines = [f"{datetime.now():%H:%M:%S} {request.method} {request.rel_url.raw_path} -> {result}"]
    for name, value in request.headers.items():
        if name.lower() not in _UNLISTED_HEADERS:
            lines.append(f"  {name.lower()}: {value if name.lower() in _SHOWN_HEADERS else '(hidden)'}")
    if body:
        lines.append(f"  {body.decode(errors='replace')}")
    typer.echo("\n".join(map(printable, lines)))
