"""Spans, as a real OTLP receiver gets them."""

import os
import subprocess
import sys

import httpx
import pytest
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from duebell import tracing
from tests.delivery.receivers import receiver, response, send
from tests.support.otlp import Collector

pytestmark = pytest.mark.anyio

TRACE, SPAN = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
TRACEPARENT = f"00-{TRACE}-{SPAN}-01"


@pytest.fixture(autouse=True)
def no_settings(monkeypatch, dns):
    dns["127.0.0.1"] = lambda: ["127.0.0.1"]
    for name in [name for name in os.environ if name.startswith("OTEL_")]:
        monkeypatch.delenv(name)
    yield
    tracing.shut_down()


@pytest.fixture
def collector(monkeypatch):
    with Collector() as collector:
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url(""))
        yield collector


def exported(collector):
    tracing.shut_down()
    collector.wait_for(1)
    assert not any(b"hunter2" in call.body for call in collector.calls)
    return collector.spans()


async def test_a_request_continues_its_trace_and_is_named_by_its_route(collector):
    async def answer(request):
        if request.method == "DELETE":
            raise RuntimeError(request.url)
        return JSONResponse(tracing.current_traceparent())

    tracing.start()
    app = tracing.traced(Starlette(routes=[Route("/v1/reports/{token}", answer, methods=["POST", "DELETE"])]))
    transport = httpx.ASGITransport(app, raise_app_exceptions=False)
    async with httpx.AsyncClient(transport=transport, base_url="http://duebell.test") as client:
        stored = (
            await client.post("/v1/reports/hunter2?a=hunter2", headers={"traceparent": TRACEPARENT})
        ).json()
        await client.delete("/v1/reports/hunter2", headers={"traceparent": "nonsense"})
        await client.get("/hunter2")
    assert tracing.current_traceparent() is None
    good, crashed, unrouted = exported(collector)
    assert (good.name, good.trace_id, good.parent_id) == ("POST /v1/reports/{token}", TRACE, SPAN)
    assert stored == f"00-{TRACE}-{good.id}-01"
    assert (good.service, good.is_error, crashed.is_error, crashed.parent_id) == ("duebell", False, True, "")
    assert (unrouted.name, unrouted.attributes["http.response.status_code"]) == ("GET", 404)


async def test_an_attempt_is_a_trace_that_links_to_its_request_and_reaches_the_receiver(
    collector, monkeypatch
):
    monkeypatch.setenv("OTEL_SERVICE_NAME", "bells")
    tracing.start()
    async with receiver(response(503, b"hunter2")) as server:
        await send(
            f"{server.url}/hunter2?a=hunter2", scheduled_by=TRACEPARENT, headers=(("Traceparent", "x"),)
        )
    [span] = exported(collector)
    assert server.requests[0].headers["traceparent"].startswith(f"00-{span.trace_id}-{span.id}-")
    assert (span.name, span.links, span.parent_id, span.is_error) == ("attempt", [(TRACE, SPAN)], "", True)
    assert span.service == "bells"
    assert span.attributes == {
        "duebell.occurrence.id": "occ_1",
        "duebell.attempt": 1,
        "duebell.outcome": "failed",
        "error.type": "http_status",
        "http.request.method": "POST",
        "http.response.status_code": 503,
        "server.address": "127.0.0.1",
        "url.scheme": "http",
    }


def test_a_pulled_call_carries_its_span_too(collector):
    tracing.start()
    headers = [tracing.hand_out("occ_1", 2, scheduled_by) for scheduled_by in (TRACEPARENT, None, "damaged")]
    spans = exported(collector)
    assert [each["traceparent"].split("-")[2] for each in headers] == [span.id for span in spans]
    assert [span.links for span in spans] == [[(TRACE, SPAN)], [], []]


@pytest.mark.parametrize(("name", "value"), [("OTEL_SDK_DISABLED", "TRUE"), ("OTEL_TRACES_EXPORTER", "none")])
async def test_the_standard_variables_turn_it_off(collector, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    tracing.start()
    async with receiver() as server:
        await send(server.url, scheduled_by=TRACEPARENT)
    assert "traceparent" not in server.requests[0].headers


def test_while_off_nothing_is_imported():
    program = """
import sys
from duebell import tracing
tracing.start()
assert tracing.traced(print) is print
assert (tracing.current_traceparent(), tracing.hand_out("occ_1", 1, None)) == (None, {})
assert not [name for name in sys.modules if name.startswith("opentelemetry")]
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_what_cannot_be_had_stops_the_start(collector, monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc")
    with pytest.raises(ValueError, match="http/protobuf"):
        tracing.start()
    monkeypatch.setitem(sys.modules, "opentelemetry.sdk.trace", None)
    with pytest.raises(ValueError, match=r"Install duebell\[otel\]"):
        tracing.start()
    assert not tracing.is_on()
