import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from duebell.server.options import StartupError
from duebell.worker import recompute
from tests.support.marks import only_postgresql, only_sqlite
from tests.support.servers import DUEBELL, START, clean_environment
from tests.support.waiting import eventually
from tests.tzdata.moves import EARLIER, LATER, january, replans
from tests.tzdata.stored import connect, contents, is_sqlite, sql


def fill(server, receiver, count):
    server.put_many({f"daily:{number}": EARLIER.daily(receiver) for number in range(count)})


def assert_each_moved_once(server, count):
    eventually(lambda: server.get("/v1/tzdata")["state"] == "applied")
    planned = server.items("/v1/occurrences")
    assert [each["dueAt"] for each in planned] == [january(1, "16:00")] * count
    assert sorted(each["occurrence"] for each in replans(server)) == sorted(each["id"] for each in planned)


@contextmanager
def last_occurrence_stuck(database):
    """Whoever writes that row stays in the middle of the transaction."""
    ((id,),) = sql(database, "SELECT max(id) FROM occurrences")
    if is_sqlite(database):
        for_ever = "SELECT count(*) FROM schedules a, schedules b, schedules c, schedules d"
        sql(
            database,
            f"CREATE TRIGGER stuck AFTER UPDATE ON occurrences WHEN NEW.id = '{id}' BEGIN {for_ever}; END",
        )
        yield
        sql(database, "DROP TRIGGER stuck")
    else:
        with connect(database) as connection, connection.transaction():
            connection.execute("SELECT 1 FROM occurrences WHERE id = %s FOR UPDATE", [id])
            yield


def test_a_recompute_that_is_killed_halfway_is_finished_by_the_next_start(
    start_on, spawn_server, release, receiver, database
):
    count = recompute.BATCH + 100
    server = start_on(EARLIER.old)
    fill(server, receiver, count)
    server.stop()

    with last_occurrence_stuck(database):
        doomed = spawn_server("--tzdata", release(EARLIER.new))
        halfway = [{"timeZone": EARLIER.zone, "schedules": 100}]
        eventually(lambda: doomed.get("/v1/tzdata")["pending"] == halfway)
        assert doomed.http.get("/readyz").status_code == 200
        doomed.kill()

    assert "Putting tzdata 2026b in force, in place of 2026a" in doomed.log()
    assert sql(database, "SELECT count(*) FROM events WHERE type = 'schedule.replanned'") == [
        (recompute.BATCH,)
    ]
    assert_each_moved_once(start_on(EARLIER.new), count)


@only_postgresql
def test_nodes_that_start_together_move_each_run_once(start_on, receiver, monkeypatch):
    monkeypatch.setattr(recompute, "BATCH", 3)  # so that they take many turns
    server = start_on(EARLIER.old)
    fill(server, receiver, 40)
    server.stop()

    with ThreadPoolExecutor() as threads:
        first, second = threads.map(start_on, [EARLIER.new] * 2)

    assert_each_moved_once(first, 40)
    second.advance(january(1, "23:00"))
    assert receiver.times() == [january(1, "16:00")] * 40


@only_postgresql
def test_an_overtaken_node_plans_nothing_until_the_upgrade_is_rolled_back(start_on, receiver):
    old = start_on(LATER.old)
    old.put_many({"moved": LATER.daily(receiver), "utc": {"cron": "0 8 * * *", "url": receiver.url()}})
    new = start_on(LATER.new)
    eventually(lambda: replans(new))
    new.stop()
    api = start_on(LATER.new, role="api", clock=january(1, "08:00"))  # only the old node could call now

    assert "2026c" in old.refusal("GET", "/readyz")["detail"]
    assert old.http.get("/healthz").status_code == api.http.get("/readyz").status_code == 200
    for method, path, body in (
        ("PUT", "/v1/schedules/other", LATER.daily(receiver)),
        ("POST", "/v1/schedules/moved/resume", None),
        ("POST", "/v1/batch", {"operations": [{"op": "resume", "ref": "moved"}]}),
        ("POST", "/v1/clock", {"advanceTo": january(2, "00:00")}),
        ("GET", "/v1/tzdata/zones", None),
        ("POST", "/v1/preview", {"cron": "@daily"}),
        ("GET", "/v1/schedules/moved/upcoming", None),
    ):
        assert old.refusal(method, path, body)["code"] == "unavailable"
    status = old.get("/v1/tzdata")
    assert (status["state"], status["inForce"], status["node"]) == ("overtaken", "2026c", "2026b")
    with pytest.raises(AssertionError, match="still"):
        receiver.wait_for(1, seconds=0.6)  # two of the dispatcher's polls
    assert (old.states("utc"), old.schedule("moved")["nextRunAt"]) == (["planned"], january(1, "09:00"))

    start_on(LATER.old, role="api", allow_tzdata_downgrade=True)

    assert old.http.get("/readyz").status_code == 200
    old.advance(january(1, "23:00"))
    assert receiver.times() == [january(1, "08:00")] * 2


def test_a_downgrade_is_refused_unless_it_is_allowed(start_on, restart, receiver, database):
    server = start_on(EARLIER.new)
    fill(server, receiver, 1)
    server.stop()
    before = contents(database)

    with pytest.raises(StartupError, match=r"on tzdata 2026b.*the older 2026a.*--allow-tzdata-downgrade"):
        start_on(EARLIER.old, clock=january(9, "00:00"), admin_key="another")

    assert contents(database) == before
    server = restart(server, EARLIER.old, allow_tzdata_downgrade=True)
    (event,) = replans(server)
    assert (event["newPlannedFor"], event["newTzdataVersion"]) == (january(1, "17:00"), "2026a")
    assert restart(server, EARLIER.old).get("/v1/tzdata")["inForce"] == "2026a"


@only_sqlite
def test_a_bad_folder_stops_start_up_with_one_line(start_on, release, receiver, database, tmp_path):
    server = start_on(EARLIER.old)
    fill(server, receiver, 1)
    server.stop()
    before, folder = contents(database), tmp_path / "release"

    with pytest.raises(StartupError, match="no such folder"):
        start_on(folder)
    folder.mkdir()
    with pytest.raises(StartupError, match="holds no tzdata package"):
        start_on(folder)
    shutil.copytree(release(EARLIER.new), folder, dirs_exist_ok=True)
    (folder / "tzdata" / "zoneinfo" / "America" / "Vancouver").write_bytes(b"TZif2")

    command = [*DUEBELL, "serve", "--port", "0", "--database", database, "--test-clock", START]
    env = clean_environment(DUEBELL_TZDATA=str(folder), DUEBELL_DATA_DIR=str(tmp_path / "data"))
    ended = subprocess.run(command, env=env, capture_output=True, text=True, timeout=60)

    (line,) = ended.stderr.splitlines()
    assert (ended.returncode, ended.stdout) == (1, "")
    assert str(folder) in line and "pip install --target" in line
    assert contents(database) == before
