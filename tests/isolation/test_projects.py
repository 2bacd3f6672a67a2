"""Projects share a node and a database, and none can hold up another."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.endpoints.node_slots import NodeSlots
from duebell.store.connections.backend import READERS, Backend
from duebell.store.errors import Unavailable
from tests.operations.probes import waits_for_a_lock
from tests.support.marks import only_postgresql, only_sqlite
from tests.support.waiting import eventually

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n"


def other_project(server):
    server.post("/v1/projects", {"name": "other"})
    return server.with_key(project="other")


@only_postgresql
def test_a_write_that_stalls_holds_up_only_its_project_and_is_then_ended(start_server, database, receiver):
    server = start_server(clock=None)
    other = other_project(server)
    server.put("own", delaySeconds=1, url=receiver.url("/own"))

    with (
        closing(Backend(database)) as frozen,
        pytest.raises(Unavailable),
        frozen.writing_beside_others("default"),
    ):
        for number in range(3):
            other.put(f"job-{number}", delaySeconds=0, url=receiver.url("/other"))
        assert [call.path for call in receiver.wait_for(3)] == ["/other"] * 3
        assert receiver.wait_for(4)[3].path == "/own"


@only_sqlite
def test_slow_reads_leave_a_reader_to_other_projects(server, monkeypatch):
    other, entered, released = other_project(server), [], threading.Event()
    monkeypatch.setattr(
        "duebell.service.endpoints.endpoints.endpoint_page",
        lambda *_, **__: entered.append(1) or (released.wait(30) and []),
    )

    with ThreadPoolExecutor(READERS) as clients:
        slow = [clients.submit(server.get, "/v1/endpoints") for _ in range(READERS)]
        eventually(lambda: len(entered) == READERS - 2)
        assert other.items("/v1/schedules") == []
        assert not any(each.done() for each in slow)
        released.set()


def test_a_read_is_stopped_at_its_time_limit(database, tmp_path):
    with (
        closing(Backend(database)) as backend,
        pytest.raises(Unavailable),
        backend.reading(0.05) as connection,
    ):
        connection.exec_driver_sql(ENDLESS)


def test_hung_endpoints_leave_slots_to_other_projects_and_to_their_neighbours():
    slots = NodeSlots(4000, Counter(), Counter(), 4000)

    def endpoint(project, name):
        return Endpoint(name, project, "", "", "", 0, 0)

    for _ in range(20):
        for number in range(1000):
            hung = endpoint("greedy", f"hung-{number}")
            slots.take(hung, min(1, slots.room_for(hung)))

    assert slots.free < 1000
    assert slots.room_for(endpoint("quiet", "mail")) >= 100
    assert slots.room_for(endpoint("greedy", "healthy")) >= 1


def test_calls_claimed_ahead_never_pass_the_limit(start_server, receiver, monkeypatch):
    monkeypatch.setattr("duebell.rules.endpoints.limits.ANSWERS_TO_CLAIM_AHEAD", 1)
    server, lock, counts = start_server(clock=None), threading.Lock(), Counter()

    def answer(call):
        with lock:
            counts["open"] += 1
            counts["peak"] = max(counts["peak"], counts["open"])
        threading.Event().wait(0.003)
        with lock:
            counts["open"] -= 1
            counts["claimed"] = max(counts["claimed"], server.node.worker.calls.open_count)
        return 200

    receiver.answer = answer
    endpoint = server.add_endpoint(receiver.url(), maxConcurrency=4)
    server.put_many({f"job-{n}": {"delaySeconds": 0, "endpoint": endpoint} for n in range(200)})

    assert len({call.webhook_id for call in receiver.wait_for(200)}) == 200
    assert counts["peak"] <= 4 < counts["claimed"]


@only_postgresql
def test_many_locked_projects_leave_writers_to_the_others(server, database, receiver, monkeypatch):
    # No one evicts the holder, so whatever waits for it waits until the end.
    monkeypatch.setattr("duebell.store.connections.postgresql._EVICT_SILENT_WRITERS", "SELECT 1")
    ids = [server.post("/v1/projects", {"name": f"team-{n}"})["project"]["id"] for n in range(6)]
    locked = [server.with_key(project=id) for id in ids]

    with ThreadPoolExecutor(6) as clients, closing(Backend(database)) as frozen:
        with frozen.writing_beside_others(None) as connection:
            frozen.try_locks(connection, ids, len(ids))
            writes = [
                clients.submit(each.put, "job", delaySeconds=0, url=receiver.url("/locked"))
                for each in locked
            ]
            eventually(lambda: waits_for_a_lock(database))
            for number in range(3):
                server.put(f"free-{number}", delaySeconds=0, url=receiver.url("/free"))

            assert [call.path for call in receiver.wait_for(3)] == ["/free"] * 3
            assert not any(each.done() for each in writes)
        assert len(receiver.wait_for(9)) == 9
