"""Workers claim the calls of a pull endpoint."""

import asyncio
import json
import socket
from concurrent.futures import ThreadPoolExecutor

import httpx

from duebell.client import verify
from duebell.service.long_jobs import waiting_workers
from tests.long_jobs.jobs import at, claim, endings, endpoint_of, key_of, report
from tests.support.api import Api
from tests.support.marks import only_postgresql, only_sqlite
from tests.support.waiting import eventually


def send_claim(server, **body) -> socket.socket:
    """Gives its connection, on which no answer has been read."""
    url, content = httpx.URL(server.url), json.dumps(body)
    connection = socket.create_connection((url.host, url.port))
    connection.sendall(
        f"POST /v1/endpoints/workers/claim HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {server.key}\r\n"
        f"Content-Length: {len(content)}\r\n\r\n{content}".encode()
    )
    return connection


def hang_up(connection: socket.socket) -> None:
    """Returns once the server has closed its end too."""
    with connection:
        connection.shutdown(socket.SHUT_WR)
        assert connection.recv(1000) == b""


def test_a_claim_gives_signed_calls_oldest_first_and_each_is_then_an_accepted_attempt(server):
    made = server.post("/v1/endpoints", {"mode": "pull", "name": "workers", "headers": {"X-Team": "ops"}})
    assert made["endpoint"]["url"] == f"{server.url}/v1/endpoints/{made['endpoint']['id']}/claim"
    assert (made["endpoint"]["lastClaimAt"], claim(server)) == (None, [])
    for key, seconds in {"third": 3, "first": 1, "second": 2, "future": 999}.items():
        server.put(key, endpoint="workers", at=at(seconds), data={"é": seconds})
    server.advance(at(10))
    assert server.states("first") == ["due"]

    calls = claim(server) + claim(server, max=100)
    assert list(map(key_of, calls)) == ["first", "second", "third"]
    first = calls[0]["headers"]
    delivery = verify(calls[0]["body"], first, made["secret"])
    assert (delivery.data, delivery.heartbeat_seconds, first["x-team"]) == ({"é": 1}, 60, "ops")
    assert server.history("first")[0]["openAttempt"]["acceptedAt"] == at(10)
    assert endpoint_of(server, "workers")["lastClaimAt"] == at(10)

    assert (report(first, "succeeded"), server.states("first")) == ("go on", ["succeeded"])
    server.advance(at(80))
    assert endings(server, "second") == [("ambiguous", "heartbeat_lost")]
    assert [call["headers"]["duebell-attempt"] for call in claim(server, max=100)] == ["2", "2"]


@only_sqlite
def test_a_text_body_is_sent_as_it_is(server, receiver, add_pulled):
    text = {"at": at(0), "data": 'a="1"\né', "delivery": {"body": "data", "encoding": "text"}}
    server.put("pulled", endpoint="workers", **text)
    form = server.add_endpoint(receiver.url(), headers={"Content-Type": "text/csv"})
    server.put("pushed", endpoint=form, **text)

    [pulled], [pushed] = claim(server), receiver.wait_for(1)
    assert pulled["body"] == pushed.body.decode() == text["data"]
    assert pulled["headers"]["content-type"].startswith("text/plain")
    assert pushed.headers["content-type"] == "text/csv"


def test_limits_and_pause_hold(server, add_pulled):
    server.call("PATCH", "/v1/endpoints/workers", {"maxConcurrency": 2})
    add_pulled(a=0, b=0, c=0, d=0, e=0)
    running = claim(server, max=100)
    assert (len(running), claim(server)) == (2, [])

    server.post("/v1/endpoints/workers/pause")
    assert ([report(each["headers"], "succeeded") for each in running], claim(server)) == (["go on"] * 2, [])

    server.call("PATCH", "/v1/endpoints/workers", {"maxPerSecond": 1})
    server.post("/v1/endpoints/workers/resume")
    assert len(claim(server, max=100)) == 1


@only_sqlite
def test_lateness_and_overlap_hold(server, add_pulled):
    stale = {"endpoint": "workers", "at": at(0), "lateness": {"maxStalenessSeconds": 5}}
    server.put_many({f"stale-{number}": stale for number in range(120)})
    server.put("minutely", endpoint="workers", cron="* * * * *", delivery={"heartbeatSeconds": 600})
    server.advance(at(130))

    assert list(map(key_of, claim(server))) == ["minutely"]
    assert server.states("stale-119") == ["skipped_stale:late"]
    server.advance(at(180))
    assert claim(server) == []
    assert server.states("minutely") == ["skipped_stale:late", "dispatching", "skipped_overlap", "planned"]


@only_sqlite
def test_a_waiting_worker_gets_a_call_as_it_comes_due_and_one_that_hung_up_takes_nothing(server, add_pulled):
    add_pulled(job=10)
    gone = send_claim(server, waitSeconds=30)
    eventually(lambda: endpoint_of(server, "workers")["lastClaimAt"])
    server.advance(at(1))
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(claim, server, waitSeconds=30)
        eventually(lambda: endpoint_of(server, "workers")["lastClaimAt"] == at(1))
        hang_up(gone)
        server.advance(at(10))

        assert [call["headers"]["duebell-attempt"] for call in waiting.result()] == ["1"]


def test_a_worker_that_hangs_up_during_the_commit_gives_its_call_back(server, add_pulled, monkeypatch):
    server.put("job", endpoint="workers", at=at(0), retry={"maxAttempts": 1})
    connections, hand_out = [], waiting_workers.hand_out

    def hang_up_first(*arguments):
        monkeypatch.undo()
        hang_up(eventually(lambda: connections)[0])
        asyncio.run_coroutine_threadsafe(asyncio.sleep(0.01), server.loop).result()
        return hand_out(*arguments)

    monkeypatch.setattr(waiting_workers, "hand_out", hang_up_first)
    connections.append(send_claim(server, waitSeconds=30))
    eventually(lambda: server.states("job") == ["retry_wait"])

    assert [call["headers"]["duebell-attempt"] for call in claim(server)] == ["1"]
    assert (endings(server, "job"), endpoint_of(server, "workers")["openCalls"]) == ([], 1)


@only_sqlite
def test_a_node_that_stops_answers_its_waiting_workers(server, add_pulled):
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(claim, Api(server.url), waitSeconds=30)
        eventually(lambda: endpoint_of(server, "workers")["lastClaimAt"])
        server.stop()

        assert waiting.result() == []


@only_postgresql
def test_with_many_workers_on_two_nodes_each_run_goes_to_one(server, start_server, add_pulled):
    nodes, taken, count = [server, start_server()], [], 60
    add_pulled(**{f"job-{number}": 1 + number % 3 for number in range(count)})

    def work(number: int) -> None:
        while len(taken) < count:
            for call in claim(nodes[number % 2], max=1 + number % 3, waitSeconds=1):
                taken.append((key_of(call), number % 2))
                assert report(call["headers"], "succeeded", nodes[number // 2 % 2]) == "go on"

    with ThreadPoolExecutor(30) as threads:
        workers = threads.map(work, range(30))
        server.advance(at(3))
        list(workers)

    assert sorted(key for key, _ in taken) == sorted(f"job-{number}" for number in range(count))
    runs = server.items("/v1/occurrences")
    assert {(run["state"], run["attemptCount"]) for run in runs} == {("succeeded", 1)}
    assert endpoint_of(server, "workers")["openCalls"] == 0


@only_sqlite
def test_a_claim_key_does_nothing_else_and_may_be_tied_to_an_endpoint(server, add_pulled):
    other = server.post("/v1/endpoints", {"mode": "pull", "name": "other"})["endpoint"]["id"]
    add_pulled(job=0)
    body = {"scopes": ["endpoints:claim"], "endpoint": "workers"}
    tied, untied = (
        Api(server.url, server.post("/v1/keys", body)["secret"]),
        server.with_key("endpoints:claim"),
    )

    for ref in ("other", other):
        assert tied.refusal("POST", f"/v1/endpoints/{ref}/claim")["code"] == "not_found"
    assert (claim(untied, "other"), len(claim(tied))) == ([], 1)
    for path in ("/v1/endpoints/workers", "/v1/schedules", "/v1/occurrences", "/metrics"):
        assert untied.refusal("GET", path)["code"] == "forbidden"
    writer = server.with_key("endpoints:write", "schedules:write")
    assert writer.refusal("POST", "/v1/endpoints/workers/claim")["code"] == "forbidden"
    assert server.refusal("POST", "/v1/keys", body | {"scopes": ["endpoints:claim", "endpoints:read"]})


@only_sqlite
def test_what_makes_no_sense_for_a_pull_endpoint_is_refused(server, receiver, add_pulled):
    server.add_endpoint(receiver.url(), name="app")
    waits = {"endpoint": "workers", "at": at(0), "delivery": {"completion": "response"}}
    for method, path, body, pointer in (
        ("POST", "endpoints", {"mode": "pull", "url": receiver.url()}, "/url"),
        ("POST", "endpoints", {}, "/url"),
        ("PATCH", "endpoints/workers", {"secretHeaders": {"X-Key": "secret"}}, "/secretHeaders"),
        ("PATCH", "endpoints/app", {"mode": "pull"}, "/mode"),
        ("PUT", "alerts", {"endpoint": "workers"}, "/endpoint"),
        ("PUT", "schedules/job", waits, "/delivery/completion"),
        ("POST", "endpoints/workers/claim", {"max": 0}, "/max"),
        ("POST", "endpoints/workers/claim", {"max": 101}, "/max"),
        ("POST", "endpoints/workers/claim", {"waitSeconds": 31}, "/waitSeconds"),
    ):
        assert server.refusal(method, f"/v1/{path}", body)["errors"][0]["pointer"] == pointer
    assert server.refusal("POST", "/v1/endpoints/app/claim")["code"] == "state_conflict"


def test_calls_that_no_worker_claims_raise_an_alert(server, receiver, add_pulled):
    server.call("PUT", "/v1/alerts", {"endpoint": server.add_endpoint(receiver.url())})
    add_pulled(job=1000)
    server.advance(at(1299))
    assert endpoint_of(server, "workers")["status"] == "active"

    server.advance(at(1320))
    assert endpoint_of(server, "workers")["status"] == "down"
    assert "duebell_endpoints_without_worker 1.0" in server.http.get("/metrics").text

    assert len(claim(server)) == 1
    server.advance(at(1340))
    assert [call.json["type"] for call in receiver.calls] == [
        "alert.endpoint.down",
        "alert.endpoint.recovered",
    ]
    assert "duebell_endpoints_without_worker 0.0" in server.http.get("/metrics").text
