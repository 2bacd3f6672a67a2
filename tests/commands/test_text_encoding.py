"""`delivery.encoding`, through each way in."""

from duebell.client import Change, Client, verify
from tests.dashboard.visitor import Visitor
from tests.support.servers import START

TEXT = 'a=1&b="é"\n'
AS_TEXT = {"body": "data", "encoding": "text"}


def test_every_way_in_sends_the_string_as_it_is(cli, server, file, receiver):
    made = server.post("/v1/endpoints", {"url": receiver.url(), "name": "app"})
    typed = '"a=1&b=\\"é\\"\\n"'

    server.put("api", cron="@daily", endpoint="app", delivery=AS_TEXT, data=TEXT)
    with Client(server.url, server.key) as client:
        client.schedules.batch(
            [Change.put("sdk", cron="@daily", endpoint="app", delivery=AS_TEXT, data=TEXT)]
        )
    cli(
        "schedules",
        "create",
        "cli",
        "--cron",
        "@daily",
        "--to",
        "app",
        "--body",
        "data",
        "--encoding",
        "text",
        "--data",
        typed,
    )
    cli("apply", file({"key": "file", "cron": "@daily", "delivery": AS_TEXT, "data": TEXT}), "--yes")
    form = {"delivery.body": "data", "delivery.encoding": "text", "data": typed, "cron": "@daily"}
    Visitor.signed_in(server).open("/new-schedule").press("Create schedule", form, endpoint="app")
    server.advance("2027-01-02T00:00:00Z")

    sent = [(call.body.decode(), call.headers["content-type"]) for call in receiver.calls]
    assert sent == [(TEXT, "text/plain; charset=utf-8")] * 5
    assert verify(receiver.calls[0].body, receiver.calls[0].headers, made["secret"]).data == TEXT


def test_the_endpoints_content_type_wins(server, receiver):
    endpoint = server.add_endpoint(receiver.url(), headers={"Content-Type": "text/csv"})
    server.put("job", delaySeconds=0, endpoint=endpoint, delivery=AS_TEXT, data="1,2")

    server.advance(START)

    assert [(call.body, call.headers["content-type"]) for call in receiver.calls] == [(b"1,2", "text/csv")]


def test_text_needs_a_string_that_is_sent_alone(cli, server, file):
    for fields, cause in (
        ({"delivery": {"encoding": "text"}, "data": TEXT}, "Set the body to data"),
        ({"delivery": AS_TEXT, "data": 7}, "must be a string"),
        ({"delivery": AS_TEXT}, "must be a string"),
    ):
        job = {"key": "job", "cron": "@daily", "url": "https://example.com/", **fields}
        assert cause in server.refusal("POST", "/v1/schedules", job)["detail"]
        assert cause in cli("validate", file(job), code=1).err
