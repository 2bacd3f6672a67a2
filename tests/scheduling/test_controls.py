from tests.scheduling.january import at
from tests.support.waiting import eventually


def test_pause_lets_started_runs_finish_and_resume_goes_on_from_now(server, put, times, receiver):
    receiver.answer = 500
    server.advance(at("00:10"))
    put("hourly", everySeconds=3600)
    server.advance(at("01:10"))
    receiver.answer = 200

    paused = server.control("hourly", "pause")["schedule"]
    assert (paused["status"], paused["nextRunAt"]) == ("paused", None)
    assert server.control("hourly", "pause")["schedule"] == paused
    server.advance(at("05:10"))
    assert server.states("hourly") == ["succeeded", "cancelled:paused"]

    assert server.control("hourly", "resume")["occurrence"]["plannedFor"] == at("06:10")
    assert server.control("hourly", "resume")["schedule"]["nextRunAt"] == at("06:10")
    server.advance(at("06:10"))
    assert times("hourly") == [at("01:10"), at("01:10"), at("06:10")]
    events = server.items("/v1/events", schedule="hourly")
    assert [each["type"] for each in events] == ["schedule.resumed", "schedule.paused", "schedule.created"]


def test_a_resumed_one_shot_gets_its_time_back_and_lateness_decides(server, put, times):
    put("early", at=at("12:00"))
    put("late", at=at("01:00"))
    put("stale", at=at("01:00"), lateness={"maxStalenessSeconds": 60})
    for key, action in (("early", "cancel"), ("late", "pause"), ("stale", "pause")):
        server.control(key, action)
    server.advance(at("02:00"))
    for key in ("early", "late", "stale"):
        server.control(key, "resume")
    server.advance(at("12:00"))

    assert (times("early"), times("late"), times("stale")) == ([at("12:00")], [at("01:00")], [])
    assert server.states("stale") == ["cancelled:paused", "skipped_stale:late"]
    for action in ("cancel", "pause", "resume"):
        assert server.refusal("POST", f"/v1/schedules/late/{action}")["code"] == "state_conflict"


def test_cancel_settles_retries_and_lists_what_it_cannot_recall(server, put, receiver):
    receiver.answer = 500
    put("retrying", cron="0 * * * *", retry={"initialDelaySeconds": 600})
    put("fails", at=at("01:05"))
    put("succeeds", at=at("01:05"))
    server.advance(at("01:00"))
    assert server.control("retrying", "cancel")["inFlight"] == []
    assert server.control("retrying", "cancel")["schedule"]["status"] == "cancelled"

    receiver.hold()
    held = receiver.answer
    receiver.answer = lambda call: held(call) and (500 if call.path == "/fails" else 200)
    server.advance(at("01:05"), wait=False)
    for call in receiver.wait_for(3)[1:]:
        assert server.control(call.path[1:], "cancel")["inFlight"] == [call.webhook_id]
        assert server.control(call.path[1:], "cancel")["inFlight"] == [call.webhook_id]
    receiver.release()
    eventually(lambda: not server.items("/v1/occurrences", state="dispatching"))
    server.advance(at("00:00", day=3))

    assert len(receiver.calls) == 3
    assert server.states("retrying") == ["cancelled:cancelled"] * 2
    assert (server.states("fails"), server.states("succeeds")) == (["cancelled:cancelled"], ["succeeded"])
    assert server.schedule("succeeds")["status"] == "cancelled"
    assert server.refusal("POST", "/v1/schedules/fails/trigger")["code"] == "state_conflict"


def test_delete_erases_history_and_frees_the_key_even_during_a_call(server, put, receiver):
    endpoint = server.add_endpoint(receiver.url("/gone"), maxConcurrency=1)
    first = put("gone", cron="0 * * * *", labels={"team": "mail"})["schedule"]
    server.control("gone", "pause")
    server.control("gone", "resume")
    server.advance(at("01:00"))
    receiver.hold(then=500)
    server.advance(at("02:00"), wait=False)
    open_id = receiver.wait_for(2)[1].webhook_id

    assert server.call("DELETE", "/v1/schedules/gone") == {
        "inFlight": [open_id],
        "result": "deleted",
        "warnings": [],
    }
    receiver.answer = 200
    receiver.release()
    eventually(lambda: server.get(f"/v1/endpoints/{endpoint}")["endpoint"]["openCalls"] == 0)

    for path in (f"/v1/schedules/{first['id']}", f"/v1/occurrences/{open_id}/attempts"):
        assert server.refusal("GET", path)["code"] == "not_found"
    assert server.items("/v1/occurrences") == []
    assert [each["type"] for each in server.items("/v1/events")] == ["schedule.deleted", "endpoint.created"]
    again = put("gone", at=at("02:00"))
    assert (again["result"], again["schedule"]["revision"]) == ("created", 1)
    assert server.items("/v1/schedules", label="team=mail") == []
    server.advance(at("05:00"))
    assert [call.webhook_id for call in receiver.calls[2:]] == [again["occurrence"]["id"]]


def test_trigger_and_replay_run_the_current_definition_and_leave_the_plan_alone(server, put, calls):
    strict = {"cron": "0 1 * * *", "lateness": {"maxStalenessSeconds": 1}}
    first = put("daily", **strict, data="old")["occurrence"]["id"]
    assert server.refusal("POST", f"/v1/occurrences/{first}/replay")["code"] == "state_conflict"
    server.advance(at("05:00"))
    planned = put("daily", **strict, data="new")["occurrence"]

    triggered = server.control("daily", "trigger")["occurrence"]
    server.advance(at("06:00"))
    assert server.get("/v1/schedules/daily")["occurrence"] == planned
    server.control("daily", "pause")
    replayed = server.post(f"/v1/occurrences/{first}/replay")["occurrence"]
    server.advance(at("07:00"))

    assert [(call.webhook_id, call.planned_for, call.json["data"]) for call in calls("daily")] == [
        (first, at("01:00"), "old"),
        (triggered["id"], at("05:00"), "new"),
        (replayed["id"], at("01:00"), "new"),
    ]
    assert (triggered["origin"], replayed["origin"], replayed["dueAt"]) == ("trigger", "replay", at("06:00"))
    assert server.get(f"/v1/occurrences/{first}")["occurrence"]["replayedAs"] == replayed["id"]
    assert server.schedule("daily")["status"] == "paused"


def test_a_trigger_is_never_too_late_and_does_not_use_up_a_one_shot(server, put, times, endpoint_control):
    put("once", at=at("01:00", day=9), lateness={"maxStalenessSeconds": 1})
    endpoint_control("pause", "once")
    server.control("once", "trigger")
    server.advance(at("00:00", day=5))
    endpoint_control("resume", "once")
    server.advance(at("00:00", day=10))
    server.control("once", "trigger")
    server.advance(at("00:00", day=10))

    assert times("once") == [at("00:00"), at("01:00", day=9), at("00:00", day=10)]
    assert server.schedule("once")["status"] == "completed"


def test_a_schedule_cannot_come_back_to_a_deleted_endpoint(server, put):
    path = f"/v1/endpoints/{put('daily', cron='@daily')['schedule']['endpoint']}"
    assert server.refusal("DELETE", path)["code"] == "state_conflict"
    server.control("daily", "cancel")
    server.call("DELETE", path)

    assert server.refusal("POST", "/v1/schedules/daily/resume")["code"] == "state_conflict"
    assert put("daily", cron="@daily")["schedule"]["status"] == "active"


def test_a_dismissal_takes_effect_once_under_an_idempotency_key(server, put):
    late = put("late", at="2026-01-01T00:00:00Z")["occurrence"]["id"]
    server.advance(at("00:00"))
    path, headers = f"/v1/occurrences/{late}/dismiss", {"Idempotency-Key": "once"}

    assert server.call("POST", path, headers=headers) == server.call("POST", path, headers=headers)
    assert server.refusal("POST", "/v1/schedules/late/trigger", headers=headers)["status"] == 422
