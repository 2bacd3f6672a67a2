"""Several nodes on one PostgreSQL database."""

import shutil
import signal
import time
from email.utils import parsedate_to_datetime

import pytest
from standardwebhooks import Webhook

from duebell.timing.instants import format_instant
from tests.operations.probes import outcomes, status
from tests.support.marks import only_postgresql
from tests.support.receiver import Receiver
from tests.support.waiting import eventually

pytestmark = only_postgresql

DAY_LONG = {"delivery": {"maxDurationSeconds": 86_400}, "retry": {"initialDelaySeconds": 1}}


def test_calls_of_dead_and_frozen_nodes_are_taken_over_and_a_live_nodes_are_not(
    spawn_server, start_server, receiver
):
    api = start_server(clock=None, role="api")

    def open_call(key):
        count = len(receiver.calls)
        api.put(key, delaySeconds=0, url=receiver.url(), **DAY_LONG)
        return receiver.wait_for(count + 1)[-1].webhook_id

    receiver.hold()
    # Each worker has one slot, which settles who makes which call.
    dying = spawn_server("--max-open-calls", "1", clock=None)
    of_the_dead = open_call("dead")
    freezing = spawn_server("--max-open-calls", "1", clock=None)
    of_the_frozen = open_call("frozen")
    start_server(clock=None)
    of_the_living = open_call("living")
    time.sleep(0.5)  # so that the live node's first lease ends before the others' can

    dying.kill()
    freezing.process.send_signal(signal.SIGSTOP)
    taken_over = [("ambiguous", "lease_expired")]
    eventually(lambda: outcomes(api, of_the_dead)[:1] == outcomes(api, of_the_frozen)[:1] == taken_over, 20)
    receiver.wait_for(5)

    # It wakes while the second attempt is open, and reports the first before it exits.
    freezing.process.send_signal(signal.SIGCONT)
    assert freezing.stop() == 0
    assert api.states("frozen") == ["dispatching"]
    receiver.release()

    eventually(lambda: api.states("dead") == api.states("frozen") == api.states("living") == ["succeeded"])
    assert outcomes(api, of_the_dead) == outcomes(api, of_the_frozen) == [*taken_over, ("succeeded", None)]
    assert outcomes(api, of_the_living) == [("succeeded", None)]
    assert len(receiver.calls) == 5


def test_a_node_that_froze_inside_a_write_does_not_hold_up_the_others(start_server):
    server, frozen = start_server(), start_server(role="api")

    with (
        pytest.raises(Exception, match=r"terminating connection|closed"),
        frozen.node.database.backend.writing(),
    ):
        assert server.add_endpoint("https://example.com/hook")


def test_an_api_node_makes_no_calls_and_a_worker_serves_no_api(start_server, receiver):
    api = start_server(clock=None, role="api")
    api.put("job", delaySeconds=0, url=receiver.url())
    time.sleep(0.4)
    assert receiver.calls == []

    worker = start_server(clock=None, role="worker")

    eventually(lambda: api.states("job") == ["succeeded"])
    paths = ("/v1/schedules", "/v1/backup", "/healthz", "/readyz", "/metrics")
    assert [status(worker, path) for path in paths] == [404, 404, 200, 200, 200]


def test_a_revoked_key_stops_working_on_every_node(start_server):
    one, other = start_server(), start_server()
    answer = one.post("/v1/keys", {"scopes": ["schedules:read"]})
    headers = {"Authorization": f"Bearer {answer['secret']}"}
    assert [node.http.get("/v1/clock", headers=headers).status_code for node in (one, other)] == [200, 200]

    one.call("DELETE", f"/v1/keys/{answer['key']['id']}")

    assert one.http.get("/v1/clock", headers=headers).status_code == 401
    eventually(lambda: other.http.get("/v1/clock", headers=headers).status_code == 401)


@pytest.mark.parametrize("minutes", [10, -10])
def test_a_node_whose_clock_is_ten_minutes_off_keeps_the_databases_time(minutes, spawn_server):
    if not shutil.which("faketime"):
        pytest.skip("faketime is not installed")
    # Only the wall clock is set wrong, as on a real machine.
    wrapper = ("faketime", "-m", "--exclude-monotonic", "-f", f"{minutes:+}m")
    node = spawn_server(clock=None, wrapper=wrapper)
    own_time = parsedate_to_datetime(node.http.get("/healthz").headers["date"]).timestamp()
    assert round((own_time - time.time()) / 60) == minutes

    with Receiver() as receiver:
        now = round(time.time() * 1000)
        secret = node.put("later", at=format_instant(now + 300_000), url=receiver.url())["secret"]
        node.put("soon", at=format_instant(now + 700), url=receiver.url())
        eventually(lambda: node.states("soon") == ["succeeded"])

    [call] = receiver.calls
    assert call.arrived_at * 1000 >= now + 700
    Webhook(secret).verify(call.body, call.headers)  # refuses a timestamp that is five minutes off
    assert node.states("later") == ["planned"]
