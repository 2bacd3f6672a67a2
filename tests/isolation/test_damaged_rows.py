"""A damaged row harms only its owner, and does so visibly."""

import pytest

from tests.support.marks import only_sqlite
from tests.support.waiting import eventually
from tests.tzdata.stored import damage, sql

SOON = "2027-01-01T00:01:00Z"
LATER = "2027-01-01T00:05:00Z"


@pytest.fixture
def owner(server, receiver):
    """The endpoint of the schedule `owner`. A neighbour in its project and a stranger are due with it."""
    server.post("/v1/projects", {"name": "other"})
    server.with_key(project="other").put("stranger", at=SOON, url=receiver.url("/stranger"))
    server.put("neighbour", at=SOON, url=receiver.url("/neighbour"))
    endpoint = server.add_endpoint(receiver.url("/owner"))
    server.put("owner", at=SOON, endpoint=endpoint, data=1)
    return endpoint


def called(receiver) -> list[str]:
    return sorted(call.path.strip("/") for call in receiver.calls)


def lists_work(server) -> bool:
    reader = server.with_key("schedules:read", "endpoints:read")
    return all(reader.items(f"/v1/{noun}") for noun in ("schedules", "occurrences", "endpoints", "events"))


def test_an_endpoint_that_cannot_be_read_is_paused_until_it_is_mended(
    server, receiver, database, owner, caplog
):
    junk = "url = 'x', headers = '{', secret_headers = '[1]', secret_values = '', old_secrets = '7'"
    sql(database, f"UPDATE endpoints SET {junk} WHERE id = '{owner}'")
    path = f"/v1/endpoints/{owner}"

    server.advance(SOON)

    assert called(receiver) == ["neighbour", "stranger"]
    assert lists_work(server) and owner in caplog.text
    [event] = server.items("/v1/events", type="endpoint.damaged")
    assert event["data"]["fields"] == ["url", "headers", "secretHeaders", "secretValues", "secret"]
    assert "stored url cannot be read" in server.refusal("POST", f"{path}/resume")["detail"]

    emptied = dict.fromkeys(["headers", "secretHeaders", "secretValues"])
    server.call("PATCH", path, {"url": receiver.url("/owner"), **emptied})
    server.post(f"{path}/rotate-secret", {"revokeOld": True})
    server.post(f"{path}/resume")
    server.advance(SOON)
    assert called(receiver) == ["neighbour", "owner", "stranger"]


@only_sqlite
@pytest.mark.parametrize("assignment", ["data = '{', labels = '['", "settings = '[]'"])
def test_a_schedule_that_cannot_be_read_is_disabled_until_it_is_replaced(
    server, receiver, database, owner, assignment
):
    damage(database, "owner", assignment)

    server.advance(SOON)

    assert called(receiver) == ["neighbour", "stranger"]
    assert lists_work(server) and server.schedule("owner")["status"] == "disabled_invalid"
    assert "cannot be read" in server.refusal("PATCH", "/v1/schedules/owner", {"description": "x"})["detail"]
    server.put("owner", at=SOON, endpoint=owner, data=1)
    server.advance(SOON)
    assert called(receiver) == ["neighbour", "owner", "stranger"]


# Only SQLite lets a number's column hold text.
@only_sqlite
@pytest.mark.parametrize(
    ("table", "column", "whose", "sound"),
    [
        ("endpoints", "open_calls", "id", 0),
        ("schedules", "times_due", "endpoint_id", 0),
        ("occurrences", "attempt_count", "endpoint_id", 0),
    ],
)
def test_what_the_worker_fails_on_is_set_aside_and_not_lost(
    server, receiver, database, owner, caplog, table, column, whose, sound
):
    sql(database, f"UPDATE {table} SET {column} = 'x' WHERE {whose} = '{owner}'")

    server.advance(SOON)

    assert called(receiver) == ["neighbour", "stranger"]
    assert "set aside" in server.get("/readyz")["detail"] and "cannot be processed" in caplog.text
    sql(database, f"UPDATE {table} SET {column} = {sound} WHERE {whose} = '{owner}'")
    server.advance(LATER)
    assert called(receiver) == ["neighbour", "owner", "stranger"]


@only_sqlite
def test_a_result_that_cannot_be_recorded_holds_up_no_other(server, receiver, database, owner, caplog):
    receiver.hold()
    server.advance(SOON, wait=False)
    receiver.wait_for(3)
    sql(database, f"UPDATE endpoints SET open_calls = 'x' WHERE id = '{owner}'")

    receiver.release()

    eventually(lambda: server.states("neighbour") == ["succeeded"] and "cannot be processed" in caplog.text)
    assert server.states("owner") == ["dispatching"]


@only_sqlite
def test_a_retry_whose_kept_definition_is_damaged_fails_unsent(server, receiver, database, owner):
    receiver.answer = lambda call: 500 if call.path == "/owner" else 200
    server.advance(SOON)
    sql(database, "UPDATE occurrences SET kept_settings = '{' WHERE state = 'retry_wait'")

    server.advance(LATER)

    assert (server.states("owner"), len(receiver.calls)) == (["terminal_failed"], 3)
