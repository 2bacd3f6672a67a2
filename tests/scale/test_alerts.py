import sqlite3
from contextlib import closing

from standardwebhooks import Webhook

from tests.support.marks import only_sqlite
from tests.support.servers import START


def listen(server, receiver):
    answer = server.post("/v1/endpoints", {"url": receiver.url("/alerts")})
    server.call("PUT", "/v1/alerts", {"endpoint": answer["endpoint"]["id"]})
    return answer


def notices(receiver):
    return [call.json for call in receiver.calls if call.path == "/alerts"]


def test_failures_and_skips_make_a_few_signed_notices_that_survive_a_restart(start_server, receiver):
    server = start_server()
    receiver.answer = lambda call: 200 if call.path == "/alerts" else 410
    alerts, endpoint = listen(server, receiver), server.add_endpoint(receiver.url())
    server.put_many({f"r{n}": {"delaySeconds": 0, "endpoint": endpoint} for n in range(120)})
    server.put_many({f"later{n}": {"delaySeconds": 300 * n + 60, "endpoint": endpoint} for n in range(20)})
    stale = server.put("stale", at="2026-01-01T00:00:00Z", endpoint=endpoint)["schedule"]
    server.put("edited", cron="@yearly", endpoint=endpoint)
    server.put("edited", cron="@monthly", endpoint=endpoint)
    server.advance(START)
    server.stop()

    server = start_server()
    server.advance("2027-01-02T00:00:00Z")

    failed = [each for each in notices(receiver) if each["type"] == "alert.occurrence.failed"]
    [skipped] = [each for each in notices(receiver) if each not in failed]
    assert [(each["timestamp"][11:19], each["data"]["count"]) for each in failed] == [
        ("00:00:10", 120),
        ("00:05:10", 1),
        ("00:25:10", 4),
        ("01:25:10", 12),
        ("02:25:10", 3),
    ]
    assert len(failed[0]["data"]["schedules"]) == 100
    assert [each["key"] for each in failed[2]["data"]["schedules"]] == [f"later{n}" for n in (1, 2, 3, 4)]
    assert skipped["type"] == "alert.occurrence.skipped"
    assert skipped["data"]["schedules"] == [{"id": stale["id"], "key": "stale"}]
    assert skipped["data"]["endpoints"] == [endpoint]
    Webhook(alerts["secret"]).verify(receiver.calls[-1].body, receiver.calls[-1].headers)
    assert len(server.items("/v1/schedules", label="duebell=alert")) == 6


def test_alerts_never_alert_about_themselves(server, receiver):
    receiver.answer = 500
    alert_endpoint = listen(server, receiver)["endpoint"]["id"]
    # They trip the breaker of the alerts' own endpoint, too.
    once = {"delaySeconds": 0, "endpoint": alert_endpoint, "retry": {"maxAttempts": 1}}
    server.put_many({f"r{n}": once for n in range(50)})

    server.advance("2027-01-10T00:00:00Z")

    [notice] = server.items("/v1/schedules", label="duebell=alert")
    assert (notice["data"]["type"], notice["data"]["data"]["count"]) == ("alert.occurrence.failed", 50)
    assert server.states(notice["id"]) == ["terminal_failed"]
    by_duebell = [each for each in server.items("/v1/events") if each["actor"]["type"] == "system"]
    assert [each["type"] for each in by_duebell] == ["endpoint.down"]


@only_sqlite
def test_alerts_stay_in_their_project_and_stop_when_turned_off(server, receiver):
    alert_endpoint = listen(server, receiver)["endpoint"]["id"]
    server.post("/v1/projects", {"name": "other"})
    stranger = server.with_key(project="other")
    stale = {"at": "2026-01-01T00:00:00Z", "url": receiver.url()}

    assert stranger.refusal("PUT", "/v1/alerts", {"endpoint": alert_endpoint})["code"] == "not_found"
    stranger.put("theirs", **stale)
    server.advance("2027-01-01T01:00:00Z")
    server.put("ours", **stale)
    server.advance("2027-01-01T01:00:01Z")
    assert server.get("/v1/alerts") == {"endpoint": alert_endpoint}
    server.call("PUT", "/v1/alerts", {"endpoint": None})
    server.advance("2027-01-01T02:00:00Z")

    assert server.states("ours") == stranger.states("theirs") == ["skipped_stale:late"]
    assert receiver.calls == []


@only_sqlite
def test_a_schedule_that_cannot_be_computed_is_named_in_a_notice(start_server, database, receiver):
    server = start_server()
    listen(server, receiver)
    server.put_many({key: {"cron": "0 8 * * *", "url": receiver.url()} for key in ("damaged", "sound")})
    server.stop()
    with closing(sqlite3.connect(database.removeprefix("sqlite:///"))) as connection, connection:
        connection.execute("UPDATE schedules SET cron = 'nonsense' WHERE key = 'damaged'")
    server = start_server()
    assert server.get("/v1/forecast")["calls"] == 1

    server.advance("2027-01-02T00:00:00Z")

    [notice] = notices(receiver)
    assert notice["type"] == "alert.schedule.disabled_invalid"
    assert [each["key"] for each in notice["data"]["schedules"]] == ["damaged"]
