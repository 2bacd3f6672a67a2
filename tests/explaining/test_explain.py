"""The causes that the random histories do not reach."""

from duebell.service.history import explain as explaining
from tests.explaining.asking import HOURLY, ONE_TRY, at, codes, explain, owed, replay, settle
from tests.support.api import Api
from tests.support.marks import only_sqlite
from tests.support.waiting import eventually

pytestmark = only_sqlite


def test_times_outside_the_bounds(server, endpoint):
    server.advance(at("01:30"))
    server.put_many(
        {
            "period": {**HOURLY, "startsAt": at("03:00"), "endsAt": at("04:00"), "endpoint": endpoint},
            "twice": {**HOURLY, "maxOccurrences": 2, "endpoint": endpoint},
            "expiring": {**HOURLY, "expiresAt": at("02:30"), "endpoint": endpoint},
        }
    )
    assert codes(server, "twice", "02:00", "03:00", "04:00") == ["planned", "planned", "out_of_bounds"]
    server.advance(at("06:00"))

    assert codes(server, "period", "01:00", "02:00", "03:00") == ["before_creation", "out_of_bounds", "ran"]
    assert codes(server, "period", "05:00") == ["out_of_bounds"]
    assert codes(server, "twice", "01:00", "03:00", "04:00") == ["before_creation", "ran", "out_of_bounds"]
    assert codes(server, "expiring", "02:00", "03:00") == ["ran", "expired"]


def test_a_date_stays_closed_after_its_calendar_has_changed(server, endpoint):
    server.call("PUT", "/v1/calendars/office", {"closed": ["2027-01-04"]})
    server.put("job", cron="0 9 * * *", calendar={"name": "office"}, endpoint=endpoint)
    server.advance(at("12:00", day=5))
    server.call("PUT", "/v1/calendars/office", {"closed": ["2027-01-07"]})

    found = [explain(server, "job", at("09:00", day))["code"] for day in (4, 5, 6, 7)]
    assert found == ["closed_date", "ran", "planned", "closed_date"]


def test_a_pause_says_who_even_once_its_event_has_been_pruned(start_server, receiver):
    server = start_server(retention_days=2)
    made = server.post("/v1/keys", {"scopes": ["schedules:write"], "description": "on call"})
    server.put("job", cron="0 9 * * *", url=receiver.url())
    server.advance(at("12:00"))
    Api(server.url, made["secret"]).control("job", "pause")
    server.advance(at("12:00", day=9))
    eventually(lambda: server.items("/v1/events", type="schedule.paused") == [])
    server.control("job", "resume")

    for day in (2, 9):
        answer = explain(server, "job", at("09:00", day))
        assert (answer["code"], answer["event"]["actor"]["id"]) == ("paused", made["key"]["id"])
        assert f"paused at {at('12:00')} by the key on call" in answer["detail"]
    assert codes(server, "job", "09:00") == ["older_than_retention"]


def test_a_schedule_made_paused_says_who_made_it(server, endpoint):
    server.put("job", **HOURLY, endpoint=endpoint, paused=True)
    server.advance(at("01:10"))

    answer = explain(server, "job", at("01:00"))
    assert (answer["code"], answer["event"]["type"]) == ("paused", "schedule.created")


def test_a_skip_and_a_pause_with_an_end(server, endpoint):
    server.put("job", **HOURLY, endpoint=endpoint)
    server.control("job", "skip")
    assert codes(server, "job", "01:00", "02:00") == ["skipped_on_request", "planned"]
    server.advance(at("01:10"))
    server.post("/v1/schedules/job/pause", {"until": at("03:00")})
    assert codes(server, "job", "02:00", "03:00") == ["paused", "planned"]
    server.advance(at("03:10"))

    assert codes(server, "job", "01:00", "02:00", "03:00") == ["skipped_on_request", "paused", "ran"]
    assert explain(server, "job", at("01:00"))["event"]["type"] == "schedule.skipped"
    assert server.items("/v1/events", type="schedule.resumed")[0]["actor"]["type"] == "system"


def test_a_spread_run_is_found_by_its_due_time_and_explained_when_withdrawn(server, endpoint):
    spread = {"cron": "0 1 * * *", "spreadSeconds": 3600, "endpoint": endpoint}
    made = [server.put(f"n{n}", **spread)["occurrence"] for n in range(8)]
    latest = max(made, key=lambda each: each["dueAt"])
    assert explain(server, latest["schedule"], latest["dueAt"])["occurrence"]["id"] == latest["id"]

    server.advance(at("01:00:01"))
    server.control(latest["schedule"], "pause")
    server.advance(at("03:00"))

    assert codes(server, latest["schedule"], "01:00") == ["paused"]


def test_a_whole_minute_finds_the_time_or_trigger_within_it(server, endpoint):
    server.advance(at("00:00:20"))
    server.put("job", everySeconds=3600, endpoint=endpoint)
    server.advance(at("01:30:15"))
    server.control("job", "trigger")
    settle(server)

    found = [explain(server, "job", at(time)) for time in ("01:00", "01:30", "01:00:19")]
    assert [(each["code"], each["plannedFor"]) for each in found] == [
        ("ran", at("01:00:20")),
        ("ran", at("01:30:15")),
        ("not_a_time", at("01:00:19")),
    ]


def test_passed_over_leaves_out_what_ran_and_is_found_behind_backfills(server, endpoint, monkeypatch):
    monkeypatch.setattr(explaining, "_PAGE", 2)
    lateness = {"policy": "catchUp", "maxStalenessSeconds": 1800}
    server.put("job", **HOURLY, endpoint=endpoint, lateness=lateness)
    server.put("expiring", **HOURLY, endpoint=endpoint, expiresAt=at("03:30"))
    server.advance(at("07:10"), outage=True)
    server.post("/v1/schedules/job/backfill", {"from": at("02:00"), "to": at("05:00")})
    settle(server)

    assert codes(server, "job", "01:00", "05:00", "06:00", "07:00") == [
        "skipped_late",
        "ran",
        "passed_over",
        "ran",
    ]
    assert codes(server, "expiring", "01:00", "02:00", "04:00") == ["expired", "passed_over", "expired"]


def test_a_day_that_has_run_under_once_per_day(server, endpoint):
    server.put("daily", cron="0 1 * * *", oncePerDay=True, endpoint=endpoint)
    server.advance(at("02:00"))
    server.put("daily", cron="0 9 * * *", oncePerDay=True, endpoint=endpoint)
    assert codes(server, "daily", "09:00") == ["already_ran"]


def test_a_failure_names_its_newest_replay_and_an_edit_names_the_timing(server, receiver, endpoint):
    receiver.answer = 500
    server.put("job", at=at("01:00"), endpoint=endpoint, **ONE_TRY)
    server.advance(at("01:10"))
    again = replay(server, owed(server)[0])
    settle(server)
    server.put("job", cron="30 9 * * *", endpoint=endpoint)

    failed, no_time = (explain(server, "job", at(time)) for time in ("01:00", "02:00"))
    assert (failed["code"], failed["occurrence"]["id"]) == ("failed", again["id"])
    assert "still owed" in failed["detail"]
    assert (no_time["code"], no_time["event"]["data"]["revision"]) == ("not_a_time", 2)


def test_bad_questions_are_refused_and_the_ends_of_time_are_answered(server, endpoint):
    server.put("job", cron="@daily", spreadSeconds=60, endpoint=endpoint)

    for query in ("", "?at=yesterday", "?at=2027-01-01T09:00"):
        assert server.refusal("GET", f"/v1/schedules/job/explain{query}")["code"] == "invalid_request"
    assert server.refusal("GET", f"/v1/schedules/absent/explain?at={at('01:00')}")["code"] == "not_found"
    assert explain(server, "job", "1970-01-01T00:00:00Z")["code"] == "older_than_retention"
    assert explain(server, "job", "2999-12-31T23:59:00Z")["code"] == "not_a_time"
