from datetime import datetime
from itertools import pairwise

from standardwebhooks import Webhook

from tests.scheduling.january import at


def waits(server, key) -> list[float]:
    attempts = server.attempts(server.history(key)[0]["id"])
    starts = [datetime.fromisoformat(each["startedAt"]) for each in attempts]
    return [(later - earlier).total_seconds() for earlier, later in pairwise(starts)]


def test_retries_back_off_fourfold_and_repeat_the_same_signed_message(server, put, calls, receiver):
    receiver.answer = (503, {}, b"busy\0" + b"x" * 2000)
    secret = put("once", delaySeconds=0, data={"user": 42})["secret"]
    put("yearly", cron="1 0 1 1 *")
    server.advance(at("00:00"))
    (waiting,) = server.history("once")
    assert (waiting["state"], waiting["attemptCount"]) == ("retry_wait", 1)
    assert at("00:00:05") <= waiting["nextAttemptAt"] <= at("00:00:06")

    server.advance(at("00:00", day=3))

    for wait, step in zip(waits(server, "once"), range(9), strict=True):
        assert min(5 * 4**step, 21_600) <= wait <= min(6 * 4**step, 21_600)
    assert len(calls("yearly")) == 7
    assert [call.headers["duebell-attempt"] for call in calls("once")] == [str(each) for each in range(1, 11)]
    assert {(call.webhook_id, call.body) for call in calls("once")} == {
        (waiting["id"], calls("once")[0].body)
    }
    for call in calls("once"):
        Webhook(secret).verify(call.body, call.headers)
    assert (server.states("once"), server.schedule("once")["status"]) == (["terminal_failed"], "completed")
    last = server.items(f"/v1/occurrences/{waiting['id']}/attempts", limit=3)[9]
    assert (last["outcome"], last["responseStatus"], last["error"]) == ("failed", 503, "http_status")
    assert last["responseBody"] == "busy\ufffd" + "x" * 1019


def test_the_answer_and_the_settings_shape_the_retries(server, put, calls, receiver):
    answers = {
        "/asks": (429, {"Retry-After": "100"}, b""),
        "/asks-too-much": (429, {"Retry-After": "9" * 30}, b""),
        "/asks-for-less": (429, {"Retry-After": "1"}, b""),
        "/redirect": (302, {"Location": receiver.url("/elsewhere")}, b""),
        "/gone": 410,
    }
    receiver.answer = lambda call: answers.get(call.path, 500)
    for key in ("asks", "asks-too-much", "asks-for-less", "redirect"):
        put(key, delaySeconds=0, retry={"maxAttempts": 2, "maxDelaySeconds": 300})
    put("gone", cron="0 * * * *")
    put("at-most-once", delaySeconds=0, retry={"maxAttempts": 1})
    put("ages", delaySeconds=0, retry={"maxAgeSeconds": 60})
    capped = put("capped", delaySeconds=0, retry={"initialDelaySeconds": 86_400})

    server.advance(at("02:00"))

    assert (waits(server, "asks"), waits(server, "asks-too-much")) == ([100], [300])
    assert 5 <= waits(server, "asks-for-less")[0] <= 6
    assert [len(calls(key)) for key in ("redirect", "elsewhere", "at-most-once", "ages")] == [2, 0, 1, 3]
    assert (server.states("gone"), len(calls("gone"))) == (["terminal_failed"] * 2 + ["planned"], 2)
    assert [each["code"] for each in capped["warnings"]] == ["delay_capped"]


def test_a_retry_that_an_outage_made_too_old_does_not_start(server, put, receiver):
    receiver.answer = 500
    put("ages", delaySeconds=0, retry={"maxAgeSeconds": 60})
    server.advance(at("00:01:01"), outage=True)

    assert (server.states("ages"), len(receiver.calls)) == (["terminal_failed"], 1)


def test_an_attempt_without_an_answer_is_ambiguous(server, put, calls, receiver):
    def hang_up(call):
        raise ConnectionAbortedError

    receiver.hold()
    held = receiver.answer
    receiver.answer = lambda call: held(call) if call.path == "/slow" else hang_up(call)
    put("stops", delaySeconds=0, retry={"onAmbiguous": "stop"})
    put("retries", delaySeconds=0, retry={"maxAttempts": 2})
    put("slow", delaySeconds=0, retry={"maxAttempts": 1}, delivery={"maxDurationSeconds": 1})

    server.advance(at("01:00"))

    assert [server.states(key) for key in ("stops", "retries", "slow")] == [["ambiguous"]] * 3
    assert [len(calls(key)) for key in ("stops", "retries")] == [1, 2]
    (attempt,) = server.attempts(server.history("slow")[0]["id"])
    assert (attempt["outcome"], attempt["error"]) == ("ambiguous", "response_timeout")
