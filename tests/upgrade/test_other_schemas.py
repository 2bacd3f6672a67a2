"""Nodes on different schemas never work side by side."""

import psycopg

from duebell.store.schema.upgrade import REVISION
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
