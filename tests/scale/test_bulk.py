from collections import Counter

import pytest

from duebell.service.requests import bulk
from tests.support.marks import only_sqlite


@pytest.fixture(autouse=True)
def small_steps(monkeypatch):
    """So that a few schedules take several transactions."""
    monkeypatch.setattr(bulk, "STEP", 2)


def act(server, action, **wanted):
    """The count, which a dry run must foretell and a repeat must find done."""
    path = "/v1/bulk/replay" if action == "replay" else "/v1/bulk/schedules"
    request = wanted if action == "replay" else {"action": action, **wanted}
    foretold, done, repeated = (
        server.post(path, request | {"dryRun": dry})["count"] for dry in (True, False, False)
    )
    assert (foretold, repeated) == (done, 0)
    return done


def test_schedules_are_paused_resumed_and_cancelled_by_filter(server, receiver):
    mail, chat = (server.add_endpoint(receiver.url(path)) for path in ("/mail", "/chat"))
    for endpoint, name in ((mail, "mail"), (chat, "chat")):
        daily = {"cron": "0 8 * * *", "endpoint": endpoint}
        server.put_many({f"{name}:{n}": daily | {"labels": {"odd": str(n % 2), "all": ""}} for n in range(6)})
    server.post("/v1/projects", {"name": "other"})
    stranger = server.with_key(project="other")

    assert act(stranger, "cancel", label="odd=1") == 0
    refusal = stranger.refusal("POST", "/v1/bulk/schedules", {"action": "cancel", "endpoint": mail})
    assert refusal["code"] == "not_found"
    assert act(server, "cancel", keyPrefix="chat:", label="odd=0") == 3
    assert act(server, "pause", label=["all=", "odd=1"]) == 6
    assert act(server, "pause", endpoint=f" {mail}\n", label=None) == 3
    assert act(server, "resume", endpoint=chat) == 3
    server.advance("2027-01-02T00:00:00Z")

    assert sorted(call.json["schedule"]["key"] for call in receiver.calls) == ["chat:1", "chat:3", "chat:5"]
    statuses = Counter(each["status"] for each in server.items("/v1/schedules"))
    assert statuses == {"paused": 6, "active": 3, "cancelled": 3}


def test_a_repeated_bulk_cancel_still_lists_the_open_calls(server, receiver):
    receiver.hold()
    open_id = server.put("a:1", delaySeconds=0, url=receiver.url())["occurrence"]["id"]
    server.put("b:1", delaySeconds=0, url=receiver.url())
    receiver.wait_for(2)

    answers = [server.post("/v1/bulk/schedules", {"action": "cancel", "keyPrefix": "a:"}) for _ in range(2)]

    assert [(each["count"], each["inFlight"]) for each in answers] == [(1, [open_id]), (0, [open_id])]


def test_failures_are_replayed_once_by_endpoint_state_time_and_schedule(server, receiver):
    receiver.answer = 410
    mail, chat = (server.add_endpoint(receiver.url(path)) for path in ("/mail", "/chat"))
    server.put_many({f"mail:{n}": {"cron": "0 8 * * *", "endpoint": mail} for n in range(6)})
    server.put("chat", cron="0 8 * * *", endpoint=chat)
    server.advance("2027-01-03T00:00:00Z")
    server.control("mail:4", "cancel")
    server.put("mail:3", cron="0 9 * * *", endpoint=mail)
    receiver.answer = 200
    receiver.calls.clear()

    assert act(server, "replay", state="skipped_stale") == 0  # the one that the replace superseded
    assert act(server, "replay", endpoint=mail, **{"from": "2027-01-02T08:00:00Z"}) == 5
    assert act(server, "replay", schedule="mail:0", to="2027-01-01T08:00:00Z") == 1
    server.advance("2027-01-03T00:00:00Z")
    assert act(server, "replay", state=["terminal_failed", "succeeded"], endpoint=mail) == 4
    server.advance("2027-01-03T00:00:00Z")

    replayed = sorted((call.json["schedule"]["key"], call.planned_for[8:10]) for call in receiver.calls)
    assert replayed == [(f"mail:{n}", day) for n in (0, 1, 2, 3, 5) for day in ("01", "02")]


def test_a_failure_whose_replay_was_called_off_is_replayed_again(server, receiver):
    receiver.answer = 410
    old, new = (server.add_endpoint(receiver.url(path)) for path in ("/old", "/new"))
    keys = ["cancelled", "edited", "replayed-singly", "untouched"]
    server.put_many({key: {"cron": "0 8 * * *", "endpoint": old} for key in keys})
    server.advance("2027-01-02T00:00:00Z")
    receiver.answer = 200
    receiver.calls.clear()
    server.put_many({key: {"cron": "0 8 * * *", "endpoint": new} for key in keys})
    server.call("DELETE", f"/v1/endpoints/{old}")
    server.post(f"/v1/endpoints/{new}/pause")
    assert act(server, "replay", endpoint=old) == 4

    server.put("edited", cron="0 8 * * *", endpoint=new, data="new")
    for key in ("cancelled", "replayed-singly"):
        server.control(key, "cancel")
        server.control(key, "resume")
    [called_off] = [each for each in server.history("replayed-singly") if each["origin"] == "replay"]
    server.post(f"/v1/occurrences/{called_off['id']}/replay")
    assert act(server, "replay", endpoint=old) == 1

    server.post(f"/v1/endpoints/{new}/resume")
    server.advance("2027-01-02T00:00:00Z")
    assert sorted(call.json["schedule"]["key"] for call in receiver.calls) == keys


@only_sqlite
def test_a_bulk_action_with_a_missing_empty_or_mistyped_filter_is_refused(server):
    server.put("a", cron="0 8 * * *", url="https://example.com/", labels={"job": "digest"})
    cancel = {"action": "cancel"}
    for path, request, cause in [
        ("schedules", cancel, "needs a filter"),
        ("schedules", cancel | {"label": [], "endpoint": None}, "needs a filter"),
        ("schedules", cancel | {"label": "job=digest", "keyPrefix": ""}, "empty"),
        ("schedules", cancel | {"label": "job=digest", "endpoint": " "}, "empty"),
        ("schedules", cancel | {"labels": "job=digest"}, "Did you mean label?"),
        ("schedules", cancel | {"endpoint": "mail"}, "no such endpoint"),
        ("replay", {"endpoint": "ep_0", "dryRun": True}, "no such endpoint"),
        ("replay", {"dryRun": True, "state": None}, "needs a filter"),
        ("replay", {"state": "planned"}, "terminal_failed"),
        ("replay", {"schedule": "b"}, "no such schedule"),
        ("replay", {"from": "2027-01-02T00:00:00Z", "to": "2027-01-01T00:00:00Z"}, "before from"),
    ]:
        assert cause in server.refusal("POST", f"/v1/bulk/{path}", request)["detail"]
    assert server.schedule("a")["status"] == "active"
