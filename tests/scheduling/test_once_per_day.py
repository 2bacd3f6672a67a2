"""Edits of a daily time, and the envelope that says which day a run is for."""

from tests.scheduling.january import at
from tests.support.marks import only_sqlite

pytestmark = only_sqlite


def once(hour, **more):
    return {"cron": f"0 {hour} * * *", "oncePerDay": True, **more}


def test_each_date_runs_once_through_edits_of_time_and_zone(server, put, times):
    edits = {
        "later": (8, once(9), [at("08:00"), at("09:00", 2)]),
        "earlier": (9, once(8), [at("09:00"), at("08:00", 2)]),
        "west": (8, once(8, timeZone="America/New_York"), [at("08:00"), at("13:00", 2)]),
        "east": (9, once(9, timeZone="Europe/Berlin"), [at("09:00"), at("08:00", 2)]),
    }
    for key, (hour, _, _) in edits.items():
        put(key, **once(hour))
    server.advance(at("08:30"))
    for data in (1, 2):
        for key, (_, edited, _) in edits.items():
            assert put(key, **edited, data=data)["warnings"] == []

    server.advance(at("23:00", 2))

    assert {key: times(key) for key in edits} == {key: each[2] for key, each in edits.items()}


def test_an_edit_keeps_today_behind_a_waiting_run_and_keeps_its_skip(server, put, times, endpoint_control):
    put("held", **once(9))
    put("skipped", **once(9, startsAt=at("00:00", 2)))
    server.control("skipped", "skip")
    endpoint_control("pause", "held")
    server.advance(at("08:30", 2))

    put("held", **once(8))
    put("skipped", **once(8))
    endpoint_control("resume", "held")
    server.advance(at("23:00", 2))

    assert (times("held"), times("skipped")) == ([at("09:00", 2)], [])


def test_without_it_an_edit_warns_that_today_is_doubled_or_dropped(server, put):
    for key, hour in (("later", 8), ("earlier", 9), ("harmless", 9)):
        put(key, cron=f"0 {hour} * * *")
    server.advance(at("08:30"))

    for key, hour, codes in (
        ("later", 9, ["runs_twice_today"]),
        ("earlier", 8, ["skips_today"]),
        ("harmless", 10, []),
    ):
        assert [each["code"] for each in put(key, cron=f"0 {hour} * * *")["warnings"]] == codes


def test_the_envelope_has_one_body_across_edits_and_attempts(server, put, calls, receiver):
    receiver.answer = 500
    retry = {"retry": {"maxAttempts": 2, "initialDelaySeconds": 600}}
    put("zoned", cron="0 9 * * *", timeZone="Europe/Berlin", **retry)
    put("utc", cron="0 8 * * *", **retry)
    put("instant", at=at("08:00"), **retry)
    server.advance(at("08:01"))
    assert server.schedule("zoned")["lastRun"] == {"plannedFor": at("08:00"), "state": "retry_wait"}
    for key in ("zoned", "utc", "instant"):
        put(key, cron="0 9 * * *", timeZone="Asia/Tokyo", data=1)

    server.advance(at("09:00"))

    for key, zone in (
        ("zoned", {"timeZone": "Europe/Berlin", "localTime": "2027-01-01T09:00"}),
        ("utc", {"timeZone": "UTC", "localTime": "2027-01-01T08:00"}),
        ("instant", {}),
    ):
        first, second = calls(key)
        assert first.body == second.body
        about = {"id": first.webhook_id, "plannedFor": at("08:00"), "origin": "schedule"}
        assert first.json["occurrence"] == about | zone
    assert server.schedule("zoned")["lastRun"] == {"plannedFor": at("08:00"), "state": "terminal_failed"}
