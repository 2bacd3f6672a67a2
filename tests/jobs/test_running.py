"""Jobs against a real server: called over HTTP, and pulled by a worker."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta

import pytest

from duebell.client import Client, DoNotRetry, DuebellError
from duebell.client.jobs.loopback import served_on_loopback
from duebell.client.jobs.worker import work
from tests.jobs.apps import states
from tests.support.waiting import eventually

DAY = timedelta(days=1)


@pytest.fixture
def url(jobs):
    with served_on_loopback(jobs) as url:
        yield url


@contextmanager
def worker(jobs, concurrency=10):
    stopping = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        ended = pool.submit(work, jobs, concurrency, stopping)
        try:
            yield stopping
        finally:
            stopping.set()
        ended.result()


@pytest.fixture(autouse=True)
def no_waiting_claims(monkeypatch):
    monkeypatch.setattr("duebell.client.jobs.worker._CLAIM_SECONDS", 0)


def test_an_exception_is_retried_and_do_not_retry_is_final(jobs, client, url):
    attempts = []

    @jobs.task
    def pay(run):
        attempts.append((run.key, run.attempt))
        if run.attempt == 1:
            raise DoNotRetry("no card") if run.key == "final" else OSError("bank is down")

    jobs.sync(url)
    passing, final = pay.schedule(key="passing"), pay.schedule(key="final")
    client.clock.advance(DAY)

    assert sorted(attempts) == [("final", 1), ("passing", 1), ("passing", 2)]
    assert (states(client, passing.id), states(client, final.id)) == (["succeeded"], ["terminal_failed"])


def test_keys_move_cancel_and_revive_one_tasks_schedule(jobs, client, url):
    ran = []
    remind = jobs.task(name="remind")(lambda run, n: ran.append(("remind", n)))
    survey = jobs.task(name="survey")(lambda run, n: ran.append(("survey", n)))
    with pytest.raises(DuebellError, match="Run `duebell sync` first"):
        remind.schedule(n=0)
    jobs.sync(url)
    at = client.clock.read().now + DAY

    remind.schedule(key="booking:1", at=at, n=1)
    remind.schedule(key="booking:1", at=at, n=2)
    survey.schedule(key="booking:1", at=at, n=3)
    assert remind.cancel("booking:1")
    remind.schedule(key="booking:1", at=at, n=2)
    remind.schedule(key="booking:2", at=at, n=4)
    assert remind.cancel("booking:2")
    client.clock.advance(2 * DAY)

    assert sorted(ran) == [("remind", 2), ("survey", 3)]
    assert not remind.cancel("booking:1") and not remind.cancel("booking:3")
    for given, cause in (({"cron": "@daily"}, "a key"), ({"key": ""}, "empty")):
        with pytest.raises(DuebellError, match=cause):
            remind.schedule(n=5, **given)


def test_a_long_job_is_accepted_reports_progress_and_stops_when_cancelled(jobs, client, url, monkeypatch):
    monkeypatch.setattr("duebell.client.long_job.LONGEST_BEAT_SECONDS", 0.05)
    finish = threading.Event()

    @jobs.task(long=True)
    def export(run):
        run.progress("halfway")
        while not finish.wait(0.01):
            run.check()

    jobs.sync(url)
    kept, stopped = export.schedule(key="kept"), export.schedule(key="stopped")
    client.clock.advance(timedelta(0))
    eventually(lambda: client.schedules.read(kept.id).occurrence.open_attempt.message == "halfway")

    export.cancel("stopped")
    eventually(lambda: states(client, stopped.id) == ["cancelled"])
    finish.set()
    eventually(lambda: states(client, kept.id) == ["succeeded"])


def test_a_worker_keeps_to_its_concurrency_and_finishes_its_jobs_before_it_stops(jobs, client, server):
    started, finish = [], threading.Event()

    @jobs.task
    def hold(run):
        started.append(run.id)
        finish.wait(30)

    jobs.sync(pull=True)
    for _ in range(3):
        hold.schedule()
    key = client.keys.create(scopes=["endpoints:claim"]).secret
    with Client(server.url, key) as jobs.client, worker(jobs, concurrency=2) as stopping:
        eventually(lambda: len(started) == 2)
        stopping.set()
        threading.Timer(0.1, finish.set).start()

    assert sorted(states(client, None)) == ["due", "succeeded", "succeeded"]


def test_a_worker_outlasts_an_outage_and_reports_failures(jobs, server, start_server, caplog):
    @jobs.task
    async def pay(run):
        raise DoNotRetry("no card")

    jobs.sync(pull=True)
    schedule = pay.schedule()
    server.stop()
    with Client(server.url, server.key, retries=0) as jobs.client, worker(jobs):
        eventually(lambda: "keeps trying" in caplog.text)
        start_server(port=int(server.url.rpartition(":")[2]))
        eventually(lambda: states(jobs.client, schedule.id) == ["terminal_failed"])
        [attempt] = jobs.client.occurrences.attempts(jobs.client.schedules.read(schedule.id).occurrence.id)

    assert "DoNotRetry: no card" in attempt.message


def test_a_worker_of_an_app_that_was_never_synced_says_so(jobs):
    with pytest.raises(DuebellError, match="Run `duebell sync` first"):
        work(jobs, 1, threading.Event())
