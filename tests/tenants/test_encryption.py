"""DUEBELL_ENCRYPTION_KEY: what a dump and the logs hold, turning it on, rotating, and moving the data."""

import base64
import json
import logging
import subprocess
import zlib

import pytest
import trustme
from standardwebhooks import Webhook

from duebell.cli.main import run
from duebell.server.options import StartupError
from duebell.store.errors import StoreError
from duebell.store.keyring import SEALED
from duebell.store.queries import encryption
from tests.dashboard.visitor import Visitor
from tests.long_jobs.jobs import report
from tests.operations.probes import status, stored_rows
from tests.support.marks import only_postgresql, only_sqlite
from tests.support.oauth_server import CLIENT_SECRET, OAuthServer
from tests.support.postgres import postgres_programs
from tests.support.servers import START
from tests.support.slack import HOOK_PATH
from tests.support.terminal import Terminal
from tests.support.waiting import eventually

OLD, NEW = "old-" * 8, "new-" * 8
HEADER, VALUE = "header-5f1c9a", "value-77d0e2"


def add_secrets(server, receiver, name: str = "hook", **more) -> list[str]:
    """Each request leaves a receipt. The signing secret in force comes first."""
    endpoint = {"name": name, "url": receiver.url("/${PATH}"), "secretValues": {"PATH": VALUE}}
    endpoint |= {"secretHeaders": {"X-Token": HEADER}, **more}
    made = server.call("POST", "/v1/endpoints", endpoint, headers={"Idempotency-Key": name})
    path = f"/v1/endpoints/{name}/rotate-secret"
    rotated = server.call("POST", path, headers={"Idempotency-Key": path})
    return [rotated["secret"], made["secret"], HEADER, VALUE]


def assert_it_calls(server, receiver, secrets: list[str], name: str = "hook") -> None:
    before = len(receiver.calls)
    server.post("/v1/schedules", {"delaySeconds": 0, "endpoint": name})
    call = receiver.wait_for(before + 1)[-1]
    assert (call.path, call.headers["x-token"]) == (f"/{VALUE}", HEADER)
    for secret in secrets[:2]:
        Webhook(secret).verify(call.body, call.headers)
    path = f"/v1/endpoints/{name}/rotate-secret"
    assert server.call("POST", path, headers={"Idempotency-Key": path})["secret"] == secrets[0]
    server.advance(START)


def dump(database: str, tmp_path) -> str:
    """Of a stopped server: every row, each receipt that can be decoded, and SQLite's files as they are."""
    files = [each.read_bytes().decode("latin-1") for each in tmp_path.glob("data/duebell.db*")]
    rows = stored_rows(database)
    packed = [answer for _, _, answer, _ in rows["receipts"] if not answer.startswith(SEALED)]
    return "\n".join(
        [repr(rows), *files, *(zlib.decompress(base64.b64decode(each)).decode() for each in packed)]
    )


def found(secrets: list[str], text: str) -> list[str]:
    return [each for each in secrets if each in text]


def test_no_secret_is_in_a_dump_a_read_or_the_most_verbose_logs(
    start_server, receiver, database, tmp_path, caplog
):
    caplog.set_level(logging.DEBUG)
    for name in ("httpx", "httpcore"):  # the test's own client
        caplog.set_level(logging.WARNING, name)
    caplog.set_level(logging.DEBUG, "duebell")
    server, leaf = start_server(encryption_keys=(NEW,)), trustme.CA().issue_cert("client.test")
    certificate, private_key = leaf.cert_chain_pems[0].bytes().decode(), leaf.private_key_pem.bytes().decode()
    key = server.call("POST", "/v1/keys", {"scopes": ["schedules:read"]}, headers={"Idempotency-Key": "k"})
    slack = {"format": "slack", "url": receiver.url(HOOK_PATH)}
    server.call("PUT", "/v1/alerts/chat", slack, headers={"Idempotency-Key": "chat"})
    receiver.answer = lambda call: (202, {}, json.dumps([call.path, call.headers]).encode())
    with OAuthServer() as oauth:
        pair = {"certificate": certificate, "privateKey": private_key}
        secrets = add_secrets(server, receiver, auth=oauth.auth(), clientCertificate=pair)
        server.put("job", delaySeconds=0, endpoint="hook", delivery={"completion": "callback"})
        server.advance(START)
    [call] = receiver.calls
    assert report(call.headers, "failed", retry=False) == "go on"
    server.advance("2027-01-01T00:01:00Z")
    assert receiver.calls[-1].path == HOOK_PATH
    secrets += [key["secret"], server.key, NEW, CLIENT_SECRET, *oauth.issued, private_key.splitlines()[1]]
    secrets += [HOOK_PATH.rpartition("/")[2], call.headers["duebell-report-url"].rpartition(".")[2]]
    secrets += Visitor.signed_in(server).http.cookies.values()

    lists = ("schedules", "occurrences", "events", "endpoints", "keys", "alert-destinations", "encryption")
    reads = [server.get(f"/v1/{each}") for each in lists]
    reads += [server.attempts(each["id"]) for each in server.items("/v1/occurrences")]
    server.stop()

    assert caplog.text
    assert [found(secrets, text) for text in (repr(reads), caplog.text, dump(database, tmp_path))] == [[]] * 3


def test_turning_it_on_encrypts_what_is_there_and_can_be_interrupted(
    start_server, receiver, database, tmp_path, monkeypatch
):
    server = start_server()
    secrets = {name: add_secrets(server, receiver, name) for name in ("a", "b", "c")}
    every = [each for some in secrets.values() for each in some]
    server.stop()
    assert found(every, dump(database, tmp_path)) == every
    monkeypatch.setattr(encryption, "SLICE", 2)
    seal_slice = encryption.seal_slice

    def one_slice(connection, records, after):
        if after:
            raise StoreError("The power failed.")
        return seal_slice(connection, records, after)

    with monkeypatch.context() as patch, pytest.raises(StartupError, match="power failed"):
        patch.setattr(encryption, "seal_slice", one_slice)
        start_server(encryption_keys=(NEW,))
    assert [SEALED in repr(row) for row in stored_rows(database)["endpoints"]] == [True, True, False]
    for keys in ((), (OLD,)):
        with pytest.raises(StartupError, match="Add that key to DUEBELL_ENCRYPTION_KEY"):
            start_server(encryption_keys=keys)

    server = start_server(encryption_keys=(NEW,))
    if database.startswith("sqlite"):  # while it runs, as a disk's snapshot would find it
        copied = subprocess.run(["cat", *tmp_path.glob("data/duebell.db*")], capture_output=True, check=True)
        assert found(every, copied.stdout.decode("latin-1")) == []
    for name in ("a", "c"):
        assert_it_calls(server, receiver, secrets[name], name)
    server.stop()
    assert found(every, dump(database, tmp_path)) == []


@only_postgresql
def test_a_rotation_across_nodes_stops_those_left_behind_and_pauses_no_endpoint(start_server, receiver):
    keyless = start_server()
    secrets = add_secrets(keyless, receiver)
    only_old = start_server(encryption_keys=(OLD,))
    eventually(lambda: status(keyless, "/readyz") == 503)
    reads_both = start_server(encryption_keys=(OLD, NEW))
    assert status(only_old, "/readyz") == 200

    writes_new = start_server(encryption_keys=(NEW, OLD))
    later = add_secrets(writes_new, receiver, "later")
    assert "DUEBELL_ENCRYPTION_KEY" in only_old.refusal("POST", "/v1/endpoints/later/pause")["detail"]
    assert_it_calls(reads_both, receiver, later, "later")
    before = writes_new.get("/v1/encryption")
    with pytest.raises(StartupError, match="Add that key"):
        start_server(encryption_keys=(NEW,))

    after = writes_new.post("/v1/encryption/rotate")
    assert (len(before["inUse"]), before["unused"]) == (2, [])
    assert (after["inUse"], after["unused"]) == ([after["writesWith"]], before["inUse"][:1])
    assert reads_both.refusal("POST", "/v1/endpoints/later/pause")["status"] == 503

    writes_new.stop()
    only_new = start_server(encryption_keys=(NEW,))
    assert_it_calls(only_new, receiver, secrets)
    assert [each["status"] for each in only_new.items("/v1/endpoints")] == ["active"] * 2


def test_a_backup_is_encrypted_and_restores_with_its_key(start_server, receiver, database, tmp_path):
    server, file = start_server(encryption_keys=(NEW,)), tmp_path / "backup"
    secrets, duebell = add_secrets(server, receiver), Terminal(server)
    if database.startswith("sqlite"):
        duebell("backup", file)
        server.stop()
        duebell("restore", file, "--data-dir", tmp_path / "data")
    else:
        subprocess.run([postgres_programs() / "pg_dump", "--clean", "--file", file, database], check=True)
        server.stop()
        subprocess.run([postgres_programs() / "psql", "-q", "--file", file, database], check=True)

    assert found([*secrets, "hook"], file.read_bytes().decode("latin-1")) == ["hook"]
    with pytest.raises(StartupError, match="Add that key"):
        start_server()
    server = start_server(encryption_keys=(NEW,))
    server.post("/v1/release")
    assert_it_calls(server, receiver, secrets)


@only_sqlite
def test_a_database_is_copied_without_its_key_and_stays_encrypted(start_server, receiver, cluster, tmp_path):
    server, target = start_server(encryption_keys=(NEW,)), cluster.new_database()
    secrets = add_secrets(server, receiver)
    server.stop()

    assert run(["copy-database", str(tmp_path / "data"), target]) == 0

    assert found(secrets, dump(target, tmp_path)) == []
    assert_it_calls(start_server(database=target, encryption_keys=(NEW,)), receiver, secrets)
