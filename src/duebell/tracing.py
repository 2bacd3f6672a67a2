"""OpenTelemetry traces, set up by its standard variables. While they are off, none of it is imported.

No span holds a URL's path or query, a header, a body or an exception's text: any of them may be a secret.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

if TYPE_CHECKING:
    from opentelemetry.context import Context
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SpanExporter
    from opentelemetry.trace import Span, Tracer
    from starlette.types import ASGIApp, Message, Receive, Scope, Send

LAST_EXPORT_SECONDS = 3

_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
_OR_TURN_OFF = "or set OTEL_SDK_DISABLED=true."

_provider: "TracerProvider | None" = None
_tracer: "Tracer | None" = None


def start() -> None:
    """Turns tracing on for this process if the environment asks. Raises ValueError if it cannot be had."""
    global _provider, _tracer
    if _provider is not None or not (names := _exporters_asked_for()):
        return
    try:
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor

        exporters = [_exporter(name) for name in names]
    except ImportError:
        raise ValueError(
            "OTEL_* variables ask for traces, but OpenTelemetry's SDK is not installed. "
            f"Install duebell[otel], {_OR_TURN_OFF}"
        ) from None
    resource = Resource.create({"service.version": version("duebell")})
    if str(resource.attributes["service.name"]).startswith("unknown_service"):
        resource = resource.merge(Resource({"service.name": "duebell"}))
    _provider = TracerProvider(resource=resource, shutdown_on_exit=False)
    for exporter in exporters:
        _provider.add_span_processor(BatchSpanProcessor(exporter))
    _tracer = _provider.get_tracer("duebell")


def shut_down() -> None:
    """Sends the last spans. A collector that is down holds it up for only a few seconds."""
    global _provider, _tracer
    if _provider is not None:
        last_export = threading.Thread(target=_provider.shutdown, daemon=True)
        _provider = _tracer = None
        last_export.start()
        last_export.join(LAST_EXPORT_SECONDS)


def is_on() -> bool:
    return _tracer is not None


def current_traceparent() -> str | None:
    """Of the request that this task is answering."""
    return None if _tracer is None else _headers(None).get("traceparent")


def traced(app: "ASGIApp") -> "ASGIApp":
    """A Starlette app with a span for each request, or the app itself while tracing is off."""
    if (tracer := _tracer) is None:
        return app
    from opentelemetry.trace import SpanKind, StatusCode

    async def answer(scope: "Scope", receive: "Receive", send: "Send") -> None:
        if scope["type"] != "http":
            return await app(scope, receive, send)
        method = scope["method"] if scope["method"] in _METHODS else "_OTHER"
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}

        async def note_status(message: "Message") -> None:
            if message["type"] == "http.response.start":
                span.set_attribute("http.response.status_code", message["status"])
                if message["status"] >= 500:
                    span.set_attribute("error.type", str(message["status"]))
                    span.set_status(StatusCode.ERROR)
            await send(message)

        with tracer.start_as_current_span(
            method,
            _context(headers),
            SpanKind.SERVER,
            {"http.request.method": method},
            record_exception=False,
            set_status_on_exception=False,
        ) as span:
            try:
                await app(scope, receive, note_status)
            finally:
                if route := scope.get("route"):  # the router has put it there
                    span.set_attribute("http.route", route.path)
                    span.update_name(f"{method} {route.path}")

    return answer


class AttemptSpan:
    def __init__(self, span: "Span") -> None:
        from opentelemetry.trace import set_span_in_context

        self._span = span
        self.headers = _headers(set_span_in_context(span))  # to send with the call

    def note_request(self, method: str, url: str) -> None:
        with suppress(ValueError):
            parts = urlsplit(url)
            self._span.set_attribute("url.scheme", parts.scheme)
            if parts.hostname:
                self._span.set_attributes({"http.request.method": method, "server.address": parts.hostname})

    def note_reply(self, outcome: str, status: int | None, error: str | None) -> None:
        from opentelemetry.trace import StatusCode

        self._span.set_attribute("duebell.outcome", outcome)
        if status is not None:
            self._span.set_attribute("http.response.status_code", status)
        if outcome != "succeeded":
            self._span.set_attribute("error.type", error or outcome)
            self._span.set_status(StatusCode.ERROR)


@contextmanager
def attempt_span(
    occurrence_id: str, attempt: int, scheduled_by: str | None, is_pulled: bool = False
) -> Iterator[AttemptSpan]:
    """A trace of its own, since a run may come months after its request, and many times. Only while on."""
    from opentelemetry.trace import Link, SpanKind, get_current_span

    assert _tracer is not None
    request = get_current_span(_context({"traceparent": scheduled_by or ""})).get_span_context()
    span = _tracer.start_span(
        "hand out" if is_pulled else "attempt",
        _context({}),
        SpanKind.PRODUCER if is_pulled else SpanKind.CLIENT,
        {"duebell.occurrence.id": occurrence_id, "duebell.attempt": attempt},
        [Link(request)] if request.is_valid else [],
    )
    try:
        yield AttemptSpan(span)
    finally:
        span.end()


def hand_out(occurrence_id: str, attempt: int, scheduled_by: str | None) -> dict[str, str]:
    """Records that a pull worker was given a call, and returns the headers to add to that call."""
    if _tracer is None:
        return {}
    with attempt_span(occurrence_id, attempt, scheduled_by, is_pulled=True) as span:
        return span.headers


def _setting(name: str) -> str:
    return os.environ.get(name, "").strip().lower()


def _exporters_asked_for() -> list[str]:
    if _setting("OTEL_SDK_DISABLED") == "true":
        return []
    if names := _setting("OTEL_TRACES_EXPORTER").replace(",", " ").split():
        return [name for name in dict.fromkeys(names) if name != "none"]
    has_endpoint = _setting("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") or _setting("OTEL_EXPORTER_OTLP_ENDPOINT")
    return ["otlp"] if has_endpoint else []


def _exporter(name: str) -> "SpanExporter":
    if name == "console":
        from opentelemetry.sdk.trace.export import ConsoleSpanExporter

        return ConsoleSpanExporter()
    if name != "otlp":
        raise ValueError(f"OTEL_TRACES_EXPORTER names {name!r}. Use otlp, console or none.")
    protocol = _setting("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL") or _setting("OTEL_EXPORTER_OTLP_PROTOCOL")
    if protocol not in ("", "http/protobuf"):
        raise ValueError(
            f"Traces cannot be sent by {protocol}. Set OTEL_EXPORTER_OTLP_TRACES_PROTOCOL=http/protobuf and "
            f"use the collector's HTTP port, usually 4318, {_OR_TURN_OFF}"
        )
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter

    return OTLPSpanExporter()


def _context(headers: dict[str, str]) -> "Context":
    """The trace that the headers continue, or an empty context."""
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

    return TraceContextTextMapPropagator().extract(headers)


def _headers(context: "Context | None") -> dict[str, str]:
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

    headers: dict[str, str] = {}
    TraceContextTextMapPropagator().inject(headers, context)
    return headers
