"""SIGTERM."""

import json
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event

import httpx
import pytest

from duebell.server import http_server
from duebell.server.options import Options
from duebell.store.connections.backend import Backend
from duebell.worker import worker
from tests.operations.probes import outcomes, status, waits_for_a_lock
from tests.support.api import ADMIN_KEY, Api
from tests.support.marks import only_postgresql, only_sqlite
from tests.support.servers import DUEBELL, clean_environment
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
    eventually(lambda: "loop is over" in server.log())

    server.process.terminate()
    eventually(lambda: "signal again" in server.log())
    assert server.stop() == 0  # the second signal ends the hour of grace

    entries = [json.loads(line) for line in server.log().splitlines()]
    assert {tuple(entry) for entry in entries} == {("time", "level", "logger", "message")}
    assert entries[-1]["message"] == "Stopped"
    secrets = ["database-password", "in-the-query", "in-a-header", "in-the-data", answer["secret"], ADMIN_KEY]
    assert [each for each in secrets if each in server.log()] == []


@only_postgresql
def test_requests_that_outlast_the_stop_are_hung_up_on_and_are_no_error(
    start_server, database, monkeypatch, caplog
):
    monkeypatch.setattr(http_server, "LAST_ANSWERS_SECONDS", 0.1)
    server = start_server(role="api")
    head = f"POST /v1/preview HTTP/1.1\r\nAuthorization: Bearer {ADMIN_KEY}\r\nContent-Length: 9\r\n\r\n"

    with (
        socket.create_connection(("127.0.0.1", server.http.base_url.port)) as stalled,
        closing(Backend(database)) as other_node,
        other_node.writing(),
        ThreadPoolExecutor() as threads,
    ):
        stalled.sendall(head.encode())
        waiting = threads.submit(Api(server.url).add_endpoint, "https://example.com/")
        eventually(lambda: waits_for_a_lock(database))
        server.stop()

    with pytest.raises(httpx.TransportError):
        waiting.result()
    assert "ERROR" not in caplog.text


@only_postgresql
def test_a_node_that_waits_for_anothers_migration_can_be_stopped(database, tmp_path):
    command = [*DUEBELL, "serve", "--port=0", f"--database={database}"]

    with closing(Backend(database)) as other_node, other_node.migrating():
        node = subprocess.Popen(command, cwd=tmp_path, env=clean_environment())
        try:
            eventually(lambda: waits_for_a_lock(database))
            node.terminate()
            assert node.wait(15) == 0
        finally:
            node.kill()


@only_sqlite
def test_by_default_a_stop_waits_for_a_long_call_and_other_runs_go_on(start_server, receiver, monkeypatch):
    monkeypatch.setattr(worker, "LONGEST_PAUSE_SECONDS", 0.1)
    monkeypatch.setattr(worker, "RESULTS_SECONDS", 0.2)
    server = start_server(clock=None, shutdown_grace_seconds=Options.shutdown_grace_seconds)
    ends = {"/first": Event(), "/second": Event()}
    receiver.answer = lambda call: (call.path not in ends or ends[call.path].wait(30)) and 200
    for delay, path in enumerate(("/first", "/second", "/quick")):
        server.put(path[1:], delaySeconds=delay, url=receiver.url(path))
    [call] = receiver.wait_for(1)

    with ThreadPoolExecutor() as threads:
        stopping = threads.submit(server.stop)
        for count, end in enumerate(ends.values(), 2):
            receiver.wait_for(count)
            assert not stopping.done()
            end.set()

    assert outcomes(start_server(clock=None), call.webhook_id) == [("succeeded", None)]
