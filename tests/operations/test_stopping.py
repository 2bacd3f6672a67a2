"""SIGTERM."""

import json
import time

from tests.operations.probes import outcomes, status
from tests.support.api import ADMIN_KEY
from tests.support.marks import only_postgresql, only_sqlite
from tests.support.waiting import eventually


@only_sqlite
def test_sigterm_ends_readiness_and_claims_and_lets_open_calls_finish(spawn_server, start_server, receiver):
    server = spawn_server(clock=None)
    receiver.hold()
    server.put("open", delaySeconds=0, url=receiver.url())
    [call] = receiver.wait_for(1)

    server.process.terminate()

    eventually(lambda: status(server, "/readyz") == 503)
    assert status(server, "/healthz") == 200
    server.put("unclaimed", delaySeconds=0, url=receiver.url())
    time.sleep(0.3)
    receiver.release()
    assert server.process.wait(60) == 0
    assert len(receiver.calls) == 1

    successor = start_server(clock=None)
    assert outcomes(successor, call.webhook_id) == [("succeeded", None)]
    eventually(lambda: successor.states("unclaimed") == ["succeeded"])


@only_sqlite
def test_a_call_that_outlasts_the_grace_period_is_recorded_as_ambiguous(start_server, receiver):
    server = start_server(clock=None, shutdown_grace_seconds=0.1)
    receiver.hold()
    server.put("open", delaySeconds=0, url=receiver.url())
    [call] = receiver.wait_for(1)

    server.stop()

    assert outcomes(start_server(clock=None), call.webhook_id) == [("ambiguous", "shutdown")]


@only_postgresql
def test_a_nodes_whole_life_is_logged_as_json_with_no_secret(spawn_server, proxy, receiver):
    url = proxy.url.replace("postgres@", "postgres:database-password@")
    server = spawn_server("--log-format=json", "--shutdown-grace-seconds=3600", database=url, clock=None)
    endpoint = {"url": receiver.url("/?token=in-the-query"), "secretHeaders": {"X-Token": "in-a-header"}}
    answer = server.post("/v1/endpoints", endpoint)
    receiver.hold()
    server.put("job", delaySeconds=0, endpoint=answer["endpoint"]["id"], data="in-the-data")
    receiver.wait_for(1)
    with proxy.down():
        eventually(lambda: "waiting for the database" in server.log())
    eventually(lambda: "has the database again" in server.log())

    server.process.terminate()
    eventually(lambda: "signal again" in server.log())
    assert server.stop() == 0  # the second signal ends the hour of grace

    entries = [json.loads(line) for line in server.log().splitlines()]
    assert {tuple(entry) for entry in entries} == {("time", "level", "logger", "message")}
    assert entries[-1]["message"] == "Stopped"
    secrets = ["database-password", "in-the-query", "in-a-header", "in-the-data", answer["secret"], ADMIN_KEY]
    assert [each for each in secrets if each in server.log()] == []
