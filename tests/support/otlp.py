"""An OTLP/HTTP receiver of traces."""

from typing import NamedTuple

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.support.receiver import Receiver


class Span(NamedTuple):
    name: str
    trace_id: str
    id: str
    parent_id: str
    links: list[tuple[str, str]]  # trace id and span id
    attributes: dict
    is_error: bool
    service: str


class Collector(Receiver):
    """Set OTEL_EXPORTER_OTLP_ENDPOINT to its `url("")`."""

    def spans(self) -> list[Span]:
        exports = [call.body for call in self.calls if call.path == "/v1/traces"]
        return [
            Span(
                span.name,
                span.trace_id.hex(),
                span.span_id.hex(),
                span.parent_span_id.hex(),
                [(link.trace_id.hex(), link.span_id.hex()) for link in span.links],
                _values(span.attributes),
                span.status.code == span.status.STATUS_CODE_ERROR,
                _values(source.resource.attributes)["service.name"],
            )
            for export in exports
            for source in ExportTraceServiceRequest.FromString(export).resource_spans
            for scope in source.scope_spans
            for span in scope.spans
        ]


def _values(attributes) -> dict:
    return {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in attributes}
