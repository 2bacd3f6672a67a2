from datetime import datetime

import pytest

from duebell.server.options import StartupError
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
