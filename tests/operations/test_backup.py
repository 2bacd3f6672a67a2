"""`duebell backup`."""

import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

from standardwebhooks import Webhook

from tests.support.api import ADMIN_KEY
from tests.support.marks import only_postgresql, only_sqlite
from tests.support.waiting import eventually


@only_sqlite
def test_a_backup_taken_during_writes_is_consistent_and_runs(
    server, start_server, receiver, duebell, tmp_path
):
    secret = server.put("daily", cron="0 9 * * *", url=receiver.url())["secret"]
    server.advance("2027-01-01T10:00:00Z")
    later, batches, stop = {"at": "2030-01-01T00:00:00Z", "url": receiver.url()}, [], threading.Event()

    def write_batches():
        for number in count():
            batches.append(server.put_many({f"batch-{number}:{each}": later for each in range(50)}))
            if stop.is_set():
                return

    (tmp_path / "restored").mkdir()
    file = tmp_path / "restored/duebell.db"
    file.write_text("last night's backup")
    with ThreadPoolExecutor() as threads:
        writer = threads.submit(write_batches)
        try:
            before = eventually(lambda: len(batches))
            code, said, _ = duebell("backup", file, DUEBELL_URL=server.url, DUEBELL_API_KEY=ADMIN_KEY)
        finally:
            stop.set()
    writer.result()
    server.stop()

    assert (code, said.startswith(f"Saved {file}")) == (0, True)
    assert (list(file.parent.iterdir()), file.stat().st_mode & 0o777) == ([file], 0o600)
    assert not list((tmp_path / "data").glob(".*"))
    restored = start_server(database=None, data_dir=file.parent, admin_key=None)
    copied = len(restored.items("/v1/schedules", keyPrefix="batch-"))
    assert copied >= 50 * before and copied % 50 == 0
    assert len(restored.items("/v1/occurrences", state="planned")) == copied + 1
    restored.post("/v1/release")
    restored.advance("2027-01-02T10:00:00Z")
    assert receiver.times() == ["2027-01-01T09:00:00.000Z", "2027-01-02T09:00:00.000Z"]
    Webhook(secret).verify(receiver.calls[1].body, receiver.calls[1].headers)


@only_sqlite
def test_a_backup_that_fails_says_why_and_keeps_the_last_one(server, receiver, duebell, tmp_path):
    file = tmp_path / "last.db"
    file.write_text("last night's backup")
    receiver.answer = (200, {}, b"<html>Another site</html>")
    cases = [
        (file, server.url, server.with_key().key, "Only the admin key"),
        (file, receiver.url(), ADMIN_KEY, "not a database"),
        (tmp_path / "absent/new.db", server.url, ADMIN_KEY, "No such file or directory"),
        (tmp_path / "data/duebell.db", server.url, ADMIN_KEY, "database in use"),
        (tmp_path, server.url, ADMIN_KEY, "directory"),
    ]

    for target, url, key, cause in cases:
        code, _, complaint = duebell("backup", target, DUEBELL_URL=url, DUEBELL_API_KEY=key)
        assert code != 0
        assert cause in complaint and complaint.count("\n") == 1

    assert file.read_text() == "last night's backup"
    assert sorted(each.name for each in tmp_path.iterdir()) == ["data", "last.db"]


@only_sqlite
def test_what_a_killed_backup_left_behind_goes_at_the_next_start(start_server, tmp_path):
    leftover = tmp_path / "data/.duebell.db-snapshot-abc"
    leftover.mkdir(parents=True)
    (leftover / "duebell.db").write_text("half a copy")

    start_server()

    assert not leftover.exists()


@only_postgresql
def test_on_postgresql_backup_points_to_pg_dump(server, duebell, tmp_path):
    code, _, complaint = duebell("backup", "copy.db", DUEBELL_URL=server.url, DUEBELL_API_KEY=ADMIN_KEY)

    assert (code, "pg_dump" in complaint) == (1, True)
    assert not (tmp_path / "copy.db").exists()
