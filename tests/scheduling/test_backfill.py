"""Backfill, and triggers with a time and data of their own."""

import os
import threading
import time
from datetime import UTC, datetime, timedelta

import pytest

from tests.scheduling.january import at
from tests.scheduling.model import write
from tests.support.marks import only_sqlite

TIMES = int(os.environ.get("BACKFILLED_TIMES", 70))  # more than an agenda holds


@pytest.fixture
def backfill(server):
    return lambda key, first, last, **more: server.post(
        f"/v1/schedules/{key}/backfill", {"from": first, "to": last, **more}
    )


def test_a_backfill_runs_what_has_not_succeeded_and_is_safe_to_repeat(server, put, receiver, backfill):
    put("a", cron="0 9 * * *")
    receiver.answer = lambda call: 410 if call.planned_for == at("09:00", 2) else 200
    server.advance(at("10:00", 3))
    server.control("a", "pause")
    server.advance(at("10:00", 5))
    endpoint = server.schedule("a")["endpoint"]
    server.post(f"/v1/endpoints/{endpoint}/pause")
    receiver.answer, period = 200, (at("09:00"), at("09:00", 5))
    missing = [at("09:00", day) for day in (2, 4, 5)]

    assert backfill("a", *period, dryRun=True) == {"count": 3, "times": missing, "dryRun": True}
    assert backfill("a", *period)["times"] == missing
    assert backfill("a", *period)["count"] == 0
    server.post(f"/v1/endpoints/{endpoint}/resume")
    server.advance(at("10:00", 5))

    assert receiver.times()[3:] == missing
    assert receiver.calls[-1].json["occurrence"]["origin"] == "trigger"
    assert backfill("a", *period)["count"] == 0


@only_sqlite
def test_a_backfill_is_past_remembered_and_at_most_a_thousand_times(server, put, backfill):
    put("a", everySeconds=60)
    assert backfill("a", "2026-12-31T07:21:00Z", at("00:00"), dryRun=True)["count"] == 1000
    for first, last, words in (
        ("2026-12-31T07:20:00Z", at("00:00"), "over 1,000"),
        ("2026-12-31T23:00:00Z", at("00:01"), "still to come"),
        ("2026-12-01T00:00:00Z", "2026-12-01T01:00:00Z", "no longer known"),
        (at("00:00"), "2026-12-31T23:00:00Z", "before from"),
    ):
        assert words in str(server.refusal("POST", "/v1/schedules/a/backfill", {"from": first, "to": last}))

    server.call("PUT", "/v1/calendars/bank", {})
    put("done", cron="@daily", calendar={"name": "bank"}, endsAt="2026-12-29T00:00:00Z")
    period = {"from": "2026-12-25T00:00:00Z", "to": at("00:00")}
    assert [each[8:10] for each in backfill("done", *period.values(), dryRun=True)["times"]] == [
        "25",
        "28",
        "29",
    ]
    server.call("DELETE", "/v1/calendars/bank")
    assert server.refusal("POST", "/v1/schedules/done/backfill", period)["code"] == "state_conflict"


@only_sqlite
@pytest.mark.parametrize("delivery", [{}, {"maxDurationSeconds": 60, "onOverlap": "queue"}])
def test_a_long_backfill_runs_oldest_first_and_one_at_a_time(server, put, receiver, backfill, delivery):
    alone, overlaps = threading.Lock(), []

    def answer(call):
        if not alone.acquire(blocking=False):
            overlaps.append(call)
            return 200
        time.sleep(0.002)
        alone.release()
        return 500 if call.planned_for == wanted[9] and call.headers["duebell-attempt"] == "1" else 200

    wanted = [write(datetime(2026, 12, 30, tzinfo=UTC) + timedelta(minutes=n)) for n in range(TIMES)]
    receiver.answer = answer
    put("a", cron="* * * * *", paused=True, delivery=delivery)
    backfill("a", wanted[0], wanted[-1])
    put("a", cron="* * * * *", delivery=delivery, data=1)

    server.advance(at("00:01"))

    assert (receiver.times(), overlaps) == ([*wanted[:10], *wanted[9:]], [])


@only_sqlite
def test_a_trigger_has_a_time_and_data_for_that_run_alone(server, put, receiver):
    put("a", cron="0 9 * * *", timeZone="Asia/Tokyo", data="usual")
    server.post("/v1/schedules/a/trigger", {"plannedFor": "2026-12-24T00:00:00Z", "data": {"only": 1}})
    server.advance(at("00:00", 2))

    sent = [(call.json["data"], call.json["occurrence"]["localTime"]) for call in receiver.calls]
    assert sent == [({"only": 1}, "2026-12-24T09:00"), ("usual", "2027-01-02T09:00")]
