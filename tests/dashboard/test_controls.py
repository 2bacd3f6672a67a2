"""Pausing until a time, skipping, running with other fields, and backfilling."""

from tests.support.marks import only_sqlite

pytestmark = only_sqlite


def test_a_pause_ends_at_a_local_time(server, visitor, endpoint):
    server.put("job", cron="0 9 * * *", timeZone="Europe/Berlin", endpoint=endpoint)
    form = visitor.open("/schedules/job").follow("Pause until…")

    assert "This has passed" in form.press("Pause", until="2026-01-01 00:00").errors["until"]
    assert "required" in form.press("Pause", until=" ").errors["until"]
    page = form.press("Pause", until="2027-01-14 09:00")

    assert server.schedule("job")["pausedUntil"] == "2027-01-14T08:00:00.000Z"
    assert "It resumes by itself Thu 14 Jan 08:00." in page.text
    assert "Thu 14 Jan 09:00 CET" in page.text


def test_a_skip_is_of_the_time_that_was_shown(server, visitor, receiver, endpoint):
    server.put("job", cron="@daily", endpoint=endpoint)
    stale = visitor.open("/schedules/job")
    skipped = stale.press("Skip")
    assert server.schedule("job")["skips"] == ["2027-01-02T00:00:00.000Z"]
    assert "To be skipped on request." in skipped.text

    unskipped = skipped.press("Unskip")
    server.advance("2027-01-02T01:00:00Z")

    assert len(receiver.calls) == 1
    assert unskipped.press("Skip").status == 400
    assert server.schedule("job")["skips"] == []


def test_a_run_can_have_its_own_time_and_data(server, visitor, receiver, endpoint):
    server.put("job", cron="@daily", endpoint=endpoint, data={"usual": True})
    form = visitor.open("/schedules/job").follow("Run with…")

    assert "not JSON" in form.press("Run now", data="{a: 1}").errors["data"]
    form.press("Run now", plannedFor="2026-12-24 09:00", data='{"dryRun": true}')
    server.advance("2027-01-01T00:01:00Z")
    form.press("Run now")
    server.advance("2027-01-01T00:02:00Z")

    assert [(call.json["occurrence"]["plannedFor"], call.json["data"]) for call in receiver.calls] == [
        ("2026-12-24T09:00:00.000Z", {"dryRun": True}),
        ("2027-01-01T00:01:00.000Z", {"usual": True}),
    ]


def test_a_backfill_lists_its_times_and_runs_only_those(server, visitor, receiver, endpoint):
    server.put("job", cron="@daily", endpoint=endpoint, paused=True)
    period = {"from": "2026-12-29 00:00", "to": "2026-12-31 12:00"}
    stale = visitor.open("/schedules/job/backfill", **period)
    server.put("job", cron="0 6 * * *", endpoint=endpoint)
    assert "was edited after" in stale.press("Run 3 times").text

    page = visitor.open("/schedules/job/backfill", **period)
    assert "Tue 29 Dec 2026 06:00 UTC" in page.text
    assert "Times queued: 3." in page.press("Run 3 times").text
    server.advance("2027-01-01T00:01:00Z")

    assert [call.json["occurrence"]["plannedFor"][8:13] for call in receiver.calls] == [
        "29T06",
        "30T06",
        "31T06",
    ]
    assert "No time in that period is missing" in visitor.open("/schedules/job/backfill", **period).text
    assert (
        "no longer known"
        in visitor.open("/schedules/job/backfill", **{"from": "2020-01-01 00:00"}).errors["from"]
    )
