"""After DELETE, a schedule's text is nowhere in the database."""

import base64
import subprocess
import zlib

from duebell.store.queries import erasure
from tests.explaining.asking import HOURLY, at, owed, settle
from tests.long_jobs.jobs import claim, report
from tests.support.marks import only_sqlite
from tests.support.postgres import postgres_programs
from tests.support.waiting import eventually
from tests.tzdata.stored import connect, is_sqlite, sql

KINDS = ("data", "description", "label", "response", "trigger", "message")


def text(word: str) -> dict:
    return {"data": [f"{word}-data"], "description": f"{word}-description", "labels": {"a": f"{word}-label"}}


def dump(database: str) -> str:
    if is_sqlite(database):
        with connect(database) as connection:
            plain = "\n".join(connection.iterdump())
    else:
        plain = subprocess.check_output([postgres_programs() / "pg_dump", database], text=True)
    answers = (
        zlib.decompress(base64.b64decode(each)) for (each,) in sql(database, "SELECT answer FROM receipts")
    )
    return plain + b"".join(answers).decode()


def once(server, name: str, method: str, path: str, body=None):
    return server.call(method, path, body, headers={"Idempotency-Key": name})


def test_a_dump_holds_none_of_a_deleted_schedules_text(server, receiver, endpoint, database):
    server.call("PUT", "/v1/alerts", {"endpoint": server.add_endpoint(receiver.url("/alerts"))})
    receiver.answer = lambda call: 200 if call.path == "/alerts" else (500, {}, b"private-response")
    pulled = server.post("/v1/endpoints", {"mode": "pull", "name": "workers"})["endpoint"]["id"]
    server.put("kept", cron="@yearly", endpoint=endpoint, **text("kept"))
    first = HOURLY | text("private-old") | {"endpoint": endpoint}
    once(server, "put", "PUT", "/v1/schedules/job", first)
    server.advance(at("03:10"))
    once(server, "replay", "POST", f"/v1/occurrences/{owed(server)[0]['id']}/replay")
    settle(server)
    edit = {"op": "put", "ref": "job", "schedule": {"cron": "@yearly", "endpoint": pulled, **text("private")}}
    once(server, "batch", "POST", "/v1/batch?include=definition", {"operations": [edit]})
    once(server, "trigger", "POST", "/v1/schedules/job/trigger", {"data": "private-trigger"})
    [call] = claim(server)
    report(call["headers"], "running", message="private-message")
    once(server, "cancel", "POST", "/v1/schedules/job/cancel")
    before = dump(database)
    assert [kind for kind in KINDS if f"private-{kind}" not in before] == []

    server.call("DELETE", "/v1/schedules/job")

    after = dump(database)
    assert "private" not in after
    assert "kept-data" in after
    assert "schedule.deleted" in after
    repeated = once(server, "put", "PUT", "/v1/schedules/job", first)["schedule"]
    assert (repeated["data"], repeated["description"], repeated["labels"]) == (None, None, {})
    assert server.refusal("GET", "/v1/schedules/job")["code"] == "not_found"


@only_sqlite
def test_a_repeated_write_answers_as_it_did_although_the_text_has_been_edited(server, endpoint):
    common = {"cron": "@daily", "endpoint": endpoint}
    bodies = [text("one"), {}, {"labels": {"a/~b": "c"}, "data": 0.1}, text("two")]

    def put_each():
        return [
            once(server, str(n), "PUT", "/v1/schedules/job", common | each) for n, each in enumerate(bodies)
        ]

    assert put_each() == put_each()
    assert server.schedule("job")["revision"] == 4


@only_sqlite
def test_erasing_that_was_cut_short_is_hidden_and_then_finished_by_a_worker(
    start_server, receiver, database, monkeypatch
):
    monkeypatch.setattr("duebell.service.requests.caller.sweep_slice", lambda *_: [])  # as if it had died
    server = start_server(role="api")
    common = {"cron": "@daily", "url": receiver.url()}
    edits = [common | text(f"private-{number}") for number in range(erasure.SLICE + 5)]
    operations = [{"op": "put", "ref": "job", "schedule": each} for each in edits]
    made = server.post("/v1/batch", {"operations": operations})["results"][-1]

    server.call("DELETE", "/v1/schedules/job")

    assert "private" in dump(database)
    assert "private" not in server.http.get("/v1/events").text
    assert server.refusal("GET", f"/v1/occurrences/{made['occurrence']['id']}")["code"] == "not_found"
    assert server.put("job", cron="@daily", url=receiver.url())["result"] == "created"
    server.stop()
    start_server()
    eventually(lambda: "private" not in dump(database))
