from tests.scheduling.january import at
from tests.support.marks import only_sqlite
from tests.support.waiting import eventually


def test_nothing_starts_after_expires_at(server, put, times, receiver, endpoint_control):
    receiver.answer = lambda call: 500 if call.path == "/retrying" else 200
    expiry = {"expiresAt": at("03:00")}
    put("hourly", cron="@hourly", **expiry)
    put("retrying", at=at("02:00"), retry={"initialDelaySeconds": 7200}, **expiry)
    put("held", at=at("02:00"), **expiry)
    assert [each["code"] for each in put("after", at=at("04:00"), **expiry)["warnings"]] == ["expires_first"]
    endpoint_control("pause", "held")

    server.advance(at("03:01"))

    assert times("hourly") == [at("01:00"), at("02:00"), at("03:00")]
    assert server.states("retrying") == ["terminal_failed"]
    assert server.states("held") == server.states("after") == ["skipped_stale:expired"]
    assert {each["status"] for each in server.items("/v1/schedules")} == {"completed"}
    for path, body in (
        ("schedules/hourly/trigger", None),
        ("schedules/hourly/backfill", {"from": at("00:00"), "to": at("01:00")}),
        (f"occurrences/{server.history('retrying')[0]['id']}/replay", None),
    ):
        assert server.refusal("POST", f"/v1/{path}", body)["code"] == "state_conflict"
    endpoint_control("resume", "held")
    server.advance(at("09:00"))
    assert len(receiver.calls) == 4


@only_sqlite
def test_every_run_that_waits_at_a_paused_endpoint_expires(server, put, receiver, endpoint_control):
    for key, fields in (("planned", {"at": at("04:00")}), ("paused", {"cron": "@daily", "paused": True})):
        put(key, **fields, expiresAt=at("03:00"))
        endpoint_control("pause", key)
        for _ in range(65):  # more than an agenda holds
            server.control(key, "trigger")

    server.advance(at("05:00"), outage=True)

    eventually(lambda: {*server.states("planned"), *server.states("paused")} == {"skipped_stale:expired"})
    assert receiver.calls == []
