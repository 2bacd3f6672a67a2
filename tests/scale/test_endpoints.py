import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from tests.support.marks import only_sqlite
from tests.support.servers import START
from tests.support.waiting import eventually


def test_max_concurrency_holds_across_nodes_and_follows_a_patch(start_server, database, receiver):
    nodes = [start_server() for _ in range(1 if database.startswith("sqlite") else 2)]
    receiver.hold()
    endpoint = nodes[0].add_endpoint(receiver.url(), maxConcurrency=3)
    for number in range(10):
        nodes[number % len(nodes)].put(f"r{number}", delaySeconds=0, endpoint=endpoint)

    for limit in (3, 5):
        nodes[-1].call("PATCH", f"/v1/endpoints/{endpoint}", {"maxConcurrency": limit})
        nodes[0].advance(START, wait=False)
        assert len(receiver.wait_for(limit)) == limit
        assert nodes[0].get(f"/v1/endpoints/{endpoint}")["endpoint"]["openCalls"] == limit
        assert len(nodes[0].items("/v1/occurrences", state="due")) == 10 - limit
    receiver.release()

    eventually(lambda: len(nodes[0].items("/v1/occurrences", state="succeeded")) == 10)
    assert len(receiver.calls) == 10


def test_a_paused_endpoint_holds_runs_and_retries_without_spending_attempts(server, receiver):
    receiver.answer = 500
    endpoint = server.add_endpoint(receiver.url("/old"))
    path = f"/v1/endpoints/{endpoint}"
    server.put("retrying", delaySeconds=0, endpoint=endpoint)
    server.put("hourly", cron="@hourly", endpoint=endpoint)
    server.advance(START)

    assert server.post(f"{path}/pause")["endpoint"]["status"] == "paused"
    server.advance("2027-01-01T02:30:00Z")
    assert len(receiver.calls) == 1
    assert server.states("hourly") == ["skipped_stale:late", "due", "planned"]

    receiver.answer = 200
    server.call("PATCH", path, {"url": receiver.url("/new"), "secretHeaders": {"X-Token": "hush"}})
    server.post(f"{path}/resume")
    server.advance("2027-01-01T02:30:00Z")
    sent = [
        (call.path, call.headers["x-token"], call.headers["duebell-attempt"]) for call in receiver.calls[1:]
    ]
    assert sorted(sent) == [("/new", "hush", "1"), ("/new", "hush", "2")]


def test_calls_carry_the_old_signature_for_a_day_after_a_rotation(server, receiver):
    created = server.put("twice-daily", cron="0 0,23 * * *", url=receiver.url())
    rotated = server.post(f"/v1/endpoints/{created['schedule']['endpoint']}/rotate-secret")
    old, new = Webhook(created["secret"]), Webhook(rotated["secret"])

    server.advance("2027-01-02T00:00:00Z")

    within, after = receiver.calls
    for verifier, call in ((old, within), (new, within), (new, after)):
        verifier.verify(call.body, call.headers)
    with pytest.raises(WebhookVerificationError):
        old.verify(after.body, after.headers)


@only_sqlite
def test_a_patch_changes_only_what_it_names_and_a_refused_one_nothing(server):
    fields = {
        "headers": {"X-A": "1"},
        "secretHeaders": {"X-B": "hush"},
        "maxPerSecond": 5,
        "maxConcurrency": 7,
    }
    path = f"/v1/endpoints/{server.add_endpoint('https://example.com/', **fields)}"
    server.add_endpoint("https://example.com/", name="taken")
    before = server.get(path)["endpoint"]

    for patch, code in [
        ({"maxPerSecond": 9, "headers": {"x-b": "2"}}, "invalid_request"),
        ({"maxPerSecond": 9, "name": "taken"}, "state_conflict"),
        ({"maxPerSecond": 0}, "invalid_request"),
    ]:
        assert server.refusal("PATCH", path, patch)["code"] == code
    after = server.call("PATCH", path, {"description": "Mail", "maxConcurrency": None})["endpoint"]

    assert after == before | {"description": "Mail", "maxConcurrency": 100}
    assert after["secretHeaders"] == ["X-B"]
    server.advance("2027-01-02T00:00:00Z")
    assert server.call("PATCH", path, {"secretHeaders": fields["secretHeaders"]})["endpoint"] == after


def test_an_endpoint_is_deleted_only_when_nothing_can_call_it(server, receiver):
    receiver.answer = 500
    old, new = (server.add_endpoint(receiver.url(path)) for path in ("/old", "/new"))
    path = f"/v1/endpoints/{old}"
    server.put("paused", cron="@daily", endpoint=old, paused=True)
    assert "paused among them" in server.refusal("DELETE", path)["detail"]
    server.control("paused", "cancel")

    moved = server.put("moved", cron="1 0 * * *", endpoint=old)["schedule"]["id"]
    server.advance("2027-01-01T00:01:00Z")
    server.put("moved", cron="1 0 * * *", endpoint=new)
    assert moved in server.refusal("DELETE", path)["detail"]  # its retry still goes there
    server.control("moved", "cancel")

    server.call("PUT", "/v1/alerts", {"endpoint": old})
    assert "Alerts" in server.refusal("DELETE", path)["detail"]
    server.call("PUT", "/v1/alerts", {"endpoint": None})

    server.call("DELETE", path)
    assert server.refusal("GET", path)["code"] == "not_found"
    assert "deleted" in server.refusal("POST", "/v1/schedules/paused/resume")["detail"]


def test_fresh_runs_get_past_a_stale_backlog_under_a_tight_rate_limit(server, receiver):
    endpoint = server.add_endpoint(receiver.url(), maxPerSecond=1)
    server.post(f"/v1/endpoints/{endpoint}/pause")
    stale = {"delaySeconds": 0, "endpoint": endpoint, "lateness": {"maxStalenessSeconds": 1}}
    server.put_many({f"stale:{n}": stale for n in range(200)})
    for key in ("fresh:1", "fresh:2"):
        server.put(key, delaySeconds=60, endpoint=endpoint)
    server.advance("2027-01-01T01:00:00Z")

    server.post(f"/v1/endpoints/{endpoint}/resume")
    server.advance("2027-01-01T01:00:00Z")

    assert sorted(call.json["schedule"]["key"] for call in receiver.calls) == ["fresh:1", "fresh:2"]
    assert len(server.items("/v1/occurrences", state="skipped_stale")) == 200
