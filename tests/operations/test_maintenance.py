"""`duebell copy-database` and `duebell reset-admin-key`."""

from unittest.mock import ANY

import psycopg
import pytest
from sqlalchemy import BigInteger, Boolean, Integer, insert, update

from duebell.server.options import StartupError
from duebell.store.queries import copies
from duebell.store.schema.tables import metadata, schedules
from tests.operations.probes import execute, status, stored_rows
from tests.support.api import Api
from tests.support.marks import only_sqlite
from tests.support.terminal import Terminal

AWKWARD = "tab\t, line\n, \\N, \\., 'quotes', é and 🔔"


def sample_row(table) -> dict:
    values = {Boolean: True, Integer: 7, BigInteger: 2**50}
    return {column.name: values.get(type(column.type), AWKWARD) for column in table.columns}


@pytest.fixture
def target(cluster):
    return cluster.new_database()


@only_sqlite
def test_a_copied_installation_has_every_row_and_carries_on(
    server, start_server, receiver, database, target, duebell
):
    receiver.answer = 500
    server.put("daily", cron="0 9 * * *", url=receiver.url(), data=[AWKWARD, 2**80], labels={"team": "a"})
    server.advance("2027-01-01T09:00:00Z")
    key = server.with_key().key
    server.stop()
    for name, rows in stored_rows(database).items():
        if not rows and name != "leases":
            execute(database, insert(metadata.tables[name]).values(sample_row(metadata.tables[name])))

    code, said, _ = duebell("copy-database", "data", target)

    rows = stored_rows(database)
    assert (code, stored_rows(target)) == (0, rows | {"installation": [ANY]})
    assert f"Copied {sum(map(len, rows.values()))} rows" in said
    receiver.answer = 200
    moved = start_server(database=target, admin_key=None)
    moved.advance("2027-01-02T09:00:00Z")
    assert Api(moved.url, key).states("daily") == ["succeeded", "succeeded", "planned"]
    first, retry, _ = receiver.calls
    assert (retry.webhook_id, retry.body) == (first.webhook_id, first.body)


@only_sqlite
def test_a_copy_that_cannot_be_whole_leaves_the_target_as_it_was(
    server, start_server, receiver, database, target, duebell, tmp_path
):
    def complaint(origin=database, destination=target):
        code, said, complaint = duebell("copy-database", origin, destination)
        assert (code, said, complaint.count("\n")) == (1, "", 1)
        return complaint

    server.put("job", delaySeconds=60, url=receiver.url())
    assert "Stop it first" in complaint()
    server.stop()
    assert "no database at" in complaint("mistyped")
    assert "FROM must be" in complaint(target, target)
    assert "TO must be" in complaint(target, database)
    assert not (tmp_path / "mistyped").exists()

    execute(database, update(schedules).values(description="PostgreSQL refuses \0"))
    assert "NUL" in complaint()
    with psycopg.connect(target) as connection:
        assert connection.execute("SELECT * FROM pg_tables WHERE schemaname = 'public'").fetchall() == []

    start_server(database=target).stop()
    before = stored_rows(target)
    assert "already holds" in complaint()
    assert stored_rows(target) == before
    assert start_server().get("/v1/restore") == {"callsHeld": False}


@only_sqlite
def test_a_moved_database_refuses_to_start_until_the_move_is_taken_back(
    server, start_server, receiver, target, duebell
):
    server.put("once", delaySeconds=60, url=receiver.url())
    server.stop()

    duebell("copy-database", "data", target.replace("postgres@", "postgres:hunter2@"))

    with pytest.raises(StartupError, match="duebell restore --in-place") as refusal:
        start_server()
    assert f"moved to PostgreSQL database {target.rpartition('/')[2]} on 127.0.0.1" in str(refusal.value)
    assert "hunter2" not in str(refusal.value)
    assert "was moved" in duebell("reset-admin-key", "--data-dir", "data")[2]
    assert duebell("restore", "--in-place", "--data-dir", "data")[0] == 0
    server = start_server()
    server.advance("2027-01-01T01:00:00Z")
    assert receiver.calls == []
    server.post("/v1/release")
    receiver.wait_for(1)


@only_sqlite
def test_a_crash_between_the_two_commits_leaves_neither_making_calls_and_is_repeated(
    server, start_server, receiver, target, duebell, monkeypatch
):
    def commit_and_die(connection, destination, mark_moved=copies.mark_moved):
        mark_moved(connection, destination)
        connection.commit()
        raise SystemError

    server.put("once", delaySeconds=60, url=receiver.url())
    server.stop()
    with monkeypatch.context() as patch, pytest.raises(SystemError):
        patch.setattr(copies, "mark_moved", commit_and_die)
        duebell("copy-database", "data", target)

    with pytest.raises(StartupError, match="run copy-database again"):
        start_server()
    code, said, _ = duebell("copy-database", "data", target)

    assert (code, "duebell release" in said) == (0, True)
    moved = start_server(database=target)
    assert moved.post("/v1/release") == {"released": True}
    moved.advance("2027-01-01T01:00:00Z")
    assert len(receiver.calls) == 1


@only_sqlite
def test_a_copy_from_a_backup_is_held_and_leaves_the_backup_as_it_was(
    server, start_server, receiver, target, duebell, tmp_path
):
    server.put("once", delaySeconds=60, url=receiver.url())
    file = tmp_path / "backups/last.db"
    file.parent.mkdir()
    Terminal(server)("backup", file)
    before = file.read_bytes()

    code, said, _ = duebell("copy-database", file, target)

    assert (code, "duebell release" in said) == (0, True)
    assert (list(file.parent.iterdir()), file.read_bytes()) == ([file], before)
    for each in (start_server(database=target), server):
        each.advance("2027-01-01T01:00:00Z")
    assert len(receiver.calls) == 1


def test_a_lost_admin_key_is_reset(server, start_server, database, duebell, tmp_path):
    ordinary = server.with_key().key
    reset = ("reset-admin-key", "--data-dir", "data", "--database", database)
    if database.startswith("sqlite"):
        code, _, complaint = duebell(*reset)
        assert (code, "Stop it first" in complaint) == (1, True)
        assert not (tmp_path / "data/admin-key").exists()
        server.stop()

    code, said, _ = duebell(*reset)

    file = tmp_path / "data/admin-key"
    assert (code, said, file.stat().st_mode & 0o777) == (0, file.read_text(), 0o600)
    server = start_server(admin_key=None)
    assert status(server, "/v1/keys") == 401
    assert status(Api(server.url, said.strip()), "/v1/keys") == 200
    assert status(Api(server.url, ordinary), "/v1/schedules") == 200


def test_a_reset_on_the_wrong_database_makes_nothing(database, duebell, tmp_path):
    code, said, complaint = duebell("reset-admin-key", "--database", database)

    assert (code, said) == (1, "")
    assert "Give the folder or URL" in complaint
    assert list(tmp_path.iterdir()) == []
