"""`duebell restore` and `duebell release`: a restored database makes no call until the operator says so."""

import shutil
import sqlite3
import subprocess
from contextlib import closing

import psycopg
import pytest

from duebell.client import Client
from tests.dashboard.visitor import Visitor
from tests.support.marks import only_postgresql, only_sqlite
from tests.support.postgres import postgres_programs
from tests.support.terminal import Terminal
from tests.support.waiting import eventually


def run_postgres(program, *arguments):
    subprocess.run([postgres_programs() / program, *arguments], check=True)


def is_held(server):
    return server.get("/v1/restore")["callsHeld"]


@pytest.fixture
def back_up(database, tmp_path):
    """As the manual says for each database. Gives the function that restores, once the server has stopped."""
    file = tmp_path / "backup"

    def back_up(server):
        if database.startswith("sqlite"):
            duebell = Terminal(server)
            duebell("backup", file)
            return lambda: duebell("restore", file, "--data-dir", tmp_path / "data")
        run_postgres("pg_dump", "--format=custom", "--file", file, database)
        return lambda: run_postgres(
            "pg_restore", "--clean", "--single-transaction", "--dbname", database, file
        )

    return back_up


def test_a_restored_database_makes_no_call_until_it_is_released(
    server, start_server, receiver, back_up, caplog
):
    for key in ("kept", "cancelled"):
        server.put(key, at="2027-01-01T09:00:00Z", url=receiver.url(f"/{key}"))
    restore = back_up(server)
    assert not is_held(server)
    server.control("cancelled", "cancel")
    server.stop()

    restore()
    server = start_server()
    server.advance("2027-01-01T10:00:00Z")
    server.control("kept", "trigger")
    server.stop()
    server = start_server()

    eventually(lambda: "no call is made until `duebell release`" in caplog.text)
    assert "revocations and other changes made after the backup are undone" in server.get("/readyz")["detail"]
    visitor = Visitor.signed_in(server)
    assert "Calls are held" in visitor.open("/").text and "Nothing is failing" not in visitor.open("/").text
    assert server.with_key().refusal("POST", "/v1/release")["code"] == "forbidden"
    assert (is_held(server), receiver.calls) == (True, [])
    server.control("cancelled", "cancel")
    assert Terminal(server)("release").out == "Released. Calls start now.\n"
    server.advance("2027-01-01T10:00:00Z")
    assert [call.path for call in receiver.calls] == ["/kept", "/kept"]
    assert server.get("/readyz") == {"status": "ok"}
    assert "Calls are held" not in visitor.open("/").text
    with Client(server.url, server.key) as client:
        assert (client.backups.status().calls_held, client.backups.release().released) == (False, False)


def test_after_a_restore_a_repeating_schedules_times_keep_their_webhook_ids(
    server, start_server, receiver, back_up
):
    server.put("daily", cron="0 9 * * *", timeZone="Europe/London", url=receiver.url())
    server.put("interval", everySeconds=86_400, spreadSeconds=600, url=receiver.url())
    server.advance("2027-01-02T12:00:00Z")
    restore = back_up(server)
    receiver.calls.clear()
    server.advance("2027-01-05T12:00:00Z")
    server.stop()
    first, receiver.calls = receiver.calls, []

    restore()
    server = start_server()
    server.post("/v1/release")
    server.advance("2027-01-05T12:00:00Z")

    assert len({call.webhook_id for call in first}) == 6
    assert [(call.webhook_id, call.body) for call in receiver.calls] == [
        (call.webhook_id, call.body) for call in first
    ]


@only_postgresql
def test_a_copy_beside_the_original_is_held_and_the_original_is_not(
    server, start_server, receiver, database, cluster, tmp_path
):
    server.put("once", delaySeconds=60, url=receiver.url())
    copy = cluster.new_database()
    run_postgres("pg_dump", "--file", tmp_path / "dump.sql", database)
    run_postgres("psql", "--quiet", "--file", tmp_path / "dump.sql", copy)
    with psycopg.connect(database, autocommit=True) as connection:
        connection.execute("VACUUM FULL")
    staging = start_server(database=copy)

    for each in (staging, server):
        each.advance("2027-01-02T00:00:00Z")

    assert (is_held(staging), is_held(server), len(receiver.calls)) == (True, False, 1)


@only_postgresql
def test_a_providers_backup_is_held_once_it_is_said_to_be_one(server, receiver, database, duebell):
    server.put("once", delaySeconds=60, url=receiver.url())

    code, said, _ = duebell("restore", "--in-place", "--database", database)

    server.advance("2027-01-02T00:00:00Z")
    assert (code, is_held(server), receiver.calls) == (0, True, [])
    assert "cancelled schedules are back" in said and "duebell release" in said


@pytest.fixture
def crashed(server, receiver, tmp_path):
    """A folder as a killed server leaves it, whose log holds writes made after `backup.db`."""
    later = {"at": "2030-01-01T00:00:00Z", "url": receiver.url()}
    server.put("before", **later)
    Terminal(server)("backup", tmp_path / "backup.db")
    server.put_many({f"after:{number}": later for number in range(300)})
    subprocess.run(["cp", "-r", tmp_path / "data", tmp_path / "crashed"], check=True)
    assert (tmp_path / "crashed/duebell.db-wal").stat().st_size
    return tmp_path / "crashed"


def keys(server):
    return [each["key"] for each in server.items("/v1/schedules")]


@only_sqlite
def test_a_backup_copied_beside_an_old_log_opens_as_it_was_and_is_held(crashed, start_server, tmp_path):
    shutil.copyfile(tmp_path / "backup.db", crashed / "duebell.db")

    server = start_server(database=None, data_dir=crashed)

    assert (keys(server), is_held(server)) == (["before"], True)


@only_sqlite
def test_restore_leaves_the_backup_alone_and_keeps_the_old_database_with_its_log(
    crashed, start_server, duebell, tmp_path
):
    backup = (tmp_path / "backup.db").read_bytes()

    code, said, _ = duebell("restore", "backup.db", "--data-dir", crashed)

    kept = min(crashed.glob("duebell.db.replaced-*"))
    assert (code, str(kept) in said, "revoked keys and secrets work" in said) == (0, True, True)
    assert {each.stat().st_mode & 0o777 for each in (kept, crashed / "duebell.db")} == {0o600}
    assert (tmp_path / "backup.db").read_bytes() == backup
    assert keys(start_server(database=None, data_dir=crashed)) == ["before"]
    assert duebell("restore", kept, "--data-dir", "new/folder")[0] == 0
    undone = start_server(database=None, data_dir=tmp_path / "new/folder")
    assert (len(keys(undone)), is_held(undone)) == (301, True)


@only_sqlite
def test_a_restore_that_is_refused_says_why_and_changes_nothing(server, crashed, duebell, tmp_path):
    backup = (tmp_path / "backup.db").read_bytes()
    (tmp_path / "cut.db").write_bytes(backup[: len(backup) // 2])
    (tmp_path / "text.db").write_text("-- PostgreSQL database dump\n" * 100)
    (tmp_path / "empty.db").touch()
    (tmp_path / "newer.db").write_bytes(backup)
    with closing(sqlite3.connect(tmp_path / "newer.db")) as newer, newer:
        newer.execute("UPDATE duebell_schema SET version_num = '9999'")
    cases = [
        (["absent.db"], "no database at absent.db"),
        (["cut.db"], "cut.db is damaged"),
        (["text.db"], "is not a SQLite backup"),
        (["empty.db"], "Cannot use empty.db: No Duebell server has run on it"),
        (["newer.db"], "Cannot use newer.db: It was written by a newer Duebell"),
        (["data/duebell.db"], "Stop it first"),
        (["backup.db", "--data-dir", "data"], "Stop it first"),
        (["crashed/duebell.db"], "server's own database"),
        (["backup.db", "--database", "postgresql://127.0.0.1/unused"], "use pg_restore"),
        (["backup.db", "--in-place"], "either"),
        ([], "either"),
    ]
    before = {file: file.read_bytes() for file in crashed.iterdir()}

    for arguments, cause in cases:
        code, said, complaint = duebell("restore", "--data-dir", crashed, *arguments)
        assert code != 0 and said == ""
        assert cause in complaint and complaint.count("\n") == 1

    assert {file: file.read_bytes() for file in crashed.iterdir()} == before
    assert (len(keys(server)), is_held(server)) == (301, False)
