import jsonschema_rs

from duebell.api.openapi import document
from tests.support.marks import only_sqlite


@only_sqlite
def test_the_webhooks_describe_the_calls_that_are_made(server, receiver):
    alerts = server.post("/v1/endpoints", {"url": receiver.url("/alerts")})["endpoint"]["id"]
    server.call("PUT", "/v1/alerts", {"endpoint": alerts})
    receiver.answer = 410
    server.put("job", delaySeconds=1, url=receiver.url(), data=[1])
    server.advance("2027-01-01T00:01:00Z")
    # Closed, so that a field added to a call must be described too.
    closed = {
        name: each | {"additionalProperties": False}
        for name, each in document()["components"]["schemas"].items()
    }

    for webhook, call in zip(document()["webhooks"].values(), receiver.calls, strict=True):
        schema = webhook["post"]["requestBody"]["content"]["application/json"]["schema"]
        jsonschema_rs.validate(schema | {"components": {"schemas": closed}}, call.json)
        assert all(
            call.headers[each["name"]] for each in webhook["post"]["parameters"] if each.get("required")
        )
