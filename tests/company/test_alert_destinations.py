"""Alerts reach people, by mail and in Slack."""

import pytest

from tests.support.marks import only_sqlite
from tests.support.servers import START
from tests.support.slack import shown

LATER = "2027-01-01T00:01:00Z"
MAIL = {"format": "email", "to": "Ops <ops@Example.com>; lead@example.com"}


@pytest.fixture
def server(start_server, smtp, ca_file):
    return start_server(smtp_url=smtp.url, mail_from="duebell@example.com", ca_file=ca_file)


def put(api, name: str, **destination) -> dict:
    return api.call("PUT", f"/v1/alerts/{name}", destination)["alert"]


def last_delivery(api, name: str) -> dict:
    return api.get(f"/v1/alerts/{name}")["alert"]["lastDelivery"]


def test_a_failure_reaches_each_destination_whose_labels_match(server, receiver, smtp, slack):
    receiver.answer = lambda call: 200 if call.path == "/alerts" else 410
    put(server, "mail", **MAIL)
    put(server, "chat", format=" Slack", url=slack.hook_url, label="team=billing")
    put(server, "default", endpoint=server.add_endpoint(receiver.url("/alerts")), label=["team=none"])
    invoices = server.put("invoices", delaySeconds=0, url=receiver.url(), labels={"team": "billing"})
    server.put("digest", delaySeconds=0, url=receiver.url(), labels={"team": "mail"})

    server.advance(LATER)

    [mail], [message] = smtp.mails, slack.messages
    assert (mail.recipients, mail.was_encrypted) == (["ops@example.com", "lead@example.com"], True)
    assert mail.message["subject"] == "[Duebell] default: 2 runs of 2 schedules failed"
    assert "answered 410" in mail.message.get_content()
    assert shown(message)[0] == ("default: 1 run of invoices failed", None)
    assert shown(message)[-1][1] == f"{server.url}/schedules/{invoices['schedule']['id']}"
    listed = server.get("/v1/alert-destinations")["alerts"]
    outcomes = {each["name"]: each["lastDelivery"] and each["lastDelivery"]["outcome"] for each in listed}
    assert outcomes == {"chat": "succeeded", "default": None, "mail": "succeeded"}
    assert server.get("/v1/alerts")["endpoint"] == listed[1]["endpoint"]
    assert server.get("/v1/usage")["endpoints"] == len(server.items("/v1/endpoints")) == 2


def test_a_broken_destination_is_reported_once_and_its_notice_follows_the_mend(server, receiver, smtp, slack):
    receiver.answer = 410
    put(server, "mail", **MAIL)
    put(server, "chat", format="slack", url=slack.url("/services/revoked"))
    server.put("invoices", delaySeconds=0, url=receiver.url())

    server.advance("2027-01-01T00:30:00Z")

    assert [each.message["subject"].partition(": ")[2] for each in smtp.mails] == [
        "1 run of invoices failed",
        "alerts are not reaching chat",
    ]
    broken = last_delivery(server, "chat")
    assert (broken["outcome"], "404" in broken["detail"]) == ("failed", True)

    assert put(server, "chat", format="slack", url=slack.hook_url)["lastDelivery"] is None
    server.advance("2027-01-03T00:00:00Z")
    assert (len(slack.messages), len(smtp.mails)) == (1, 2)
    assert last_delivery(server, "chat")["outcome"] == "succeeded"


@only_sqlite
def test_a_test_answers_with_its_outcome(server, smtp, slack):
    put(server, "chat", format="slack", url=slack.hook_url)
    assert put(server, "chat", format="slack", label="team=a")["url"] == slack.url("")
    put(server, "mail", format="email", to="nobody@example.com")

    chat, mail = (
        server.post(f"/v1/alerts/{name}/test")["alert"]["lastDelivery"] for name in ("chat", "mail")
    )

    assert (chat["outcome"], mail["outcome"]) == ("succeeded", "failed")
    assert "550 5.1.1 No such user" in mail["detail"]
    assert shown(slack.messages[0])[0][0] == "default: this is a test alert"


def test_deleting_a_destination_calls_off_its_notices(server, receiver, smtp):
    api = server.new_project("shop")
    smtp.answer = "451 Try later"
    put(api, "mail", **MAIL)
    api.put("stale", at="2026-01-01T00:00:00Z", url=receiver.url())
    server.advance(LATER)
    assert last_delivery(api, "mail")["outcome"] == "failed"

    api.call("DELETE", "/v1/alerts/mail")
    smtp.answer = "250 OK"
    server.advance("2027-01-02T00:00:00Z")

    assert smtp.mails == []
    assert [each["status"] for each in api.items("/v1/schedules", label="duebell=alert")] == ["cancelled"]
    events = api.items("/v1/events", type="alert.created,alert.deleted")
    assert [(each["type"], each["actor"]["type"]) for each in events] == [
        ("alert.deleted", "key"),
        ("alert.created", "key"),
    ]


@only_sqlite
def test_no_key_sends_its_own_text_through_the_mail_server(server, receiver, smtp):
    put(server, "mail", **MAIL)
    server.post("/v1/alerts/mail/test")
    [notice] = server.items("/v1/schedules")
    ref, hidden, own = (
        f"/v1/schedules/{notice['id']}",
        notice["endpoint"],
        {"subject": "Mine", "text": "Mine"},
    )
    once = {"delaySeconds": 0, "data": own, "delivery": {"body": "data"}}
    named = {"op": "update", "ref": hidden, "endpoint": {"url": receiver.url()}}

    for method, path, body in [
        ("POST", f"{ref}/trigger", {"data": own}),
        ("PATCH", ref, {"data": own}),
        ("PUT", ref, once | {"endpoint": hidden}),
        ("POST", "/v1/schedules", once | {"endpoint": hidden}),
        ("POST", "/v1/schedules", once | {"url": "mailto:ops@example.com"}),
        ("POST", "/v1/endpoints", {"url": "mailto:ops@example.com"}),
        ("PATCH", f"/v1/endpoints/{hidden}", {"paused": False}),
        ("PUT", "/v1/alerts/chat", {"format": "slack", "url": "mailto:ops@example.com"}),
        ("PUT", "/v1/alerts/other", {"endpoint": hidden}),
    ]:
        assert server.refusal(method, path, body)["status"] in (400, 404), (method, path)
    assert "problem" in server.post("/v1/batch/endpoints", {"operations": [named]})["results"][0]

    # More runs wait for the mail server than a replace reaches at once.
    server.set_project("default", suspended=True)
    for _ in range(70):
        server.post(f"{ref}/trigger")
    server.call("PUT", ref, once | {"url": receiver.url()})
    server.set_project("default", suspended=False)
    server.advance(START)

    assert {each.message["subject"] for each in smtp.mails} == {"[Duebell] default: this is a test alert"}
    assert len(receiver.calls) >= 70


@only_sqlite
def test_a_bad_destination_is_refused_and_stores_nothing(server):
    for body, words in [
        ({"format": "slack"}, "webhook's URL"),
        ({"format": "email"}, "takes to"),
        ({"format": "email", "to": "ops"}, "not a mail address"),
        ({"format": "email", "to": "a@example.com\r\nBcc: b@example.com"}, "not a mail address"),
        ({"url": "https://example.com"}, "takes endpoint"),
        (MAIL | {"label": "team"}, "name=value"),
    ]:
        assert words in server.refusal("PUT", "/v1/alerts/bad", body)["detail"]
    assert server.get("/v1/alert-destinations") == {"alerts": []}
