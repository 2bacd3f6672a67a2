from datetime import datetime, timedelta
from itertools import count

from duebell.rules.schedules.plan import spread_offset
from tests.scheduling.january import at


def test_each_kind_reads_back_and_runs_at_its_times_and_no_sooner(server, put, times):
    server.advance(at("00:00:10"))
    london = {"cron": " 0 * * * FRI ", "timeZone": "europe/london"}
    kinds = {
        "at": ({"at": "2027-01-01T03:00:00.1239+02:00"}, {"kind": "at", "at": at("01:00:00.123")}),
        "delay": ({"delaySeconds": 3600, "cron": None}, {"kind": "at", "at": at("01:00:10")}),
        "local": (
            {"at": "2027-01-01T06:30", "timeZone": "Asia/Calcutta"},
            {"kind": "at", "at": at("01:00"), "localTime": "2027-01-01T06:30:00", "timeZone": "Asia/Kolkata"},
        ),
        "every": ({"everySeconds": 3600}, {"kind": "every", "everySeconds": 3600}),
        "cron": (london, {"kind": "cron", "cron": "0 * * * FRI", "timeZone": "Europe/London"}),
    }
    for key, (timing, recurrence) in kinds.items():
        answer = put(key, **timing)
        assert answer["schedule"]["recurrence"] == recurrence
        assert answer["occurrence"]["state"] == "planned"
        assert answer["occurrence"]["dueAt"] == answer["schedule"]["nextRunAt"]

    server.advance(at("00:59:59.999"))
    assert [key for key in kinds if times(key)] == []
    server.advance(at("02:30"))

    assert {key: times(key) for key in kinds} == {
        "at": [at("01:00:00.123")],
        "delay": [at("01:00:10")],
        "local": [at("01:00")],
        "every": [at("01:00:10"), at("02:00:10")],
        "cron": [at("01:00"), at("02:00")],
    }
    done, going = server.get("/v1/schedules/at"), server.get("/v1/schedules/cron")
    assert (done["schedule"]["status"], done["schedule"]["nextRunAt"]) == ("completed", None)
    assert done["occurrence"]["state"] == "succeeded"
    assert (going["schedule"]["status"], going["occurrence"]["plannedFor"]) == ("active", at("03:00"))


def test_bounds_are_inclusive_and_a_start_anchors_the_grid(server, put, times):
    put("window", cron="0 * * * *", startsAt=at("02:00"), endsAt=at("03:00"))
    put("anchored", everySeconds=7200, startsAt=at("00:20"))
    put("past", everySeconds=7200, startsAt="2026-06-01T01:45:00Z")
    put("twice", cron="0 * * * *", maxOccurrences=2)
    over = put("over", cron="0 * * * *", endsAt="2026-06-01T00:00:00Z")

    server.advance(at("04:30"))

    assert times("window") == [at("02:00"), at("03:00")]
    assert times("anchored") == [at("00:20"), at("02:20"), at("04:20")]
    assert times("past") == [at("01:45"), at("03:45")]
    assert times("twice") == [at("01:00"), at("02:00")]
    assert [server.schedule(key)["status"] for key in ("window", "twice", "over")] == ["completed"] * 3
    assert [each["code"] for each in over["warnings"]] == ["nothing_planned"]


def test_the_count_of_times_includes_skipped_ones_and_survives_replace(server, put, times):
    put("limited", cron="0 * * * *", maxOccurrences=3)
    server.advance(at("02:30"), outage=True)
    server.control("limited", "trigger")
    server.advance(at("03:30"))
    put("limited", everySeconds=3600, maxOccurrences=3)
    server.advance(at("09:00"))

    assert times("limited") == [at("02:30"), at("03:00"), at("04:30")]
    assert server.schedule("limited")["status"] == "completed"
    assert put("limited", everySeconds=3600, maxOccurrences=4)["schedule"]["nextRunAt"] == at("09:30")


def test_spread_delays_each_run_by_a_stable_offset_within_the_gap(server, put, times):
    keys = [f"user{number}" for number in range(8)]
    for key in keys:
        put(key, cron="0 1,2 * * *", spreadSeconds=1800)
    put("dense", cron="0,10,20 1 * * *", spreadSeconds=86_400, maxOccurrences=2)

    server.advance(at("03:00"))

    def offsets(key):
        return {_read(each["dueAt"]) - _read(each["plannedFor"]) for each in server.history(key)}

    for key in keys:
        (offset,) = offsets(key)
        assert offset <= timedelta(minutes=30)
        assert times(key) == [at("01:00"), at("02:00")]
        assert all(each["settledAt"] == each["dueAt"] for each in server.history(key)[:2])
    assert len({offset for key in keys for offset in offsets(key)}) > 4
    assert times("dense") == [at("01:00"), at("01:10")]
    assert max(offsets("dense")) < timedelta(minutes=10)


def test_a_run_inside_its_spread_survives_an_edit_and_a_pause(server, put, times):
    definition = {"cron": "0 1 * * *", "spreadSeconds": 80_000}
    keys = ("edited", "resumed", "unspread")
    for key in keys:
        while put(key, **definition)["occurrence"]["dueAt"] <= at("01:00:01"):
            server.call("DELETE", f"/v1/schedules/{key}")
    server.advance(at("01:00:01"))

    put("edited", **definition, data="new")
    server.control("resumed", "pause")
    server.control("resumed", "resume")
    put("unspread", cron="0 1 * * *")
    server.advance(at("00:00", day=2))

    assert [times(key) for key in keys] == [[at("01:00")]] * 3


def test_a_waiting_run_that_a_new_spread_puts_off_is_planned_again_and_counts_once(
    server, put, times, endpoint_control
):
    twice = {"cron": "0 1 * * *", "maxOccurrences": 2}
    put("daily", **twice)
    endpoint_control("pause", "daily")
    server.advance(at("01:00"))

    id = server.schedule("daily")["id"]
    seconds = next(each for each in count(80_000) if spread_offset(id, each))  # an offset can be zero
    shown = put("daily", **twice, spreadSeconds=seconds)["occurrence"]

    assert (shown["state"], shown["plannedFor"]) == ("planned", at("01:00"))
    assert "due" not in server.states("daily")
    endpoint_control("resume", "daily")
    server.advance(at("00:00", day=5))
    assert times("daily") == [at("01:00"), at("01:00", day=2)]


def test_a_past_time_is_warned_about_and_runs_only_inside_the_window(server, put, times):
    recent, old = put("recent", at="2026-12-31T00:00:00Z"), put("old", at="2026-12-30T23:59:59.999Z")
    server.advance(at("00:00"))

    assert [each["code"] for each in recent["warnings"] + old["warnings"]] == ["at_in_past"] * 2
    assert (server.states("recent"), server.states("old")) == (["succeeded"], ["skipped_stale:late"])
    assert times("old") == []
    assert server.schedule("old")["status"] == "completed"


def _read(instant: str) -> datetime:
    return datetime.fromisoformat(instant)
