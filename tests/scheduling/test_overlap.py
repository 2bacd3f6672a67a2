from tests.scheduling.january import at
from tests.support.waiting import eventually


def long_hourly(on_overlap: str, seconds: int = 600, **more) -> dict:
    return {"cron": "0 * * * *", "delivery": {"maxDurationSeconds": seconds, "onOverlap": on_overlap}, **more}


def test_each_policy_while_a_call_is_open(server, put, receiver, times):
    put("skip", cron="0 * * * *", delivery={"maxDurationSeconds": 600})
    put("queue", **long_hourly("queue"))
    put("allow", **long_hourly("allow"))
    short = put("short", **long_hourly("skip", seconds=30))
    assert [each["code"] for each in short["warnings"]] == ["overlap_ignored"]
    receiver.hold()

    server.advance(at("03:00"), wait=False)

    assert server.states("skip") == ["dispatching", "skipped_overlap", "skipped_overlap", "planned"]
    assert server.states("queue") == ["dispatching", "skipped_stale:late", "due", "planned"]
    assert server.states("allow") == server.states("short") == ["dispatching"] * 3 + ["planned"]
    receiver.release()
    eventually(lambda: server.states("queue")[2] == "succeeded")
    assert times("queue") == [at("01:00"), at("03:00")]


def test_a_retry_of_any_revision_overlaps_and_a_trigger_waits_for_it(server, put, receiver, times):
    put("skip", **long_hourly("skip"))
    put("queue", **long_hourly("queue"))
    put("stale", **long_hourly("queue", lateness={"maxStalenessSeconds": 60}))
    receiver.answer = (503, {"Retry-After": 4000}, b"")
    server.advance(at("01:30"))
    receiver.answer = 200
    put("skip", **long_hourly("skip", data="revised"))
    server.control("skip", "trigger")

    server.advance(at("02:05"))
    assert [len(times(key)) for key in ("skip", "queue", "stale")] == [1, 1, 1]
    server.advance(at("02:30"))

    assert times("skip") == [at("01:00"), at("01:00"), at("01:30")]
    assert "skipped_overlap" in server.states("skip")
    assert times("queue") == [at("01:00"), at("01:00"), at("02:00")]
    assert server.states("stale") == ["succeeded", "skipped_stale:late", "planned"]


def test_overlap_is_judged_again_when_a_waiting_run_is_claimed(server, put, receiver, endpoint_control):
    put("skip", **long_hourly("skip"))
    endpoint_control("pause", "skip")
    server.control("skip", "trigger")
    server.advance(at("01:00"))
    assert server.states("skip") == ["due", "due", "planned"]

    endpoint_control("resume", "skip")
    server.advance(at("01:00"))

    assert server.states("skip") == ["succeeded", "skipped_overlap", "planned"]
    assert len(receiver.calls) == 1


def test_one_runs_back_off_does_not_silence_a_receiver_that_has_recovered(server, put, receiver):
    put("outbox", cron="*/5 * * * *", delivery={"maxDurationSeconds": 600}, retry={"maxAttempts": 50})
    receiver.answer = 503
    server.advance(at("00:46"))
    receiver.answer = 200
    receiver.calls.clear()

    server.advance(at("01:00"))

    assert receiver.times() == [at("00:05"), at("00:55"), at("01:00")]
    assert server.attempts(receiver.calls[0].webhook_id)[-1]["startedAt"] == at("00:50")
