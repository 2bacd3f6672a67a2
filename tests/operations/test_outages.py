"""PostgreSQL goes away in several ways, and comes back."""

import asyncio
import sys
import threading
import time
from contextlib import closing

import psycopg
import pytest
from sqlalchemy import update

from duebell.server.welcome import welcome
from duebell.store.connections import postgresql, threads
from duebell.store.connections.backend import Backend
from duebell.store.errors import Unavailable
from duebell.store.schema.tables import leases
from duebell.worker import loop, worker
from tests.operations.probes import execute, outcomes, status
from tests.support.marks import only_postgresql
from tests.support.proxy import Proxy
from tests.support.waiting import eventually

pytestmark = only_postgresql


def test_an_outage_is_waited_out_and_results_in_hand_are_written_later(start_server, proxy, receiver):
    server = start_server(clock=None, database=proxy.url)
    receiver.hold()
    server.put("open", delaySeconds=0, url=receiver.url())
    [call] = receiver.wait_for(1)
    server.put("due-meanwhile", delaySeconds=1, url=receiver.url())

    with proxy.down():
        receiver.release()
        for method, body in (("GET", None), ("PUT", {"delaySeconds": 0, "url": receiver.url()})):
            response = server.http.request(method, "/v1/schedules/refused", json=body)
            assert (response.status_code, response.json()["code"]) == (503, "unavailable")
            assert response.headers["retry-after"]
        time.sleep(1)
        assert (status(server, "/healthz"), status(server, "/readyz")) == (200, 503)

    eventually(lambda: server.states("open") == server.states("due-meanwhile") == ["succeeded"])
    assert outcomes(server, call.webhook_id) == [("succeeded", None)]
    assert len(receiver.calls) == 2
    assert status(server, "/v1/schedules/refused") == 404
    eventually(lambda: status(server, "/readyz") == 200)


def test_after_an_outage_a_node_gets_time_to_report_before_it_is_taken_over(
    start_server, database, proxy, receiver
):
    caller = start_server(clock=None, database=proxy.url)
    receiver.hold()
    caller.put("job", delaySeconds=0, url=receiver.url())
    [call] = receiver.wait_for(1)

    with closing(Proxy(database)) as other_proxy:
        other = start_server(clock=None, database=other_proxy.url)
        [lease_loop] = (each for each in other.node.worker.loops if each.name == "rescue")
        with proxy.down():
            receiver.release()
            with other_proxy.down():
                eventually(lambda: lease_loop.in_outage)
                execute(database, update(leases).values(expires_at=0))  # as after a long outage
            eventually(lambda: not lease_loop.in_outage)  # the other node is back first

        assert eventually(lambda: outcomes(other, call.webhook_id)) == [("succeeded", None)]
        other.stop()


def test_a_node_told_to_stop_during_an_outage_keeps_its_results_through_the_grace_period(
    start_server, proxy, receiver, monkeypatch
):
    monkeypatch.setattr(worker, "LAST_WRITE_SECONDS", 0)
    server = start_server(clock=None, database=proxy.url, shutdown_grace_seconds=60)
    receiver.hold()
    server.put("job", delaySeconds=0, url=receiver.url())
    [call] = receiver.wait_for(1)
    stopping = threading.Thread(target=server.stop)

    with proxy.down():
        receiver.release()
        stopping.start()
        stopping.join(0.7)
    stopping.join()

    assert outcomes(start_server(clock=None), call.webhook_id) == [("succeeded", None)]


def test_connections_that_fall_silent_are_replaced(start_server, proxy, receiver, monkeypatch):
    monkeypatch.setattr(postgresql, "SILENCE_SECONDS", 1.0)
    api = start_server(clock=None, role="api")
    start_server(clock=None, database=proxy.url, role="worker")

    proxy.silence_connections()
    api.put("job", delaySeconds=0, url=receiver.url())

    eventually(lambda: api.states("job") == ["succeeded"])


def test_a_connection_that_is_cut_before_libpq_notices_is_replaced_quietly(database, monkeypatch, caplog):
    def see_the_socket_closed(exchange, *_, **__):
        next(exchange)  # the command is now on its way
        raise psycopg.OperationalError("connection socket closed")

    with closing(Backend(database)) as backend:
        with pytest.raises(Unavailable), monkeypatch.context() as patch, backend.writing() as connection:
            patch.setattr(psycopg.waiting, "wait", see_the_socket_closed)
            connection.exec_driver_sql("SELECT pg_sleep(0.1)")

        with backend.writing() as connection:
            assert connection.exec_driver_sql("SELECT 1").scalar() == 1
    assert "ERROR" not in caplog.text


def test_writes_in_line_behind_a_silence_do_not_each_wait_it_out(start_server, monkeypatch):
    monkeypatch.setattr(postgresql, "SILENCE_SECONDS", 1.0)
    monkeypatch.setattr(threads, "SLOW_FAILURE_SECONDS", 0.9)
    server, begun = start_server(role="api"), []

    def unanswered(transaction):
        begun.append(transaction)
        transaction.connection.exec_driver_sql("SELECT pg_sleep(1.5)")

    async def write_three():
        writes = (server.node.database.write(unanswered) for _ in range(3))
        return await asyncio.gather(*writes, return_exceptions=True)

    results = asyncio.run_coroutine_threadsafe(write_three(), server.loop).result()

    assert ([type(each) for each in results], len(begun)) == ([Unavailable] * 3, 1)
    assert server.add_endpoint("https://example.com/hook")


@pytest.mark.parametrize("on_a_terminal", [True, False])
def test_an_outage_just_after_the_start_costs_only_the_welcome(
    on_a_terminal, start_server, proxy, monkeypatch
):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: on_a_terminal)
    server = start_server(database=proxy.url, admin_key=None)

    with proxy.down():
        asyncio.run_coroutine_threadsafe(welcome(server.node, server.options), server.loop).result()

    eventually(lambda: status(server, "/readyz") == 200)


def test_a_node_stops_although_its_database_is_silent(start_server, proxy, monkeypatch):
    monkeypatch.setattr(postgresql, "SILENCE_SECONDS", 3600.0)
    server = start_server(clock=None, database=proxy.url)
    proxy.silence_connections()
    time.sleep(0.4)  # the next poll is now waiting

    stopping = threading.Thread(target=server.stop)
    stopping.start()
    stopping.join(30)

    assert not stopping.is_alive()


def test_a_write_whose_commit_was_never_acknowledged_takes_effect_once(start_server, proxy, receiver):
    server = start_server(database=proxy.url)
    request = {"delaySeconds": 60, "url": receiver.url(), "description": "in doubt"}
    headers = {"Idempotency-Key": "once"}

    proxy.lose_the_answer_to_a_commit(containing=b"in doubt")
    assert server.refusal("POST", "/v1/schedules", request, headers=headers)["code"] == "unavailable"
    [committed] = server.items("/v1/schedules", include="definition")

    assert server.call("POST", "/v1/schedules", request, headers=headers)["schedule"] == committed
    assert server.items("/v1/schedules", include="definition") == [committed]


def test_a_result_whose_commit_was_never_acknowledged_is_recorded_once(start_server, proxy, receiver, caplog):
    server = start_server(clock=None, database=proxy.url)
    receiver.answer = (200, {}, b"in doubt")

    proxy.lose_the_answer_to_a_commit(containing=b"in doubt")
    server.put("job", delaySeconds=0, url=receiver.url())

    eventually(lambda: "dispatch loop is waiting for the database" in caplog.text)
    eventually(lambda: not server.node.worker.calls.held_ids)
    [call] = receiver.calls
    assert outcomes(server, call.webhook_id) == [("succeeded", None)]
    assert "ERROR" not in caplog.text


def test_a_primary_that_turned_read_only_is_left_and_no_result_is_lost(
    start_server, database, cluster, proxy, receiver
):
    def take_writes(answer: bool) -> None:
        """For new connections, as when a name moves from one server to another."""
        with psycopg.connect(cluster.url(), autocommit=True) as connection:
            name = database.rpartition("/")[2]
            connection.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = {not answer}")

    server = start_server(clock=None, database=proxy.url)
    receiver.hold()
    server.put("job", delaySeconds=0, url=receiver.url())
    [call] = receiver.wait_for(1)

    take_writes(False)
    proxy.drop_connections()
    receiver.release()
    eventually(lambda: "read-only" in server.http.get("/readyz").text)
    time.sleep(2 * loop.RETRY_SECONDS)
    assert server.refusal("POST", "/v1/schedules/job/pause")["code"] == "unavailable"
    assert status(server, "/readyz") == 503
    take_writes(True)

    eventually(lambda: outcomes(server, call.webhook_id) == [("succeeded", None)])
