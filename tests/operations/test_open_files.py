"""What a node lacks is never charged to a receiver, and it opens no more than it has files for."""

import resource
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest

from tests.operations.probes import outcomes
from tests.support.marks import only_postgresql, only_sqlite
from tests.support.servers import DUEBELL, clean_environment
from tests.support.waiting import eventually

ONCE = {"delaySeconds": 0, "retry": {"maxAttempts": 1}}
SUCCESS = [("succeeded", None)]


def limited_to(files: int) -> tuple[str, ...]:
    return "sh", "-c", f'ulimit -n {files} && exec "$@"', "sh"


def readiness(server) -> httpx.Response:
    """On a new connection, as a probe asks."""
    return httpx.get(f"{server.url}/readyz", timeout=5, verify=False, trust_env=False)


@only_sqlite
def test_more_calls_and_clients_than_files_cost_no_run_and_shut_out_no_one(spawn_server, receiver):
    server = spawn_server(clock=None, wrapper=limited_to(128))
    receiver.hold()
    with ExitStack() as stack:
        for _ in range(200):
            stack.enter_context(socket.create_connection(("127.0.0.1", server.http.base_url.port)))
        server.put_many({f"job-{n}": {**ONCE, "url": receiver.url(f"/{n % 3}")} for n in range(200)})

        answer = eventually(lambda: "slots" in (answer := readiness(server)).text and answer, 10)
        assert answer.status_code == 200
        assert "limit on open files" in answer.json()["detail"]
        assert answer.json()["detail"] in server.log()
        with ThreadPoolExecutor(40) as clients:  # more real ones at once than it has files for
            assert set(clients.map(lambda _: readiness(server).status_code, range(80))) == {200}

    receiver.release()
    eventually(lambda: len(server.items("/v1/occurrences", state="succeeded")) == 200)
    assert len(receiver.calls) == 200
    assert "cannot make calls" not in server.log()


def test_a_node_that_runs_out_of_files_spends_no_attempt_and_says_why(spawn_server, receiver):
    server = spawn_server(clock=None)
    endpoint = server.add_endpoint(receiver.url().replace("127.0.0.1", "localhost"))
    server.put_many({f"job-{n}": {**ONCE, "endpoint": endpoint, "paused": True} for n in range(60)})
    assert readiness(server).status_code == 200
    limits = resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE)

    resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (3, limits[1]))
    server.post("/v1/batch", {"operations": [{"op": "resume", "ref": f"job-{n}"} for n in range(60)]})
    eventually(lambda: "run out of open files" in server.http.get("/readyz").text, 10)
    assert server.http.get("/readyz").status_code == 503
    assert server.log().count("cannot make calls that are due, because it has run out of open files") == 1

    resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, limits)
    eventually(lambda: len(server.items("/v1/occurrences", state="succeeded")) == 60)
    assert [call.headers["duebell-attempt"] for call in receiver.calls] == ["1"] * 60
    assert outcomes(server, receiver.calls[0].webhook_id) == SUCCESS
    assert server.items("/v1/events", type="endpoint.down") == []


@only_sqlite
def test_a_limit_too_low_to_work_with_refuses_the_start(database, tmp_path):
    command = [*limited_to(50), *DUEBELL, "serve", "--port", "0", "--data-dir", tmp_path]
    result = subprocess.run(command, env=clean_environment(), capture_output=True, text=True, timeout=60)
    assert result.returncode == 1
    assert "The limit of 50 open files is too low" in result.stderr


@pytest.fixture
def silent_tls_port():
    """Takes connections and never shakes hands, so no request is written."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(30)
        yield listener


def test_a_call_that_a_shutdown_ends_before_its_request_is_made_by_the_next_node(
    start_server, receiver, silent_tls_port
):
    server = start_server(clock=None)
    endpoint = server.add_endpoint(f"https://127.0.0.1:{silent_tls_port.getsockname()[1]}/")
    server.put("job", **ONCE, endpoint=endpoint)
    with silent_tls_port.accept()[0]:
        server.call("PATCH", f"/v1/endpoints/{endpoint}", {"url": receiver.url()})
        server.stop()

    server = start_server(clock=None)
    [call] = receiver.wait_for(1, seconds=10)
    assert call.headers["duebell-attempt"] == "1"
    assert eventually(lambda: outcomes(server, call.webhook_id)) == SUCCESS


@only_postgresql
def test_a_claim_whose_commit_was_never_acknowledged_is_given_back(start_server, proxy, receiver):
    server = start_server(clock=None, database=proxy.url)

    proxy.lose_the_answer_to_a_commit(containing=b'"att_')
    server.put("job", **ONCE, url=receiver.url())

    [call] = receiver.wait_for(1, seconds=10)
    assert eventually(lambda: outcomes(server, call.webhook_id)) == SUCCESS
    assert len(receiver.calls) == 1
