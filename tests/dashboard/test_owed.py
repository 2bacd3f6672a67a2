"""What is owed, and that every figure and button about it tells the truth."""

import re

import pytest

from tests.dashboard.test_pages import ONCE, listed
from tests.dashboard.visitor import Visitor
from tests.support.marks import only_postgresql, only_sqlite

GREEN = "Nothing is owed or overdue"


@pytest.fixture
def fail(server, receiver, endpoint):
    """Makes one-shots that fail in the next minute."""
    minutes = iter(range(1, 60))

    def fail(*keys, **fields):
        receiver.answer = 410  # which is final, and no sign that the endpoint is down
        server.put_many({key: {"delaySeconds": 60, "endpoint": endpoint, **fields} for key in keys})
        server.advance(f"2027-01-01T00:{next(minutes):02}:00Z")
        receiver.answer = 200

    return fail


def calls_for(receiver, key: str) -> int:
    return sum(call.json["schedule"]["key"] == key for call in receiver.calls)


@only_sqlite
def test_a_replay_that_is_called_off_leaves_its_time_owed_at_any_age(server, visitor, fail):
    fail("job")
    visitor.open("/endpoints/mailer").press("Pause")
    visitor.open("/failures").press("Replay")
    assert listed(visitor.open("/failures")) == []

    server.control("job", "cancel")
    server.control("job", "resume")
    server.post("/v1/endpoints/mailer/resume")
    server.advance("2027-01-04T00:00:00Z")

    assert listed(visitor.open("/").follow("All 1 owed")) == ["job"]
    assert GREEN not in visitor.open("/").text
    assert "It was dismissed" in visitor.open("/failures").press("Dismiss").text
    assert GREEN in visitor.open("/").text


@only_sqlite
def test_one_old_debt_shows_behind_hundreds_that_were_paid(server, visitor, fail):
    fail("old")
    fail(*(f"new:{n}" for n in range(201)))

    visitor.open("/replay-all", schedule="new:").press("Replay 201 runs")
    server.advance("2027-01-01T00:10:00Z")

    assert "All 1 owed Failed old" in visitor.open("/").text


@only_sqlite
def test_stale_pages_replay_nothing_twice_and_nothing_unconfirmed(server, visitor, receiver, fail):
    fail("one", "two")
    rows, question = visitor.open("/failures"), visitor.open("/replay-all")
    fail("later")

    assert "Replays queued: 2." in question.press("Replay 2 runs").text
    assert "This is not owed" in rows.press("Replay").text
    server.advance("2027-01-01T00:10:00Z")

    assert [calls_for(receiver, key) for key in ("one", "two", "later")] == [2, 2, 1]
    assert "Runs dismissed: 1." in visitor.open("/dismiss-all").press("Dismiss 1 run").text
    assert server.get("/v1/counts")["owed"] == 0


@only_sqlite
def test_replay_all_takes_skipped_runs_and_names_paused_schedules(server, visitor, receiver, endpoint):
    server.put_many({key: {"cron": "@hourly", "endpoint": endpoint} for key in ("away", "here")})
    server.post("/v1/endpoints/mailer/pause")
    server.advance("2027-01-01T02:30:00Z")
    server.control("away", "pause")
    server.post("/v1/endpoints/mailer/resume")
    server.advance("2027-01-01T02:31:00Z")

    question = visitor.open("/replay-all")
    assert "Replay 2 runs?" in question.text
    assert "This includes 1 run of paused schedules." in question.text
    question.follow("Leave those out").press("Replay 1 run")
    server.advance("2027-01-01T02:32:00Z")

    assert (calls_for(receiver, "away"), calls_for(receiver, "here")) == (0, 2)
    assert listed(visitor.open("/failures", show="skipped")) == ["away"]
    assert "The endpoint was paused. by the key admin" in visitor.open("/endpoints/mailer").text


@only_sqlite
def test_every_tile_and_tab_counts_the_list_that_it_opens(server, visitor, receiver, endpoint, fail):
    held = server.add_endpoint(receiver.url("/held"))
    server.post(f"/v1/endpoints/{held}/pause")
    server.put("late", cron="*/20 * * * *", endpoint=held)
    fail("failed:1", "failed:2")
    receiver.answer = 500
    patient = {"delaySeconds": 60, "endpoint": endpoint, "retry": {"initialDelaySeconds": 20_000}}
    server.put_many({f"retrying:{n}": patient for n in range(7)})
    server.advance("2027-01-01T01:10:00Z")

    overview = visitor.open("/").text
    assert "Owed 4 Retrying 7 Overdue 1" in overview
    assert "All 4 owed All 7 retrying All 1 overdue" in overview
    for filters, expected in (
        ({}, [4, 2, 2, 7, 1]),
        ({"within": "hour"}, [2, 0, 2, 0, 1]),
        ({"schedule": "failed:"}, [2, 2, 0, 0, 0]),
    ):
        page = visitor.open("/failures", **filters)
        tabs = [text for _, text in page.links if re.fullmatch(r"[A-Z][a-z]+ \d+", text)]
        assert [int(tab.split()[1]) for tab in tabs] == expected
        assert [len(listed(page.follow(tab))) for tab in tabs] == expected
    assert "Give one key" in visitor.open("/failures", schedule="a,b").text


@only_sqlite
def test_a_new_replay_of_an_old_time_is_on_first_pages(server, visitor, receiver, endpoint):
    server.put("job", cron="@hourly", endpoint=endpoint, retry=ONCE)
    receiver.answer = 500
    server.advance("2027-01-01T01:30:00Z")
    receiver.answer = 200
    server.advance("2027-01-02T06:30:00Z")
    receiver.answer = 500

    replay = visitor.open(f"/occurrences/{server.history('job')[0]['id']}").press("Replay")
    server.advance("2027-01-02T06:31:00Z")

    for page in (visitor.open("/schedules/job"), visitor.open("/failures", within="hour")):
        assert replay.url.path.rpartition("/")[2] in page.html


@only_sqlite
def test_the_last_day_is_a_whole_day_and_counts_what_an_outage_passed_over(server, visitor, endpoint):
    server.put("rush", cron="14 0 1 * *", endpoint=endpoint)
    server.advance("2027-01-02T00:05:00Z")
    assert "Succeeded, last day 1" in visitor.open("/").text

    server.put("job", cron="@hourly", endpoint=endpoint)
    server.advance("2027-01-02T10:30:00Z", outage=True)

    [missed] = [each["missedCount"] for each in server.history("job") if each["missedCount"]]
    assert f"Passed over in outages, last day {missed}" in visitor.open("/").text
    assert f"An outage passed over {missed} later times" in visitor.open("/schedules/job").text


@only_postgresql
def test_an_api_only_node_shows_and_replays_what_a_worker_left(server, start_server, receiver, fail):
    fail("job")
    visitor = Visitor.signed_in(start_server(role="api"))

    assert "All 1 owed Failed job" in visitor.open("/").text
    assert "It is still owed." in visitor.open("/schedules/job", at="2027-01-01 00:01").text
    visitor.open("/replay-all").press("Replay 1 run")
    server.advance("2027-01-01T00:02:00Z")

    assert calls_for(receiver, "job") == 2
    assert GREEN in visitor.open("/").text
