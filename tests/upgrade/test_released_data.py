"""A database that the release wrote goes through every migration, and carries on."""

import base64
import zlib
from collections import Counter

from standardwebhooks import Webhook

from tests.support.api import Api
from tests.support.marks import only_sqlite
from tests.support.release import run_on_release
from tests.support.terminal import Terminal
from tests.support.waiting import eventually
from tests.tzdata.stored import sql
from tests.upgrade.stored_work import FILE, key_of, store_work

LISTS = ("schedules", "occurrences", "events", "endpoints", "projects", "keys")

# Calls from the upgrade until 13:00 on 2 January.
STILL_TO_CALL = {
    **dict.fromkeys(["planned", "local", "daily", "twice", "every-setting", "delayed", "invoices"], 1),
    **dict.fromkeys(["retrying", "in-flight", "held", "triggered", "filed"], 1),
    "paused": 2,
}


def everything(server) -> dict:
    shown = {name: {each["id"]: each for each in server.items(f"/v1/{name}")} for name in LISTS}
    attempts = {id: server.attempts(id) for id in shown["occurrences"]}
    return shown | {"attempts": attempts, "alerts": server.get("/v1/alerts")}


def without_additions(new, old):
    """`new` without the fields that `old` did not have."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {name: without_additions(new[name], old[name]) for name in old if name in new}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return [without_additions(*pair) for pair in zip(new, old, strict=True)]
    return new


def test_the_releases_data_is_whole_after_the_upgrade_and_nothing_is_lost_or_doubled(
    released, start_server, receiver, database, tmp_path
):
    file = tmp_path / "team.yaml"
    file.write_text(FILE % receiver.url("/filed"))
    run_on_release("-m", "duebell", "apply", file, "--yes", server=released)
    kept = store_work(released, receiver)
    before = everything(released)
    released.kill()
    receiver.release()
    earlier, receiver.calls, receiver.answer = receiver.calls, [], 200

    idle = start_server(role="api", admin_key=None)
    assert without_additions(everything(idle), before) == before
    check_keys(idle, kept)
    check_what_the_migrations_worked_out(idle, before, database)
    check_that_repeating_a_request_changes_nothing(idle, kept, file)
    idle.stop()

    server = start_server(admin_key=None)
    eventually(lambda: server.items("/v1/occurrences", state="dispatching") == [])
    server.put("delivered", **kept.definitions["delivered"], labels={"edited": "yes"})
    server.control("paused", "resume")
    server.post(f"/v1/endpoints/{kept.definitions['held']['endpoint']}/resume")
    server.advance("2027-01-02T13:00:00Z")

    check_calls(earlier, receiver.calls, kept.secrets)
    assert server.states("at-most-once") == ["ambiguous"]
    assert server.items("/v1/schedules", status="disabled_invalid") == []
    planned = {id for id, each in before["occurrences"].items() if each["state"] in ("planned", "due")}
    uncalled = planned - {call.webhook_id for call in receiver.calls}
    assert [before["occurrences"][id]["plannedFor"] for id in uncalled] == ["2090-01-01T00:00:00.000Z"]


def check_what_the_migrations_worked_out(server, before, database):
    [gone], (failed, replay) = server.history("gone"), server.history("failed-twice")
    assert {each["id"] for each in server.items("/v1/occurrences", owed=True)} == {gone["id"], replay["id"]}
    assert (failed["replayOf"], replay["replayOf"]) == (None, failed["id"])
    last_runs = {
        "made-up-for": "succeeded",
        "gone": "terminal_failed",
        "retrying": "retry_wait",
        "in-flight": "dispatching",
        "planned": None,
    }
    assert {key: (server.schedule(key)["lastRun"] or {}).get("state") for key in last_runs} == last_runs
    assert server.schedule("paused")["stopped"] == {"at": "2027-01-01T00:00:00.000Z", "actor": None}
    assert server.get("/v1/schedules/gone/explain", at="2027-01-01T01:00:00Z")["code"] == "failed"

    live = sum(each["status"] in ("active", "paused") for each in before["schedules"].values())
    counters = "SELECT live_schedules, endpoints, open_calls FROM projects ORDER BY name"
    assert sql(database, counters) == [(1, 1, 0), (live, len(before["endpoints"]), 2)]
    [destination] = server.get("/v1/alert-destinations")["alerts"]
    assert (destination["name"], destination["endpoint"]) == ("default", before["alerts"]["endpoint"])
    answers = [
        zlib.decompress(base64.b64decode(row[0])) for row in sql(database, "SELECT answer FROM receipts")
    ]
    assert any(b'"key":"local"' in each for each in answers)
    assert not any(b"A local time" in each or "🔔".encode() in each for each in answers)


def check_keys(server, kept):
    billing, reader, revoked = (
        Api(server.url, key) for key in (kept.billing_key, kept.reader_key, kept.revoked_key)
    )
    assert [each["key"] for each in billing.items("/v1/schedules")] == ["invoices"]
    assert reader.schedule("planned")["status"] == "active"
    assert reader.refusal("POST", "/v1/schedules/planned/cancel")["code"] == "forbidden"
    assert revoked.refusal("GET", "/v1/schedules")["code"] == "unauthenticated"


def check_that_repeating_a_request_changes_nothing(server, kept, file):
    before = [server.items(f"/v1/{name}") for name in ("schedules", "occurrences", "endpoints")]
    for request, first in kept.receipts:
        again = server.http.post(**request)
        assert again.status_code == first.status_code, again.text
        assert without_additions(again.json(), first.json()) == first.json()
    assert {each["result"] for each in server.put_many(kept.definitions)} == {"unchanged"}
    Terminal(server)("diff", file, "--exit-code")
    assert [server.items(f"/v1/{name}") for name in ("schedules", "occurrences", "endpoints")] == before


def check_calls(earlier, later, secrets):
    later = [call for call in later if call.path != "/alerts"]
    assert Counter(map(key_of, later)) == STILL_TO_CALL
    first_bodies = {call.webhook_id: call.body for call in earlier}
    repeats = [call for call in later if call.webhook_id in first_bodies]
    assert sorted(map(key_of, repeats)) == ["in-flight", "retrying"]
    for call in repeats:
        assert (call.body, call.headers["duebell-attempt"]) == (first_bodies[call.webhook_id], "2")

    by_key = {key_of(call): call for call in later}
    assert by_key["local"].planned_for == "2027-01-01T14:00:00.000Z"
    assert by_key["twice"].planned_for == "2027-01-01T04:00:00.000Z"
    assert (by_key["every-setting"].method, by_key["every-setting"].json) == ("PUT", {"only": "this"})
    call = by_key["planned"]
    assert (call.path, call.json["data"]) == ("/main?x=1", {"big": 2**70, "text": "é 🔔"})
    assert (call.headers["x-team"], call.headers["authorization"]) == ("mail", "Bearer hush-hush")
    for secret in secrets:  # the rotated one is within its 24 hours
        Webhook(secret).verify(call.body, call.headers)


@only_sqlite
def test_a_file_can_undo_the_pauses_that_it_made_under_the_release(
    released, start_server, receiver, tmp_path
):
    file, text = tmp_path / "team.yaml", FILE % receiver.url()
    both_paused = text.replace("from-file}", "from-file, paused: true}")
    for version in (text, both_paused):
        file.write_text(version)
        run_on_release("-m", "duebell", "apply", file, "--yes", server=released)
    released.kill()
    server = start_server(admin_key=None)

    for version, status in ((both_paused, "paused"), (text.replace(", paused: true", ""), "active")):
        file.write_text(version)
        Terminal(server)("apply", file, "--yes")
        assert [each["status"] for each in server.items("/v1/schedules")] == [status] * 2
