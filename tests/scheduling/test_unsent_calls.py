"""A claim whose request this node could not send, and which calls may risk a kept connection."""

import asyncio
import threading

import pytest

from duebell.delivery.sender import Sender
from duebell.delivery.shortage import ShortageError
from duebell.worker import calls as worker_calls
from tests.scheduling.january import at
from tests.support.marks import only_sqlite
from tests.support.waiting import eventually

HOURLY = "0 * * * *"
ONCE = {"maxAttempts": 1, "maxAgeSeconds": 1}


@pytest.fixture
def run_out_of_files(monkeypatch):
    """The first call stays connecting until this is called, and then finds that there are no files."""
    send, ran_out = Sender.send, threading.Event()

    async def connect_in_vain(*_):
        monkeypatch.setattr(Sender, "send", send)
        await asyncio.to_thread(ran_out.wait, 30)
        raise ShortageError("it has run out of open files")

    monkeypatch.setattr(Sender, "send", connect_in_vain)
    monkeypatch.setattr(worker_calls, "SHORTAGE_PAUSE_SECONDS", 0)
    return ran_out.set


def settle_to(server, key, *states):
    eventually(lambda: server.states(key) == list(states))


def test_a_one_attempt_run_is_still_sent_through_a_pause_and_an_edit(server, put, calls, run_out_of_files):
    put("job", at=at("01:00"), retry=ONCE, data="first")
    server.advance(at("01:05"), wait=False)
    server.control("job", "pause")
    put("job", at=at("01:00"), retry=ONCE, data="second")

    run_out_of_files()

    settle_to(server, "job", "succeeded")
    [call] = calls("job")
    assert (call.headers["duebell-attempt"], call.json["data"]) == ("1", "first")
    assert [attempt["number"] for attempt in server.attempts(call.webhook_id)] == [1]


def test_a_run_that_was_cancelled_meanwhile_is_not_sent(server, put, calls, run_out_of_files):
    put("job", at=at("01:00"))
    server.advance(at("01:00"), wait=False)
    server.control("job", "cancel")

    run_out_of_files()

    settle_to(server, "job", "cancelled:cancelled")
    assert (calls("job"), server.history("job")[0]["attemptCount"]) == ([], 0)


def test_the_lateness_policy_still_holds(server, put, calls, run_out_of_files):
    put("job", at=at("01:00"), lateness={"maxStalenessSeconds": 60})
    server.advance(at("01:05"), wait=False)

    run_out_of_files()

    settle_to(server, "job", "skipped_stale:late")
    assert calls("job") == []


def test_a_run_that_was_never_sent_does_not_cost_the_next_for_overlap(
    server, put, times, endpoint_control, run_out_of_files
):
    put("job", cron=HOURLY, delivery={"maxDurationSeconds": 60})
    server.advance(at("01:00"), wait=False)
    endpoint_control("pause", "job")
    run_out_of_files()
    eventually(lambda: server.states("job") == ["retry_wait", "planned"])

    server.advance(at("02:00"))
    endpoint_control("resume", "job")

    eventually(lambda: server.states("job") == ["skipped_stale:late", "succeeded", "planned"], 5)
    assert times("job") == [at("02:00")]


@only_sqlite
def test_only_a_call_with_a_retry_to_spare_may_share_a_connection(server, put, calls, receiver):
    retries = {
        "default": {},
        "once": {"maxAttempts": 1},
        "twice": {"maxAttempts": 2},
        "stop": {"onAmbiguous": "stop"},
        "young": {"maxAgeSeconds": 60},
        "slow-to-retry": {"maxAgeSeconds": 3600, "initialDelaySeconds": 3000},
        "old": {"maxAgeSeconds": 3600},
    }
    receiver.answer = lambda call: 500 if call.path == "/twice" else 200
    for key, retry in retries.items():
        put(key, at=at("01:00"), retry=retry)

    server.advance(at("01:01"))

    may_share = {key: ["connection" not in call.headers for call in calls(key)] for key in retries}
    assert may_share == {
        "default": [True],
        "once": [False],
        "twice": [True, False],
        "stop": [False],
        "young": [False],
        "slow-to-retry": [False],
        "old": [True],
    }
