"""Skips, and pauses that end by themselves."""

import pytest

from tests.scheduling.january import at
from tests.support.marks import only_sqlite

DAILY = {"cron": "0 9 * * *"}
CATCH_UP = {"lateness": {"policy": "catchUp"}}


@pytest.fixture
def skip(server):
    return lambda key, time=None, action="skip": server.post(
        f"/v1/schedules/{key}/{action}", {"plannedFor": time}
    )["schedule"]


@pytest.fixture
def pause(server):
    return lambda key, until: server.post(f"/v1/schedules/{key}/pause", {"until": until})["schedule"]


def test_a_skipped_time_is_passed_over_and_settles_as_skipped(server, put, times, skip):
    put("a", **DAILY)
    skip("a")
    skip("a", at("09:00", 4))
    skip("a", at("09:00", 4))
    shown = skip("a")
    assert shown["skips"] == [at("09:00", day) for day in (1, 2, 4)]
    assert shown["nextRunAt"] == at("09:00", 3) == server.get("/v1/schedules/a/upcoming")["times"][0]["at"]
    assert skip("a", at("09:00", 2), "unskip")["nextRunAt"] == at("09:00", 2)

    server.advance(at("10:00", 4))

    assert times("a") == [at("09:00", 2), at("09:00", 3)]
    assert server.states("a") == [
        "cancelled:skipped",
        "succeeded",
        "succeeded",
        "cancelled:skipped",
        "planned",
    ]
    shown = server.schedule("a")
    assert (shown["skips"], shown["lastRun"]) == ([], {"plannedFor": at("09:00", 3), "state": "succeeded"})


@only_sqlite
def test_only_a_hundred_times_to_come_can_be_skipped(server, put, skip):
    put("a", everySeconds=3600)
    for time in (at("01:30"), "2026-12-31T23:00:00Z"):
        assert (
            server.refusal("POST", "/v1/schedules/a/skip", {"plannedFor": time})["code"] == "invalid_request"
        )
    for _ in range(100):
        skip("a")
    assert server.refusal("POST", "/v1/schedules/a/skip")["code"] == "state_conflict"
    assert skip("a", action="unskip")["nextRunAt"] == at("01:00")
    server.control("a", "cancel")
    assert server.refusal("POST", "/v1/schedules/a/skip")["code"] == "state_conflict"


@only_sqlite
def test_a_skip_survives_a_pause_and_any_replace_that_keeps_its_time(server, put, skip):
    put("a", **DAILY)
    skip("a", at("09:00", 2))
    for fields in (
        DAILY | {"data": 1, "spreadSeconds": 600},
        {"everySeconds": 3600},
        {"cron": "@hourly", "timeZone": "Europe/Berlin"},
        {"cron": "@hourly", "timeZone": "Asia/Tokyo"},
        {"at": at("09:00", 2)},
        DAILY,
    ):
        assert put("a", **fields)["schedule"]["skips"] == [at("09:00", 2)], fields
    server.control("a", "pause")
    assert server.control("a", "resume")["schedule"]["skips"] == [at("09:00", 2)]
    assert put("a", **DAILY, timeZone="Europe/Berlin")["schedule"]["skips"] == [at("08:00", 2)]
    assert put("a", cron="0 10 * * *")["schedule"]["skips"] == []


@only_sqlite
def test_spread_waiting_and_one_shot_times_can_be_skipped(server, put, receiver, skip, endpoint_control):
    shown = put("spread", **DAILY, spreadSeconds=3600)["schedule"]
    assert skip("spread", shown["nextRunAt"])["skips"] == [at("09:00")]
    put("once", at=at("09:00"))
    assert skip("once")["nextRunAt"] is None
    put("waiting", **DAILY)
    endpoint_control("pause", "waiting")
    server.advance(at("11:00"))

    skip("waiting", at("09:00"))
    endpoint_control("resume", "waiting")
    put("once", at=at("09:00"), data=1)
    server.advance(at("12:00"))

    assert receiver.calls == []
    assert [server.states(key)[0] for key in ("spread", "once", "waiting")] == ["cancelled:skipped"] * 3


@only_sqlite
def test_no_outage_runs_a_skipped_time(server, put, times, skip):
    for key, day in (("first", 1), ("newest", 3), ("between", 2)):
        put(key, **DAILY, **CATCH_UP)
        skip(key, at("09:00", day))

    server.advance(at("10:00", 3), outage=True)

    assert [times(key) for key in ("first", "newest", "between")] == [[at("09:00", 3)], [], [at("09:00", 3)]]
    assert server.schedule("between")["skips"] == []


def test_a_pause_ends_by_itself_at_the_first_time_from_then(server, put, times, skip, pause):
    for key in ("a", "extended", "skipping"):
        put(key, **DAILY)
        shown = pause(key, at("09:00", 3))
    assert (shown["status"], shown["pausedUntil"]) == ("paused", at("09:00", 3))
    assert (
        server.refusal("POST", "/v1/schedules/a/pause", {"until": at("00:00")})["code"] == "invalid_request"
    )
    assert server.control("extended", "pause")["schedule"]["pausedUntil"] is None
    assert skip("skipping")["skips"] == [at("09:00", 3)]
    assert put("a", **DAILY, data=1)["schedule"]["pausedUntil"] == at("09:00", 3)
    forecast = server.get("/v1/forecast", hours=96)
    assert [(each["at"], each["calls"]) for each in forecast["buckets"]] == [
        (at("09:00", 3), 1),
        (at("09:00", 4), 2),
    ]

    server.advance(at("10:00", 4))

    assert times("a") == [at("09:00", 3), at("09:00", 4)]
    assert (times("extended"), times("skipping")) == ([], [at("09:00", 4)])
    assert (server.schedule("a")["status"], server.schedule("a")["pausedUntil"]) == ("active", None)
    assert len(server.items("/v1/events", type="schedule.resumed", schedule="a")) == 1


@only_sqlite
def test_times_after_a_pause_that_ended_in_an_outage_are_late(server, put, times, pause):
    wanted = {
        "one-missed": (DAILY, at("00:00", 4), [at("09:00", 4)]),
        "two-missed": (DAILY, at("00:00", 3), []),
        "catching-up": (DAILY | CATCH_UP, at("00:00", 3), [at("09:00", 4)]),
        "once": ({"at": at("09:00", 4)}, at("00:00", 3), [at("09:00", 4)]),
    }
    for key, (fields, until, _) in wanted.items():
        put(key, **fields)
        pause(key, until)

    server.advance(at("10:00", 4), outage=True)

    assert {key: times(key) for key in wanted} == {key: each[2] for key, each in wanted.items()}
    assert server.schedule("two-missed")["nextRunAt"] == at("09:00", 5)
