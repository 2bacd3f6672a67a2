"""Pausing until a time, skipping, backfilling, versions, and asking why."""

import pytest


@pytest.fixture(autouse=True)
def digest(server, receiver):
    server.put("digest", cron="0 9 * * *", timeZone="Asia/Tokyo", url=receiver.url(), labels={"team": "a"})


def next_run(server):
    return server.schedule("digest")["nextRunAt"]


@pytest.mark.parametrize("until", ["2027-01-04", "2027-01-04 00:00", "Mon 2027-01-04 00:00 +09:00", "63h"])
def test_a_pause_ends_at_a_time_in_the_schedules_zone(cli, server, until):
    said = cli("schedules", "pause", "digest", "--until", until).out

    assert said.startswith("Paused digest until Mon 2027-01-04 00:00 +09:00.")
    assert server.schedule("digest")["pausedUntil"] == "2027-01-03T15:00:00.000Z"


def test_a_pause_by_filter_takes_no_local_time(cli, server):
    pause = ("schedules", "pause", "--label", "team=a", "--yes", "--until")

    assert "--until" in cli.refusal(*pause, "2027-01-04 00:00", code=2)
    assert server.schedule("digest")["status"] == "active"
    cli(*pause, "2d")
    assert "until Sun 2027-01-03 09:00 +09:00, by " in cli("schedules", "show", "digest").out


def test_a_skipped_time_does_not_run_and_explain_says_why(cli, server, receiver):
    assert cli("schedules", "skip", "digest").rows == [
        "digest will skip Sat 2027-01-02 09:00 +09:00.",
        "Next run: Sun 2027-01-03 09:00 +09:00",
    ]
    cli("schedules", "skip", "digest", "--planned-for", "2027-01-03 09:00")
    assert next_run(server) == "2027-01-04T00:00:00.000Z"
    cli("schedules", "unskip", "digest", "--planned-for", "2027-01-03 09:00")
    server.advance("2027-01-03T01:00:00Z")

    assert [call.json["occurrence"]["localTime"] for call in receiver.calls] == ["2027-01-03T09:00"]
    assert "Code skipped_on_request" in cli("explain", "digest", "2027-01-02", "09:00").rows
    assert cli("explain", "digest", "2027-01-03T00:00:00Z", "--json").json["code"] == "ran"
    assert "Last run Sun 2027-01-03 09:00 +09:00, succeeded" in cli("schedules", "show", "digest").rows
    assert "TIME" in cli.refusal("explain", "digest", "yesterday", code=2)


def test_a_trigger_has_its_own_time_and_data(cli, receiver):
    cli("schedules", "trigger", "digest", "--planned-for", "2026-12-30 09:00", "--data", '{"n": 1}')

    [call] = receiver.wait_for(1)
    assert (call.json["occurrence"]["plannedFor"], call.json["data"]) == (
        "2026-12-30T00:00:00.000Z",
        {"n": 1},
    )


def test_a_backfill_takes_whole_days_asks_and_is_safe_to_repeat(cli, server, receiver):
    server.control("digest", "pause")
    server.advance("2027-01-05T03:00:00Z")
    backfill = ("schedules", "backfill", "digest", "--since", "2027-01-04", "--until", "2027-01-05")

    listed = cli(*backfill, "--dry-run").rows
    cli(*backfill, typed="n\n", code=1)
    assert receiver.calls == []
    asked = cli(*backfill, typed="y\n").err

    assert listed == ["Mon 2027-01-04 09:00 +09:00", "Tue 2027-01-05 09:00 +09:00", "Would backfill 2 times."]
    assert "Run digest for 2 times, from Mon 2027-01-04 09:00 +09:00 to Tue" in asked
    times = [call.json["occurrence"]["localTime"] for call in receiver.wait_for(2)]
    assert times == ["2027-01-04T09:00", "2027-01-05T09:00"]
    assert cli(*backfill[:5], "--yes").rows == ["Backfilling 0 times."]


def test_a_stale_version_changes_nothing(cli, server, receiver):
    replace = ("schedules", "replace", "digest", "--cron", "@hourly", "--to", receiver.url(), "--version")
    cli(*replace, 2)

    stale = cli("schedules", "cancel", "digest", "--version", 1)
    assert (stale.rows, server.schedule("digest")["status"]) == (["Unchanged digest."], "active")
    assert "Warning" in stale.err
    cli("schedules", "delete", "digest", "--version", 4, "--yes")
    assert cli(*replace, 3).out.startswith("Unchanged")
    assert server.items("/v1/schedules") == []


def test_deleting_by_filter_asks_first(cli, server, receiver):
    server.put("other", cron="@daily", url=receiver.url())

    question = cli.refusal("schedules", "delete", "--label", "team=a", code=2)
    cli.refusal("schedules", "delete", "--key-prefix", "", "--yes", code=2)
    cli.refusal("schedules", "delete", "--yes", code=2)
    cli("schedules", "delete", "--label", "team=a", typed="y\n")

    assert question.startswith("Delete 1 schedule, with all history?")
    assert [each["key"] for each in server.items("/v1/schedules")] == ["other"]


def test_events_say_who_changed_what(cli):
    made = cli("keys", "create", "--scope", "schedules:write", "--description", "CI", "--json").json
    cli("schedules", "update", "digest", "--cron", "0 8 * * *", env={"DUEBELL_API_KEY": made["secret"]})

    [_, row] = cli("events", "list", "--type", "schedule.replaced").rows

    assert "digest CI (key)" in row and 'cron: "0 9 * * *" -> "0 8 * * *"' in row
