"""The next runs that a dry run or `upcoming` shows are the ones that then happen."""

from tests.support.marks import only_sqlite

pytestmark = only_sqlite


def upcoming(server, **patch):
    answer = server.call("PATCH", "/v1/schedules/job?dryRun=true&upcoming=5", patch)
    return [each["at"] for each in answer["upcoming"]]


def test_they_have_the_spread_and_what_is_left_of_the_limit(server, receiver):
    server.put("job", cron="0 9 * * *", maxOccurrences=9, url=receiver.url())
    server.advance("2027-01-02T12:00:00Z")
    edit = {"maxOccurrences": 4, "spreadSeconds": 7200}

    promised = upcoming(server, **edit)
    server.call("PATCH", "/v1/schedules/job", edit)
    listed = server.call("GET", "/v1/schedules/job/upcoming")["times"]
    server.advance("2027-01-09T00:00:00Z")

    assert len(promised) == 2
    assert [each["at"] for each in listed] == promised
    assert all(each["local"][:19] == each["at"][:19] != each["plannedFor"][:19] for each in listed)
    assert [each["dueAt"] for each in server.history("job") if each["state"] == "succeeded"][2:] == promised


def test_a_paused_or_cancelled_interval_keeps_its_grid(server, receiver):
    server.put("job", everySeconds=3600, url=receiver.url())
    for action, now, first in (("pause", "02:20", "03:00"), ("cancel", "05:20", "06:00")):
        server.control("job", action)
        server.advance(f"2027-01-01T{now}:00Z")
        assert server.call("GET", "/v1/schedules/job/upcoming")["times"] == []
        for edit in ({}, {"description": "edited"}):
            assert upcoming(server, **edit)[0] == f"2027-01-01T{first}:00.000Z"
    assert server.call("PATCH", "/v1/schedules/job?upcoming=1", {})["schedule"]["status"] == "cancelled"


def test_a_one_shot_shows_a_run_only_if_it_would_be_made(server, receiver):
    server.put("job", at="2027-01-01T01:00:00Z", url=receiver.url())
    server.advance("2027-01-04T00:00:00Z")

    assert upcoming(server, description="delivered already") == []
    assert upcoming(server, at="2027-01-02T00:00:00Z") == []
    assert upcoming(server, at="2027-01-03T12:00:00Z") == ["2027-01-03T12:00:00.000Z"]


def test_upcoming_answers_as_a_preview_of_the_same_timing_does(server, receiver):
    timing = {"cron": "30 1 28 3 *", "timeZone": "Europe/London"}
    server.put("job", **timing, url=receiver.url())

    answer = server.call("GET", "/v1/schedules/job/upcoming?count=2")

    assert [each.pop("plannedFor") for each in answer["times"]] == [each["at"] for each in answer["times"]]
    assert answer == server.post("/v1/preview", timing | {"count": 2})
    assert answer["times"][0]["note"] == "gap"
