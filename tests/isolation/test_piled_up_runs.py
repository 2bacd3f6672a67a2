"""However many runs of one schedule wait or have passed, no transaction holds more than a slice of them."""

import pytest

from duebell.store import database as database_module
from duebell.store import sweeping
from duebell.store.queries import erasure
from tests.support.marks import only_sqlite
from tests.support.servers import START
from tests.support.waiting import eventually
from tests.tzdata.stored import sql

WAITING = 80
SLICE = 20
MOST_IN_A_STEP = 55
LONG_JOB = {"cron": "@yearly", "delivery": {"maxDurationSeconds": 60}}


@pytest.fixture
def most_loaded(monkeypatch):
    """Gives the most occurrences that a transaction has held."""
    counts, flush = [0], database_module.flush

    def counting(transaction):
        counts.append(sum(len(agenda.occurrences) for agenda in transaction.agendas.values()))
        flush(transaction)

    monkeypatch.setattr(database_module, "flush", counting)
    monkeypatch.setattr(sweeping, "SLICE", SLICE)
    monkeypatch.setattr(erasure, "SLICE", SLICE)
    return lambda: max(counts)


@pytest.fixture
def endpoint(server, receiver, most_loaded):
    """Paused, with many triggers of `job` waiting."""
    endpoint = server.add_endpoint(receiver.url("/old"))
    server.post(f"/v1/endpoints/{endpoint}/pause")
    server.put("job", **LONG_JOB, endpoint=endpoint)
    for _ in range(WAITING):
        server.control("job", "trigger")
    return endpoint


def test_they_all_run_in_order_and_under_the_new_definition(server, receiver, endpoint, most_loaded):
    asked = [each["id"] for each in server.history("job") if each["origin"] == "trigger"]

    server.put("job", **LONG_JOB, url=receiver.url("/new"))
    server.advance(START)

    assert [(call.webhook_id, call.path) for call in receiver.calls] == [(id, "/new") for id in asked]
    assert most_loaded() <= MOST_IN_A_STEP


def test_a_cancel_reaches_them_all(server, receiver, endpoint, most_loaded):
    server.control("job", "cancel")

    assert set(server.states("job")) == {"cancelled:cancelled"}
    assert most_loaded() <= MOST_IN_A_STEP


def test_a_cancel_that_was_cut_short_lets_none_run_and_is_finished(server, receiver, endpoint, monkeypatch):
    monkeypatch.setattr("duebell.service.requests.caller.SWEEP_SECONDS", 0)
    server.control("job", "cancel")
    server.post(f"/v1/endpoints/{endpoint}/resume")

    server.advance(START)

    eventually(lambda: set(server.states("job")) == {"cancelled:cancelled"})
    assert receiver.calls == []


def test_a_delete_erases_them_all_and_frees_the_key(server, receiver, endpoint, database, most_loaded):
    server.call("DELETE", "/v1/schedules/job")
    server.put("job", **LONG_JOB, endpoint=endpoint)

    assert sql(database, "SELECT count(*) FROM occurrences") == [(1,)]
    assert sql(database, "SELECT count(*) FROM sweeps") == [(0,)]
    assert most_loaded() <= MOST_IN_A_STEP


@only_sqlite
def test_many_open_calls_do_not_keep_a_cancelled_schedule_from_being_resumed(server, receiver):
    receiver.hold()
    server.put("job", cron="@yearly", url=receiver.url())
    for _ in range(60):
        server.control("job", "trigger")
    receiver.wait_for(60)

    assert len(server.control("job", "cancel")["inFlight"]) == 60
    assert server.control("job", "resume")["schedule"]["status"] == "active"
