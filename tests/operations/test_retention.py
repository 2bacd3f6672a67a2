"""What is forgotten, and what is not."""

import asyncio

from sqlalchemy import insert, update

from duebell.store.queries import retention
from duebell.store.schema.tables import receipts, sessions
from duebell.timing.instants import parse_instant
from duebell.worker.pruning import prune_once
from tests.operations.probes import rows_by_table
from tests.support.marks import only_sqlite
from tests.support.waiting import eventually


def counts(server) -> dict[str, int]:
    return {name: len(rows) for name, rows in rows_by_table(server.node.database.backend).items() if rows}


def test_history_goes_after_thirty_days_in_batches_and_live_schedules_stay(server, receiver, monkeypatch):
    monkeypatch.setattr(retention, "BATCH", 4)
    endpoint = server.add_endpoint(receiver.url())
    server.put("yearly", cron="1 0 1 1 *", endpoint=endpoint)
    server.put("paused", everySeconds=60, endpoint=endpoint, paused=True)
    before = counts(server)
    once = {"delaySeconds": 60, "endpoint": endpoint, "labels": {"kind": "once"}}
    server.put_many({f"once-{number}": once for number in range(15)})
    server.control("once-0", "cancel")
    server.advance("2027-01-30T23:59:00Z")
    assert len(server.items("/v1/occurrences", state="succeeded")) == 15

    server.advance("2027-02-01T00:00:00Z")

    eventually(lambda: counts(server).items() <= before.items())
    assert {each["key"] for each in server.items("/v1/schedules")} == {"yearly", "paused"}
    server.advance("2028-01-01T00:01:00Z")
    assert receiver.times()[15:] == ["2028-01-01T00:01:00.000Z"]


def test_pruning_never_lets_a_delivered_one_shot_be_sent_again(start_server, receiver):
    server = start_server(retention_days=0)
    definition = {"at": "2027-01-01T00:01:00Z", "url": receiver.url()}
    server.put("reminder", **definition)
    server.advance("2027-01-01T00:01:00Z")

    for instant in ("2027-01-01T12:00:00Z", "2027-01-03T00:00:00Z"):
        server.advance(instant)
        eventually(lambda: not server.items("/v1/occurrences"))
        server.put("reminder", **definition, description=instant)
        server.advance(instant)

    assert len(receiver.calls) == 1


@only_sqlite
def test_one_shots_that_must_be_remembered_are_not_looked_at_over_and_over(start_server, receiver):
    server = start_server(retention_days=0)
    server.put("reminder", delaySeconds=60, url=receiver.url())
    server.advance("2027-01-01T00:02:00Z")

    def waiting_for_the_pruner(instant):
        with server.node.database.backend.reading() as connection:
            return retention.finished_schedules(connection, parse_instant(instant, "instant"))

    eventually(lambda: not waiting_for_the_pruner("2027-01-01T00:30:00Z"))
    assert server.schedule("reminder")["status"] == "completed"


def test_expired_idempotency_keys_and_sign_ins_go(server):
    for key in ("old", "fresh"):
        server.call(
            "POST", "/v1/endpoints", {"url": "https://example.com/"}, headers={"Idempotency-Key": key}
        )

    with server.node.database.backend.writing() as connection:
        connection.execute(update(receipts).where(receipts.c.id == "default old").values(expires_at=1))
        connection.execute(insert(sessions).values(id="a", key_hash="b", is_link=False, expires_at=1))
    server.advance("2027-01-01T00:00:01Z")  # wakes the loop

    eventually(lambda: "sessions" not in counts(server))
    assert [row[0] for row in rows_by_table(server.node.database.backend)["receipts"]] == ["default fresh"]


def test_a_finished_schedule_is_kept_while_putting_it_again_would_run_something(server, receiver):
    url = receiver.url()
    kept = {
        "cancelled": {"cron": "@daily", "url": url},
        "used-up": {"cron": "@daily", "maxOccurrences": 1, "url": url},
        "called-off": {"at": "2027-03-02T00:00:00Z", "url": url},
    }
    server.put_many(kept | {"ended": {"cron": "@daily", "endsAt": "2027-01-02T00:00:00Z", "url": url}})
    server.control("cancelled", "cancel")
    server.control("called-off", "cancel")
    server.advance("2027-03-01T00:00:00Z")
    eventually(lambda: {each["key"] for each in server.items("/v1/schedules")} == kept.keys())
    assert server.items("/v1/occurrences") == []

    assert {each["result"] for each in server.put_many(kept)} == {"unchanged"}
    server.advance("2027-03-05T00:00:00Z")

    assert len(receiver.calls) == 2


def test_retention_belongs_to_the_installation(start_server, receiver, caplog):
    first = start_server(retention_days=90)
    first.put("yearly", cron="1 0 1 1 *", url=receiver.url())
    first.put("old", delaySeconds=0, url=receiver.url())
    first.advance("2027-01-02T00:00:00Z")
    first.stop()

    unflagged = start_server()
    unflagged.advance("2027-03-01T00:00:00Z")
    asyncio.run_coroutine_threadsafe(prune_once(unflagged.node.database), unflagged.loop).result()
    assert unflagged.states("yearly") == ["succeeded", "planned"]
    unflagged.stop()

    shorter = start_server(retention_days=10)
    assert "in place of 90. That removes 2 occurrences" in caplog.text
    eventually(lambda: shorter.states("yearly") == ["planned"])
