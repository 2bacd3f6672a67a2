from itertools import product

from tests.scheduling.january import at
from tests.support.waiting import eventually

FIRST = {
    "at": {"at": at("01:00")},
    "delay": {"delaySeconds": 3600},
    "every": {"everySeconds": 3600},
    "cron": {"cron": "0 1 * * *"},
}
SECOND = {
    "at": {"at": at("02:30")},
    "delay": {"delaySeconds": 7200},
    "every": {"everySeconds": 7200},
    "cron": {"cron": "30 2 * * *"},
}


def test_any_kind_replaces_any_other(server, put, calls):
    pairs = {f"{old}-{new}": (FIRST[old], SECOND[new]) for old, new in product(FIRST, SECOND)}
    for key, (old, _) in pairs.items():
        put(key, **old)
    server.advance(at("00:30"))
    for key, (_, new) in pairs.items():
        assert put(key, **new)["result"] == "replaced"

    server.advance(at("03:00"))

    for key in pairs:
        assert [(call.planned_for, call.json["schedule"]["revision"]) for call in calls(key)] == [
            (at("02:30"), 2)
        ]
        assert server.states(key)[:2] == ["skipped_stale:replaced", "succeeded"]


def test_an_edit_keeps_the_grid_and_carries_a_waiting_run_over(server, put, calls, endpoint_control):
    put("edited", everySeconds=3600, data="old")
    put("denser", cron="0 1 * * *")
    put("elsewhere", cron="0 1 * * *")
    put("once", at=at("01:00"), data="old")
    keys = ("edited", "denser", "elsewhere", "once")
    endpoint_control("pause", *keys)
    server.advance(at("01:20"))

    put("edited", everySeconds=3600, data="new")
    put("denser", cron="0 1,2 * * *")
    put("elsewhere", cron="10 1,2 * * *")
    put("once", at=at("01:00"), data="new")
    endpoint_control("resume", *keys)
    server.advance(at("02:10"))

    assert {key: [(call.planned_for, call.json["data"]) for call in calls(key)] for key in keys} == {
        "edited": [(at("01:00"), "new"), (at("02:00"), "new")],
        "denser": [(at("01:00"), None), (at("02:00"), None)],
        "elsewhere": [(at("02:10"), None)],
        "once": [(at("01:00"), "new")],
    }


def test_a_started_occurrence_keeps_its_definition_through_its_retries(server, put, calls, receiver):
    receiver.answer = 500
    put("old", cron="0 1 * * *", data="first", retry={"maxAttempts": 3})
    server.advance(at("01:00"))

    for data in ("second", "third"):
        changes = {"data": data, "retry": {"maxAttempts": 1}, "delivery": {"method": "PUT"}}
        put("old", cron="0 1 * * *", url=receiver.url("/new"), **changes)
    server.advance(at("02:00"))

    assert calls("new") == []
    assert [(call.method, call.body) for call in calls("old")] == [("POST", calls("old")[0].body)] * 3
    assert server.states("old")[0] == "terminal_failed"


def test_moving_a_one_shot_cancels_its_retries_and_editing_it_does_not(server, put, times, receiver):
    receiver.answer = 500
    for key in ("moved", "edited", "backwards"):
        put(key, at=at("01:00"))
    server.advance(at("01:00"))
    receiver.answer = 200

    put("moved", at=at("02:00"))
    put("edited", at=at("01:00"), labels={"seen": "yes"})
    backwards = put("backwards", at=at("00:30"))
    server.advance(at("03:00"))

    assert server.states("moved") == ["cancelled:moved", "succeeded"]
    assert times("moved") == [at("01:00"), at("02:00")]
    assert server.states("edited") == ["succeeded"]
    assert (server.states("backwards"), times("backwards")) == (["cancelled:moved"], [at("01:00")])
    assert "nothing_planned" in [each["code"] for each in backwards["warnings"]]


def test_a_change_during_a_call_decides_only_whether_its_failure_is_retried(server, put, calls, receiver):
    keys = ("moved", "edited", "repeating", "paused", "revived")
    for key in keys:
        put(key, at=at("01:00"), data="old")
    receiver.hold(then=500)
    server.advance(at("01:00"), wait=False)
    receiver.wait_for(len(keys))

    assert put("moved", at=at("02:00"), data="new")["inFlight"] == [calls("moved")[0].webhook_id]
    put("edited", at=at("01:00"), data="new")
    put("repeating", cron="0 1,2 * * *", data="new")
    for key, action in (("paused", "pause"), ("revived", "cancel"), ("revived", "resume")):
        server.control(key, action)
    receiver.answer = 200
    receiver.release()
    eventually(lambda: not server.items("/v1/occurrences", state="dispatching"))
    server.advance(at("03:00"))

    old, new = (at("01:00"), "old"), (at("02:00"), "new")
    assert {key: [(call.planned_for, call.json["data"]) for call in calls(key)] for key in keys} == {
        "moved": [old, new],
        "edited": [old, old],
        "repeating": [old, old, new],
        "paused": [old, old],
        "revived": [old],
    }
    assert server.states("moved") == ["cancelled:moved", "succeeded"]
    statuses = [server.schedule(key)["status"] for key in keys]
    assert statuses == ["completed", "completed", "active", "paused", "completed"]


def test_a_time_that_has_started_is_never_planned_again(server, put, times):
    local = {"at": "2027-01-01T02:00", "timeZone": "Europe/Paris"}
    put("once", **local)
    server.advance(at("01:00"))

    edited = put("once", **local, labels={"seen": "yes"})
    put("once", at="2027-01-01T05:00", timeZone="Europe/Paris")
    back = put("once", **local)
    put("once", at=at("00:59"))
    put("once", cron="0 1 * * *")
    server.control("once", "cancel")
    server.control("once", "resume")
    server.advance(at("23:00"))

    assert times("once") == [at("01:00")]
    assert edited["schedule"]["status"] == "completed"
    assert [each["code"] for each in edited["warnings"]] == ["nothing_planned"]
    assert back["schedule"]["recurrence"] == edited["schedule"]["recurrence"]


def test_a_delivered_one_shot_is_not_pruned_while_putting_it_again_would_run_it(start_server, receiver):
    server = start_server(retention_days=1)
    patient = {"at": at("01:00"), "url": receiver.url(), "lateness": {"maxStalenessSeconds": 864_000}}
    server.put("patient", **patient)
    server.put("ordinary", at=at("01:00"), url=receiver.url())
    server.advance(at("00:00", day=5))

    eventually(lambda: [each["key"] for each in server.items("/v1/schedules")] == ["patient"])
    assert server.put("patient", **patient)["result"] == "unchanged"
    assert server.put("ordinary", at=at("01:00"), url=receiver.url())["result"] == "created"
    server.advance(at("00:00", day=5))
    assert len(receiver.calls) == 2


def test_only_a_different_definition_revives_and_a_paused_schedule_stays_paused(server, put):
    put("plain", cron="0 9 * * MON", data={"a": 1, "b": 2}, labels={"x": "1", "y": "2"})
    before = server.control("plain", "cancel")["schedule"]
    server.advance(at("00:10"))

    respelt = {"cron": " 0  9 * * mon", "timeZone": "UTC", "data": {"b": 2, "a": 1}, "spreadSeconds": 0}
    defaults = {"retry": {"maxAttempts": 7}, "lateness": {"policy": "skipAhead"}, "delivery": {}}
    same = put("plain", **respelt, **defaults, labels={"y": "2", "x": "1"}, paused=True)
    assert (same["result"], same["schedule"]) == ("unchanged", before)
    assert [each["code"] for each in same["warnings"]] == ["still_cancelled"]
    assert put("plain", cron="0 9 * * MON", paused=True)["schedule"]["status"] == "active"

    assert put("asleep", cron="@daily", paused=True)["occurrence"] is None
    assert put("asleep", cron="@hourly", paused=False)["schedule"]["status"] == "paused"
    assert server.control("asleep", "resume")["schedule"]["nextRunAt"] == at("01:00")

    put("timer", delaySeconds=600)
    server.advance(at("00:15"))
    assert put("timer", delaySeconds=600)["schedule"]["nextRunAt"] == at("00:25")
