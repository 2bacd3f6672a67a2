from tests.scheduling.january import at

HOURLY = "0 * * * *"


def catch_up(seconds: int) -> dict:
    return {"policy": "catchUp", "maxStalenessSeconds": seconds}


def summary(server, key) -> list:
    return [(each["plannedFor"], each["state"], each["missedThrough"]) for each in server.history(key)]


def test_a_short_outage_delays_a_run_that_its_policy_still_allows(server, put):
    put("repeating", cron=HOURLY)
    put("bounded", cron=HOURLY, lateness={"maxStalenessSeconds": 3598})
    put("on-the-edge", at=at("01:00"), lateness=catch_up(3599))
    put("over-the-edge", at=at("00:59:59.999"), lateness=catch_up(3599))

    server.advance(at("01:59:59"), outage=True)

    assert summary(server, "repeating") == [(at("01:00"), "succeeded", None), (at("02:00"), "planned", None)]
    assert server.states("bounded") == ["skipped_stale:late", "planned"]
    assert server.states("on-the-edge") == ["succeeded"]
    assert server.states("over-the-edge") == ["skipped_stale:late"]


def test_after_a_long_outage_at_most_one_late_run_starts(server, put, times):
    put("skip", cron=HOURLY)
    put("oldest", cron=HOURLY, lateness={"policy": "catchUp"})
    put("newest", everySeconds=3600, lateness=catch_up(3600))
    put("neither", cron=HOURLY, lateness=catch_up(60))
    put("ended", cron=HOURLY, endsAt=at("05:00"), lateness=catch_up(3600))
    now, following = at("05:30"), (at("06:00"), "planned", None)

    server.advance(now, outage=True)

    skipped = (at("01:00"), "skipped_stale", now)
    assert summary(server, "skip") == summary(server, "neither") == [skipped, following]
    assert summary(server, "oldest") == [(at("01:00"), "succeeded", now), following]
    assert summary(server, "newest") == [skipped, (at("05:00"), "succeeded", None), following]
    assert summary(server, "ended") == [skipped, (at("05:00"), "succeeded", None)]
    assert [len(times(key)) for key in ("skip", "oldest", "newest", "neither", "ended")] == [0, 1, 1, 0, 1]


def test_a_century_of_missed_minutes_leaves_two_rows(server, put):
    put("minutely", cron="* * * * *", timeZone="Europe/London")
    server.advance("2127-01-01T00:00:30Z", outage=True)

    assert [each["plannedFor"] for each in server.history("minutely")] == [
        at("00:01"),
        "2127-01-01T00:01:00.000Z",
    ]


def test_skip_ahead_waits_for_the_next_time_or_a_day_where_there_is_none(server, put):
    put("weekly", cron="0 1 * * FRI")
    put("last-in-time", cron="0 1 2 * *", maxOccurrences=1)
    put("last-too-late", cron="0 1 1 * *", maxOccurrences=1)
    put("once-too-late", at=at("01:00"), lateness={"policy": "skipAhead"})

    server.advance(at("00:00", day=3), outage=True)

    assert server.states("weekly") == ["succeeded", "planned"]
    assert server.states("last-in-time") == ["succeeded"]
    assert server.states("last-too-late") == server.states("once-too-late") == ["skipped_stale:late"]


def test_only_one_time_waits_at_a_held_endpoint(server, put, times, endpoint_control):
    put("skip", cron=HOURLY)
    put("patient", cron=HOURLY, lateness={"policy": "catchUp"})
    put("impatient", cron=HOURLY, lateness=catch_up(6000))
    keys, late = ("skip", "patient", "impatient"), "skipped_stale:late"
    endpoint_control("pause", *keys)

    server.advance(at("03:30"))
    assert server.states("skip") == server.states("impatient") == [late, late, "due", "planned"]
    assert server.states("patient") == ["due", late, late, "planned"]

    endpoint_control("resume", *keys)
    server.advance(at("03:30"))
    assert [times(key) for key in keys] == [[at("03:00")], [at("01:00")], [at("03:00")]]


def test_retries_are_never_too_late(server, put, receiver):
    receiver.answer = 500
    put("hourly", cron=HOURLY, lateness={"maxStalenessSeconds": 1})
    server.advance(at("01:00"))
    receiver.answer = 200

    server.advance(at("00:30", day=9), outage=True)

    assert server.states("hourly") == ["succeeded", "skipped_stale:late", "planned"]
