"""`duebell owed`, and replaying by filter."""

from unittest import mock

import pytest


@pytest.fixture(autouse=True)
def failures(server, receiver):
    """`a` and `b` each owe one run."""
    receiver.answer = lambda call: 400
    for key in "ab":
        server.put(key, cron="@daily", url=receiver.url(), labels={"team": key}, retry={"maxAttempts": 1})
    server.advance("2027-01-02T00:01:00Z")


def owing(cli):
    return sorted(row.split()[1] for row in cli("owed", "list").rows[1:])


def test_what_is_owed_is_counted_replayed_and_dismissed(cli, server, receiver):
    assert "Owed 2 (2 failed, 0 skipped)" in cli("owed", "counts").rows
    assert cli("owed", "counts", "--label", "team=a", "--json").json["owed"] == 1
    receiver.answer = lambda call: 200
    [first] = cli("owed", "list", "--schedule", "a", "--json").json

    cli("owed", "replay", first["id"])
    assert receiver.wait_for(3)[-1].json["schedule"]["key"] == "a"
    cli.refusal("owed", "replay", first["id"])  # a second time would double it
    assert cli("owed", "dismiss", "--dry-run").rows == ["Would dismiss 1 occurrence."]
    assert owing(cli) == ["b"]
    assert cli("owed", "dismiss", "--yes").rows == ["Dismissed 1 occurrence."]
    assert owing(cli) == []


def test_the_question_names_the_scope_and_the_paused_schedules(cli, server):
    server.control("a", "pause")

    question = cli.refusal("occurrences", "replay", "--label", "team=a", "--since", "1h", code=2)

    assert question.startswith(
        "Chosen: failed or ambiguous, with team=a, planned from Fri 2027-01-01 23:01 UTC, in the project "
        "default. Of paused schedules, which does not stop a replay: 1. Replay 1 occurrence?"
    )
    assert owing(cli) == ["a", "b"]


def test_what_fails_while_the_question_waits_is_not_dismissed(cli, server):
    def answer_a_day_later(*_, **__):
        server.advance("2027-01-03T00:01:00Z")
        return True

    with mock.patch("typer.confirm", answer_a_day_later):
        assert cli("owed", "dismiss", typed="").rows == ["Dismissed 2 occurrences."]

    assert [each["plannedFor"][:10] for each in cli("owed", "list", "--json").json] == ["2027-01-03"] * 2


def test_a_blank_filter_never_widens_the_choice(cli):
    for flag in (
        "--schedule",
        "--endpoint",
        "--key-prefix",
        "--label",
        "--since",
        "--state",
        "--schedule-status",
    ):
        assert cli("owed", "dismiss", flag, "", "--yes", code=2).out == ""

    assert owing(cli) == ["a", "b"]


def test_a_held_run_says_what_holds_it(cli, server):
    cli("endpoints", "pause", server.schedule("a")["endpoint"])
    server.advance("2027-01-03T00:10:00Z")

    assert (
        "due (held by endpoint_paused)" in cli("occurrences", "list", "--schedule", "a", "--state", "due").out
    )
