"""`heldBy` names what held a run up, and nothing that did not."""

import pytest

from tests.explaining.asking import HOURLY, at, explain, owed, replay, set_paused, settle
from tests.support.marks import only_sqlite
from tests.support.waiting import eventually
from tests.tzdata.stored import sql

pytestmark = only_sqlite

LONG = {"cron": "@hourly", "delivery": {"maxDurationSeconds": 20_000}}


def holds(server, ref: str) -> list[tuple]:
    return [(each["state"], each["heldBy"]) for each in server.history(ref) if each["state"] != "planned"]


def keep_open(server, receiver, until: str) -> None:
    receiver.hold()
    server.advance(at("01:00"), wait=False)
    receiver.wait_for(1)
    server.advance(at(until), wait=False)


def test_a_paused_endpoint_is_named_while_a_run_waits_and_after_it_is_skipped(server, endpoint):
    server.put("job", **HOURLY, endpoint=endpoint)
    set_paused(server, endpoint, True)
    server.advance(at("02:10"))
    assert holds(server, "job") == [("skipped_stale", "endpoint_paused"), ("due", "endpoint_paused")]

    set_paused(server, endpoint, False)
    server.put("job", **HOURLY, endpoint=endpoint, lateness={"policy": "catchUp"})
    server.advance(at("03:10"))

    assert server.history("job")[0]["lateRule"] == "next_time_came"  # an edit does not change an old reason
    assert "its endpoint being paused" in explain(server, "job", at("01:00"))["detail"]
    assert [explain(server, "job", at(each))["occurrence"]["heldBy"] for each in ("02:00", "03:00")] == [
        "endpoint_paused",
        None,
    ]


def test_an_endpoint_that_is_down_is_named(server, receiver):
    endpoint, receiver.answer = server.add_endpoint(receiver.url()), 500
    server.put_many({f"n{n}": {**HOURLY, "endpoint": endpoint} for n in range(60)})
    server.advance(at("01:00"))
    server.advance(at("02:00"))
    server.advance(at("03:00"), outage=True)

    assert {each["heldBy"] for each in owed(server, state="skipped_stale")} == {"endpoint_down"}


def test_a_suspended_project_is_named(server, receiver):
    server.post("/v1/projects", {"name": "team"})
    team = server.with_key(project="team")
    team.put("job", **HOURLY, url=receiver.url())
    server.call("PATCH", "/v1/projects/team", {"suspended": True})
    server.advance(at("02:10"))

    assert holds(team, "job") == [("skipped_stale", "project_suspended"), ("due", "project_suspended")]


@pytest.mark.parametrize("hold", ["endpoint_limit", "project_limit"])
def test_a_limit_is_named(server, receiver, hold):
    endpoint = server.add_endpoint(receiver.url(), maxConcurrency=1 if hold == "endpoint_limit" else 10)
    if hold == "project_limit":
        server.call("PATCH", "/v1/projects/default", {"limits": {"maxConcurrency": 1}})
    server.put("first", at=at("01:00"), delivery=LONG["delivery"], endpoint=endpoint)
    server.put("job", cron="5 1,2 * * *", endpoint=endpoint)
    keep_open(server, receiver, "02:10")
    assert holds(server, "job") == [("skipped_stale", hold), ("due", hold)]

    receiver.release()
    eventually(lambda: holds(server, "job") == [("skipped_stale", hold), ("succeeded", hold)])


def test_an_earlier_run_is_named_for_a_skip_and_for_a_replay_behind_it(server, receiver, endpoint):
    server.put("job", **LONG, endpoint=endpoint)
    keep_open(server, receiver, "02:10")
    [skipped] = owed(server)
    assert (skipped["state"], skipped["heldBy"]) == ("skipped_overlap", "previous_run")
    assert explain(server, "job", at("02:00"))["code"] == "skipped_overlap"

    assert replay(server, skipped)["heldBy"] == "previous_run"
    server.advance(at("02:20"), wait=False)
    receiver.release()

    eventually(lambda: holds(server, "job")[-1] == ("succeeded", "previous_run"))


def test_a_pull_endpoint_with_no_worker_is_named(server):
    endpoint = server.post("/v1/endpoints", {"mode": "pull", "name": "workers"})["endpoint"]["id"]
    server.put("job", cron="@hourly", endpoint=endpoint)
    server.advance(at("02:10"))

    assert holds(server, "job") == [("skipped_stale", "no_worker"), ("due", "no_worker")]


def test_with_no_worker_running_the_server_is_named_and_not_a_rate(start_server, receiver, database):
    server = start_server(role="api")
    server.put("job", **HOURLY, endpoint=server.add_endpoint(receiver.url(), maxPerSecond=1))
    sql(database, "UPDATE installation SET test_now = test_now + 130 * 60000")  # advancing waits for a worker

    assert [each["heldBy"] for each in server.items("/v1/occurrences", overdue=True)] == ["server"]
    assert server.get("/v1/counts")["overdue"] == 1
    for time in ("01:00", "02:00"):
        answer = explain(server, "job", at(time))
        assert (answer["code"], "the server being down" in answer["detail"]) == ("waiting", True)


def test_a_one_shot_that_was_made_or_resumed_after_its_time_blames_nothing(server, endpoint):
    server.put("resumed", at=at("01:00"), endpoint=endpoint, paused=True)
    server.put("outage", at=at("01:00"), endpoint=endpoint)
    server.advance(at("02:00"), outage=True)
    server.put("edited", at=at("09:00"), endpoint=endpoint)

    answers = [server.put(key, at=at("01:00"), endpoint=endpoint) for key in ("made", "edited")]
    answers.append(server.control("resumed", "resume"))
    settle(server)

    assert [each["occurrence"]["heldBy"] for each in answers] == [None] * 3
    assert [holds(server, key)[0] for key in ("made", "edited", "resumed")] == [("succeeded", None)] * 3
    assert holds(server, "outage") == [("succeeded", "server")]


def test_an_outage_is_counted_and_alerted_by_the_calls_that_it_missed(server, receiver, endpoint):
    server.call("PUT", "/v1/alerts", {"endpoint": server.add_endpoint(receiver.url("/alerts"))})
    server.put("job", cron="0 1 * * *", endpoint=endpoint)
    server.advance(at("02:00", day=4), outage=True)
    server.advance(at("02:01", day=4))

    [skipped] = owed(server)
    assert (skipped["heldBy"], skipped["missedCount"]) == ("server", 3)
    assert [call.json["data"]["count"] for call in receiver.calls] == [4]
