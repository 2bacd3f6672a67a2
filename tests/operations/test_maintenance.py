"""`duebell copy-database` and `duebell reset-admin-key`."""

import psycopg
import pytest
from sqlalchemy import BigInteger, Boolean, Integer, insert, update

from duebell.store.schema.tables import metadata, schedules
from tests.operations.probes import execute, status, stored_rows
from tests.support.api import Api
from tests.support.marks import only_sqlite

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
    assert (code, stored_rows(target)) == (0, rows)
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
