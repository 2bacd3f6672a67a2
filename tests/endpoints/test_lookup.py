import pytest

from duebell.rules.endpoints.urls import normal_url
from tests.support.marks import only_sqlite
from tests.support.servers import START


def codes(answer) -> list[str]:
    return [each["code"] for each in answer["warnings"]]


@pytest.mark.parametrize(
    ("written", "normal"),
    [
        ("HTTPS://Example.COM:443/A?B", "https://example.com/A?B"),
        ("http://example.com:80", "http://example.com/"),
        ("http://example.com:443?a", "http://example.com:443/?a"),
        ("https://[2001:DB8::443]//a", "https://[2001:db8::443]//a"),
    ],
)
def test_urls_that_make_the_same_request_have_one_spelling(written, normal):
    assert normal_url(written) == normal


def test_a_put_by_url_keeps_the_endpoint_that_it_has_or_takes_the_oldest(server):
    def put(key, url="https://example.com/a"):
        answer = server.put(key, cron="@daily", url=url)
        return answer["schedule"]["endpoint"], answer["result"]

    oldest, _ = put("first")
    made = server.post("/v1/endpoints", {"url": "https://EXAMPLE.com/a"})
    second = made["endpoint"]["id"]
    server.put("second", cron="@daily", endpoint=second)

    assert codes(made) == ["same_url"]
    assert oldest in made["warnings"][0]["detail"]
    assert put("first") == put("first", "HTTPS://Example.com:443/a") == (oldest, "unchanged")
    assert put("second") == (second, "unchanged")
    assert put("third") == (oldest, "created")
    other, _ = put("second", "https://example.com/A")
    assert other not in (oldest, second)
    assert codes(server.call("PATCH", f"/v1/endpoints/{other}", {"url": "https://example.com/a"})) == [
        "same_url"
    ]


@only_sqlite
def test_the_url_shorthand_makes_no_endpoint_that_lacks_a_secret_value(server):
    problem = server.refusal("POST", "/v1/schedules", {"cron": "@daily", "url": "https://example.com/${A}"})

    assert "secretValues" in problem["detail"]
    assert server.items("/v1/endpoints") == []


def test_a_name_stands_wherever_an_id_does(server, receiver):
    receiver.answer = 410
    server.post("/v1/projects", {"name": "other"})
    stranger = server.with_key(project="other")
    id = server.add_endpoint(receiver.url(), name="mail")
    server.put("elsewhere", cron="@daily", url=receiver.url("/elsewhere"))

    assert server.put("once", delaySeconds=0, endpoint="mail")["schedule"]["endpoint"] == id
    server.put_many({"daily": {"cron": "@daily", "endpoint": id}})
    assert server.put_many({"daily": {"cron": "@daily", "endpoint": "mail"}})[0]["result"] == "unchanged"
    server.advance(START)
    assert {each["key"] for each in server.items("/v1/schedules", endpoint="mail")} == {"once", "daily"}
    assert len(server.items("/v1/occurrences", endpoint="mail")) == 2
    assert [each["endpoint"] for each in server.get("/v1/forecast", endpoint="mail")["endpoints"]] == [id]
    assert server.post("/v1/bulk/replay", {"endpoint": "mail", "dryRun": True})["count"] == 1
    assert server.post("/v1/bulk/schedules", {"action": "pause", "endpoint": "mail"})["count"] == 1
    assert server.call("PUT", "/v1/alerts", {"endpoint": "mail"})["endpoint"] == id
    assert server.refusal("DELETE", "/v1/endpoints/mail")["code"] == "state_conflict"
    assert stranger.items("/v1/schedules", endpoint="mail") == []
    routes = [("GET", "/v1/endpoints/mail", None), ("PATCH", "/v1/endpoints/mail", {})]
    routes += [("POST", f"/v1/endpoints/mail/{each}", None) for each in ("pause", "resume", "rotate-secret")]
    for route in routes:
        assert server.call(*route)["endpoint"]["id"] == id
    for route in (
        *routes,
        ("PUT", "/v1/schedules/theirs", {"cron": "@daily", "endpoint": "mail"}),
        ("PUT", "/v1/alerts", {"endpoint": "mail"}),
        ("GET", "/v1/forecast?endpoint=mail", None),
        ("POST", "/v1/bulk/replay", {"endpoint": "mail"}),
    ):
        assert stranger.refusal(*route)["code"] == "not_found"
