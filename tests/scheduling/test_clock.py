from contextlib import closing
from datetime import datetime

import pytest
from sqlalchemy import update

from duebell.server.options import StartupError
from duebell.store.connections.backend import Backend
from duebell.store.schema.tables import receipts
from duebell.timing.instants import HOUR
from tests.scheduling.january import at


def test_the_clock_never_goes_back_even_over_a_restart(start_server):
    server = start_server()
    assert server.post("/v1/clock", {"advanceTo": "2027-01-05T01:00:00+01:00"})["now"] == at("00:00", day=5)
    problem = server.refusal("POST", "/v1/clock", {"advanceTo": at("00:00", day=4)})
    assert (problem["code"], problem["errors"][0]["pointer"]) == ("invalid_request", "/advanceTo")
    server.stop()

    for asked, standing in ((2, 5), (9, 9)):
        server = start_server(clock=at("00:00", day=asked))
        assert server.get("/v1/clock")["now"] == at("00:00", day=standing)
        server.stop()
    with pytest.raises(StartupError, match="--test-clock"):
        start_server(clock=None)


def test_a_real_time_server_calls_by_itself_and_refuses_the_test_clock(start_server, receiver):
    server = start_server(clock=None)
    due_at = server.put("soon", delaySeconds=1, url=receiver.url())["occurrence"]["dueAt"]

    (call,) = receiver.wait_for(1)

    assert call.arrived_at >= datetime.fromisoformat(due_at).timestamp()
    assert (
        server.refusal("POST", "/v1/clock", {"advanceTo": "2999-01-01T00:00:00Z"})["code"] == "state_conflict"
    )
    server.stop()
    with pytest.raises(StartupError, match="--test-clock"):
        start_server()


def test_a_call_left_open_does_not_hold_up_later_moves(server, put, receiver):
    receiver.hold()
    put("open", at=at("01:00"))
    put("later", at=at("02:00"))
    server.advance(at("01:00"), wait=False)
    receiver.wait_for(1)
    receiver.answer = 200

    server.advance(at("03:00"))

    assert (server.states("open"), server.states("later")) == (["dispatching"], ["succeeded"])


def test_an_idempotency_key_lasts_a_real_day_whatever_the_clock_does(start_server, database, receiver):
    body, ids = {"at": at("00:00", day=30), "url": receiver.url()}, []
    for day, real_hours in ((2, 23), (9, 1), (9, 0)):
        server = start_server(clock=at("00:00", day=day))
        ids.append(
            server.call("POST", "/v1/schedules", body, headers={"Idempotency-Key": "k"})["schedule"]["id"]
        )
        server.stop()
        with closing(Backend(database)) as backend, backend.writing() as connection:
            connection.execute(update(receipts).values(expires_at=receipts.c.expires_at - real_hours * HOUR))

    assert ids[0] == ids[1] != ids[2]
