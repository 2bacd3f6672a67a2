"""What is owed, how a debt ends, and the counts of it."""

import time

from duebell.service.requests import bulk
from duebell.store.listings import counts
from tests.explaining.asking import HOURLY, ONE_TRY, at, owed, owed_times, replay, set_paused, settle
from tests.support.marks import only_sqlite


def fail_until(server, receiver, endpoint, end: str, **definitions) -> None:
    server.put_many({key: HOURLY | each | {"endpoint": endpoint} for key, each in definitions.items()})
    receiver.answer = 500
    server.advance(at(end))


def test_a_debt_moves_to_the_newest_failure_and_ends_with_a_success(server, receiver, endpoint):
    fail_until(server, receiver, endpoint, "01:10", job={})
    [first] = owed(server)

    second = replay(server, first, ifOwed=True)
    settle(server)
    assert [(each["id"], each["replayOf"]) for each in owed(server)] == [(second["id"], first["id"])]
    assert [each["id"] for each in server.items("/v1/occurrences", owed=False, state="terminal_failed")] == [
        first["id"]
    ]

    receiver.answer = 200
    third = replay(server, first)
    settle(server)
    assert owed(server) == []

    receiver.answer = 500
    replay(server, third)
    settle(server)
    assert owed(server) == []  # the receiver has had it


@only_sqlite
def test_a_replay_that_is_called_off_leaves_its_time_owed(server, receiver, endpoint):
    fail_until(server, receiver, endpoint, "02:10", job={})
    before = owed(server)
    set_paused(server, endpoint, True)
    assert server.post("/v1/bulk/replay", {"owed": True})["count"] == 2

    server.put("job", **HOURLY, endpoint=endpoint, data="edited")
    server.control("job", "pause")
    assert owed(server) == []
    late_click = server.refusal("POST", f"/v1/occurrences/{before[0]['id']}/replay", {"ifOwed": True})
    assert late_click["code"] == "state_conflict"

    server.control("job", "cancel")
    assert [each["id"] for each in owed(server)] == [each["id"] for each in before]


@only_sqlite
def test_dismissing_writes_a_debt_off_until_a_replay_fails_again(server, receiver, endpoint):
    fail_until(server, receiver, endpoint, "03:10", job={})
    first, *_ = owed(server)
    planned = server.history("job")[-1]

    for _ in range(2):
        answer = server.post(f"/v1/occurrences/{first['id']}/dismiss")["occurrence"]
        assert (answer["owed"], answer["dismissedAt"]) == (False, at("03:10"))
    assert len(server.items("/v1/events", type="occurrence.dismissed")) == 1
    assert server.refusal("POST", f"/v1/occurrences/{planned['id']}/dismiss")["code"] == "state_conflict"
    reader = server.with_key("schedules:read")
    assert reader.refusal("POST", f"/v1/occurrences/{first['id']}/dismiss")["code"] == "forbidden"
    for blank in ({"state": [""]}, {"scheduleStatus": " , "}):
        assert (
            server.refusal("POST", "/v1/bulk/dismiss", {"owed": True, **blank})["code"] == "invalid_request"
        )
    assert server.post("/v1/bulk/dismiss", {"to": at("02:00")})["count"] == 1
    assert owed_times(server) == ["03:00"]

    replay(server, first)
    settle(server)
    assert owed_times(server) == ["01:00", "03:00"]


@only_sqlite
def test_a_trigger_for_a_time_to_come_is_owed_only_until_that_time_is_planned(server, receiver, endpoint):
    fail_until(server, receiver, endpoint, "00:10", job={})
    for hour in ("01:00", "02:00"):
        server.post("/v1/schedules/job/trigger", {"plannedFor": at(hour)})
    settle(server)
    assert owed_times(server) == ["02:00"]
    server.control("job", "pause")
    assert owed_times(server) == ["01:00", "02:00"]

    receiver.answer = 200
    server.control("job", "resume")
    server.advance(at("02:10"))
    assert owed(server) == []


@only_sqlite
def test_a_run_that_an_edit_superseded_is_not_owed_or_replayed(server, receiver, endpoint):
    server.put("job", **HOURLY, endpoint=endpoint)
    set_paused(server, endpoint, True)
    server.advance(at("01:10"))
    server.put("job", **HOURLY, endpoint=endpoint, data="edited")
    set_paused(server, endpoint, False)
    settle(server)

    assert {"skipped_stale:replaced", "succeeded"} <= set(server.states("job"))
    assert owed(server) == []
    assert server.post("/v1/bulk/replay", {"state": "skipped_stale"})["count"] == 0


def test_filters_counts_and_bulk_replay_agree(server, receiver, endpoint, monkeypatch):
    monkeypatch.setattr(bulk, "STEP", 2)
    mail = {"labels": {"kind": "mail"}}
    fail_until(server, receiver, endpoint, "02:10", a=mail, b=mail, c={"retry": {"maxAttempts": 1}})
    retry = {"initialDelaySeconds": 86_400, "maxDelaySeconds": 86_400, "maxAgeSeconds": 864_000}
    server.put("retrying", at=at("02:20"), endpoint=endpoint, retry=retry)
    server.control("b", "pause")
    server.advance(at("02:30"))
    set_paused(server, endpoint, True)
    server.advance(at("04:40"))

    figures = {"owed": 8, "owedFailed": 6, "owedSkipped": 2, "retrying": 1, "overdue": 2, "capped": False}
    assert server.get("/v1/counts") == server.get("/v1/counts", endpoint=endpoint) == figures
    for filters, count in (
        ({"label": "kind=mail"}, 5),
        ({"label": "kind = mail", "scheduleStatus": "Active"}, 3),
        ({"schedule": "c", "endpoint": endpoint}, 3),
        ({"keyPrefix": "b"}, 2),
    ):
        shown = server.get("/v1/counts", **filters)
        rehearsed = server.post("/v1/bulk/replay", {"owed": True, "dryRun": True, **filters})
        assert shown["owed"] == rehearsed["count"] == len(owed(server, limit=1, **filters)) == count
        assert shown["overdue"] == len(server.items("/v1/occurrences", overdue=True, **filters))
    assert server.get("/v1/counts", schedule="absent")["owed"] == 0
    server.post("/v1/projects", {"name": "other"})
    assert server.with_key(project="other").get("/v1/counts", endpoint=endpoint)["owed"] == 0
    with monkeypatch.context() as patch:
        patch.setattr(counts, "MOST_COUNTED", 3)
        assert server.get("/v1/counts")["capped"]

    answer = server.post("/v1/bulk/replay", {"owed": True})
    assert (answer["count"], answer["ofPausedSchedules"], answer["ambiguous"]) == (8, 2, 0)
    assert server.post("/v1/bulk/replay", {"owed": True})["count"] == 0


@only_sqlite
def test_as_of_holds_a_bulk_replay_to_what_was_confirmed(server, receiver, endpoint):
    fail_until(server, receiver, endpoint, "02:10", job={})
    confirmed = server.post("/v1/bulk/replay", {"owed": True, "dryRun": True})
    time.sleep(0.002)  # asOf is in real milliseconds
    server.advance(at("05:10"))
    receiver.answer = 200

    answer = server.post("/v1/bulk/replay", {"owed": True, "asOf": confirmed["asOf"]})

    assert answer["count"] == confirmed["count"] == 2
    assert owed_times(server) == ["03:00", "04:00", "05:00"]


@only_sqlite
def test_an_old_debt_shows_behind_newer_ones_that_were_paid(server, receiver, endpoint):
    server.put_many({f"n{n}": {"at": at("02:00"), "endpoint": endpoint, **ONE_TRY} for n in range(201)})
    fail_until(server, receiver, endpoint, "02:10", old={"maxOccurrences": 1})
    set_paused(server, endpoint, True)
    server.post("/v1/bulk/replay", {"owed": True, "from": at("02:00")})

    assert [each["plannedFor"] for each in server.get("/v1/occurrences?owed=true&limit=1")["items"]] == [
        at("01:00")
    ]
    assert server.get("/v1/counts")["owed"] == 1


@only_sqlite
def test_settled_since_finds_a_replay_that_has_just_failed(server, receiver, endpoint):
    fail_until(server, receiver, endpoint, "05:10", job={"maxOccurrences": 2})
    replay(server, owed(server)[0])
    settle(server)

    assert owed_times(server, settledSince=at("04:10")) == ["01:00"]
    problem = server.refusal("GET", "/v1/occurrences?schedule=a,b")
    assert "Give one key" in problem["errors"][0]["detail"]
