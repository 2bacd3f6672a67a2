"""A SQLite server is killed, fills its disk, and is started twice."""

import resource
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import count
from random import Random

import httpx
import pytest

from duebell.server.options import StartupError
from tests.operations.probes import outcomes, status
from tests.support.marks import only_sqlite
from tests.support.waiting import eventually

pytestmark = only_sqlite

KILLS = 4
WRITERS = 3


def assert_intact(folder) -> None:
    with closing(sqlite3.connect(folder / "duebell.db")) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_every_acknowledged_write_survives_repeated_kills(spawn_server, start_server, receiver, tmp_path):
    acknowledged, numbers, random = {}, count(), Random(4)

    def write_until_killed(server):
        with suppress(httpx.TransportError):
            for number in numbers:
                key, data = f"job-{number}", "x" * (number * 997 % 9000)
                server.put(key, delaySeconds=number % 2 * 3600, url=receiver.url(), data=data)
                acknowledged[key] = data

    for _ in range(KILLS):
        server, wanted = spawn_server(clock=None), len(acknowledged) + random.randrange(20, 80)
        with ThreadPoolExecutor(WRITERS) as threads:
            writers = [threads.submit(write_until_killed, server) for _ in range(WRITERS)]
            try:
                eventually(lambda wanted=wanted: len(acknowledged) >= wanted)
            finally:
                server.kill()
        for writer in writers:
            writer.result()

    server = start_server(clock=None, role="api")
    stored = {schedule["key"]: schedule["data"] for schedule in server.items("/v1/schedules")}
    assert acknowledged.items() <= stored.items()
    occurrences = server.items("/v1/occurrences")
    assert len(occurrences) == len(stored)
    # Every call that went out had been counted first, so none can come again under another id.
    counted = {each["id"] for each in occurrences if each["attemptCount"]}
    assert {call.webhook_id for call in receiver.calls} <= counted
    server.stop()
    assert_intact(tmp_path / "data")


def test_a_full_disk_refuses_writes_and_loses_nothing(spawn_server, start_server, receiver, tmp_path):
    if not hasattr(resource, "prlimit"):
        pytest.skip("only Linux can limit a running process")
    server = spawn_server(clock=None)

    def limit_files(size):
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    receiver.hold()
    server.put("open", delaySeconds=0, url=receiver.url())
    [call] = receiver.wait_for(1)
    definition = {"delaySeconds": 3600, "url": receiver.url(), "data": "x" * 50_000}
    limit_files(2_000_000)
    answers = {key: server.http.put(f"/v1/schedules/{key}", json=definition) for key in map(str, range(60))}
    assert {answer.status_code for answer in answers.values()} == {201, 503}

    limit_files(100_000)  # not even the smallest write fits
    receiver.release()
    eventually(lambda: "full disk" in server.http.get("/readyz").text)
    assert (status(server, "/healthz"), status(server, "/v1/schedules/0")) == (200, 200)
    assert "free space" in server.refusal("GET", "/v1/backup")["detail"]
    time.sleep(0.6)  # through another failed try at writing the result

    limit_files(resource.RLIM_INFINITY)
    eventually(lambda: outcomes(server, call.webhook_id) == [("succeeded", None)])
    eventually(lambda: status(server, "/readyz") == 200)
    server.kill()

    assert_intact(tmp_path / "data")
    stored = {schedule["key"] for schedule in start_server(clock=None).items("/v1/schedules")}
    assert stored == {"open"} | {key for key, answer in answers.items() if answer.is_success}


def test_a_second_server_on_one_file_is_refused_by_any_path(server, start_server, tmp_path):
    (tmp_path / "link.db").symlink_to(tmp_path / "data/duebell.db")

    for path in ("data/duebell.db", "data/../data/duebell.db", "link.db"):
        with pytest.raises(StartupError, match=r"already using .* several nodes need PostgreSQL"):
            start_server(database=f"sqlite:///{tmp_path}/{path}")

    assert status(server, "/readyz") == 200
