"""A project's limits hold across nodes, and whatever they hold back goes on once there is room."""

import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from duebell.service.long_jobs import waiting_workers
from tests.long_jobs.jobs import claim, report
from tests.support.api import Api
from tests.support.marks import only_postgresql, only_sqlite
from tests.support.servers import START
from tests.support.waiting import eventually


@pytest.fixture
def nodes(start_server):
    return [start_server(clock=None) for _ in range(3)]


def due_now(endpoints: list[str], each: int) -> dict[str, dict]:
    return {f"{id}:{n}": {"delaySeconds": 0, "endpoint": id} for id in endpoints for n in range(each)}


def held_by(api) -> Counter:
    return Counter(each["heldBy"] for each in api.items("/v1/occurrences", state="due"))


@only_postgresql
def test_racing_creates_on_three_nodes_stop_at_the_limits(nodes, receiver):
    api = nodes[0].new_project("shop", limits={"maxSchedules": 20, "maxEndpoints": 6})
    daily = {"cron": "@daily", "endpoint": api.add_endpoint(receiver.url())}
    api.put("cancelled", **daily)
    api.control("cancelled", "cancel")
    clients = [Api(node.url, api.key) for node in nodes]

    def create(n: int) -> None:
        endpoint = {"url": receiver.url(f"/{n}")}
        for path, body in [
            ("/v1/schedules", daily),
            ("/v1/batch", {"operations": [{"op": "put", "ref": f"{n}{x}", "schedule": daily} for x in "ab"]}),
            ("/v1/schedules", {"cron": "@daily", **endpoint}),
            ("/v1/endpoints", endpoint),
            ("/v1/batch/endpoints", {"operations": [{"op": "create", "endpoint": endpoint}]}),
        ]:
            response = clients[n % 3].http.post(path, json=body)
            assert response.is_success or response.json()["code"] == "quota_exceeded"

    with ThreadPoolExecutor(12) as threads:
        list(threads.map(create, range(12)))

    usage, active = api.get("/v1/usage"), api.items("/v1/schedules", status="active")
    assert (
        (usage["schedules"], usage["endpoints"]) == (len(active), len(api.items("/v1/endpoints"))) == (20, 6)
    )
    assert api.refusal("POST", "/v1/schedules/cancelled/resume")["code"] == "quota_exceeded"
    assert api.put(active[0]["id"], **daily, description="An edit needs no room")["result"] == "replaced"
    api.call("DELETE", f"/v1/schedules/{active[0]['id']}")
    api.control("cancelled", "resume")
    assert api.get("/v1/usage")["schedules"] == 20


@only_postgresql
def test_calls_on_three_nodes_keep_to_the_projects_concurrency_and_then_its_rate(nodes, receiver):
    api = nodes[0].new_project("shop", limits={"maxConcurrency": 3})
    endpoints = [api.add_endpoint(receiver.url(f"/{n}")) for n in range(8)]
    lock, open_now, seen = threading.Lock(), set(), []

    def answer(call):
        with lock:
            open_now.add(call.webhook_id)
            seen.append(len(open_now))
        time.sleep(0.02)
        open_now.remove(call.webhook_id)
        return 200

    receiver.answer = answer
    api.put_many(due_now(endpoints, 4))
    eventually(lambda: api.get("/v1/usage")["schedules"] == 0)
    assert (max(seen), len(seen), api.get("/v1/usage")["openCalls"]) == (3, 32, 0)

    nodes[1].set_project("shop", limits={"maxConcurrency": None, "maxCallsPerSecond": 40})
    began = time.time()
    api.put_many({f"again:{key}": each for key, each in due_now(endpoints, 4).items()})
    arrivals = sorted(call.arrived_at for call in receiver.wait_for(64)[32:])
    assert [n for n, at in enumerate(arrivals) if at < began + n / 40 - 0.005] == []


@only_sqlite
@pytest.mark.parametrize("limit", [{"maxConcurrency": 1}, {"maxCallsPerSecond": 50}])
def test_an_endpoints_backlog_does_not_keep_the_projects_limit_to_itself(start_server, receiver, limit):
    admin = start_server(clock=None)
    api = admin.new_project("shop", limits=limit)
    endpoints = [api.add_endpoint(receiver.url(f"/{n}")) for n in range(3)]

    api.put_many(due_now(endpoints, 100))

    assert {call.path for call in receiver.wait_for(60)[:60]} == {"/0", "/1", "/2"}


def test_a_suspension_holds_calls_and_ending_it_wakes_every_endpoint(server, receiver, monkeypatch):
    monkeypatch.setattr("duebell.store.flushing.MOST_UNPARKED", 2)
    api = server.new_project("shop")
    endpoints = [api.add_endpoint(receiver.url(f"/{n}")) for n in range(7)]
    receiver.answer = 500
    api.put("retrying", delaySeconds=0, url=receiver.url("/retry"), retry={"initialDelaySeconds": 600})
    api.put_many({id: {"delaySeconds": 10, "endpoint": id} for id in endpoints})
    server.advance(START)
    server.set_project("shop", suspended=True)
    receiver.answer = 200
    server.put("neighbour", delaySeconds=10, url=receiver.url("/neighbour"))

    server.advance("2027-01-01T00:00:30Z")
    assert [call.path for call in receiver.calls] == ["/retry", "/neighbour"]
    assert (held_by(api), api.get("/v1/usage")["overdue"]) == ({"project_suspended": 7}, 7)

    server.set_project("shop", suspended=False)
    receiver.wait_for(9)
    server.advance("2027-01-01T01:00:00Z")
    assert Counter(each["state"] for each in api.items("/v1/occurrences")) == {"succeeded": 8}
    assert api.get("/v1/usage")["days"][-1] == {"date": "2027-01-01", "calls": 9, "failedCalls": 1}


def test_raising_the_limit_wakes_the_endpoints_that_waited(server, receiver):
    api = server.new_project("shop", limits={"maxConcurrency": 1})
    receiver.hold()
    api.put_many(due_now([api.add_endpoint(receiver.url(f"/{n}")) for n in range(5)], 1))
    eventually(lambda: held_by(api) == {"project_limit": 4})

    server.set_project("shop", limits={"maxConcurrency": 3})
    eventually(lambda: held_by(api) == {"project_limit": 2})
    assert len(receiver.wait_for(3)) == 3

    server.set_project("shop", limits=None)
    receiver.wait_for(5)


def test_pull_and_push_calls_share_the_limit_and_free_it_for_each_other(server, receiver, monkeypatch):
    api = server.new_project("shop", limits={"maxConcurrency": 1, "maxCallsPerSecond": 1000})
    api.post("/v1/endpoints", {"name": "workers", "mode": "pull"})
    api.put_many(due_now(["workers"], 2))
    server.advance(START)
    [first] = claim(api, max=5)
    api.put("pushed", delaySeconds=0, url=receiver.url())
    server.advance("2027-01-01T00:00:01Z")
    assert (held_by(api), receiver.calls) == ({"project_limit": 2}, [])

    receiver.hold()
    report(first["headers"], "succeeded")
    receiver.wait_for(1)

    writes, hand_out = [], waiting_workers.hand_out
    monkeypatch.setattr(waiting_workers, "hand_out", lambda *given: writes.append(1) or hand_out(*given))
    with ThreadPoolExecutor(1) as thread:
        waiting = thread.submit(claim, Api(api.url, api.key), waitSeconds=30)
        eventually(lambda: writes)
        time.sleep(0.2)
        assert len(writes) == 1  # a worker in a full project rests
        receiver.release()
        assert len(waiting.result()) == 1


@only_sqlite
def test_a_projects_destinations_replace_the_servers_also_on_a_kept_connection(server, receiver):
    shut = server.new_project("shut", allowedDestinations=[])
    own = server.new_project("own", allowedDestinations=[" 127.0.0.1 "])

    def error_of_a_call(api, key):
        warnings = api.put(key, delaySeconds=0, url=receiver.url())["warnings"]
        server.advance(START)
        error = api.attempts(api.history(key)[0]["id"])[0]["error"]
        assert [each["code"] for each in warnings] == ([error] if error else [])
        return error

    assert [error_of_a_call(api, "first") for api in (server, own, shut)] == [
        None,
        None,
        "destination_refused",
    ]
    server.set_project("own", allowedDestinations=["127.0.0.2/32"])
    server.set_project("shut", allowedDestinations=None)
    assert [error_of_a_call(api, "second") for api in (own, shut)] == ["destination_refused", None]
    assert len(receiver.calls) == 3
