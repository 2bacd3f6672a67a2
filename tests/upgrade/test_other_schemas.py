"""Nodes on different schemas never work side by side."""

from contextlib import closing

import psycopg

from duebell.store.connections.backend import Backend
from duebell.store.schema.upgrade import REVISION, migrate
from tests.operations.probes import stored_rows
from tests.support.marks import only_postgresql
from tests.support.waiting import eventually


@only_postgresql
def test_a_node_that_finds_a_newer_schema_changes_nothing_and_says_why(server, database, receiver, caplog):
    server.put("soon", url=receiver.url(), delaySeconds=60)
    with psycopg.connect(database, autocommit=True) as other:
        other.execute("UPDATE duebell_schema SET version_num = '9999'")
        other.execute("UPDATE installation SET test_now = test_now + 60000")

        for problem in (
            server.refusal("GET", "/readyz"),
            server.refusal("POST", "/v1/schedules/soon/cancel"),
        ):
            assert problem["code"] == "unavailable"
            assert f"schema 9999, and this node knows {REVISION}" in problem["detail"]
        eventually(lambda: "database, which cannot be used. It has schema 9999" in caplog.text)
        assert other.execute("SELECT state FROM occurrences").fetchall() == [("planned",)]
        assert receiver.calls == []
        assert server.get("/healthz") == {"status": "ok"}


@only_postgresql
def test_a_released_node_left_running_through_the_migration_harms_nothing(
    released, database, start_server, receiver
):
    released.put("open", url=receiver.url("/open"), delaySeconds=1, delivery={"maxDurationSeconds": 600})
    released.put("hourly", url=receiver.url("/hourly"), cron="@hourly")
    receiver.hold()
    released.advance("2027-01-01T00:00:01Z", wait=False)
    receiver.wait_for(1)

    with closing(Backend(database)) as backend:
        migrate(backend)
    with psycopg.connect(database, autocommit=True) as other:
        other.execute("UPDATE installation SET test_now = test_now + 3600000")
    migrated = stored_rows(database)
    receiver.release()  # so the old node has a result to record, and a run that is due

    for method, path, body in (
        ("GET", "/readyz", None),
        ("PUT", "/v1/schedules/new", {"delaySeconds": 0, "url": receiver.url("/new")}),
        ("POST", "/v1/schedules/hourly/cancel", None),
        ("DELETE", "/v1/schedules/hourly", None),
        ("POST", "/v1/projects", {"name": "new"}),
        ("POST", "/v1/clock", {"advanceTo": "2027-01-02T00:00:00Z"}),
    ):
        answer = released.http.request(method, path, json=body, headers={"Connection": "close"})
        assert answer.is_server_error, path
    assert (stored_rows(database), len(receiver.calls)) == (migrated, 1)

    server = start_server()
    eventually(lambda: server.states("open") == ["retry_wait"])
    server.advance("2027-01-01T02:00:00Z")
    assert server.states("hourly") == ["succeeded", "succeeded", "planned"]
    assert sorted(call.path for call in receiver.calls) == ["/hourly", "/hourly", "/open", "/open"]
    assert len({call.webhook_id for call in receiver.calls}) == 3
