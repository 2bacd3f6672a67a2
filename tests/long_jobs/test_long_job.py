"""The SDK's helper."""

import asyncio
import logging
from dataclasses import replace

import pytest

from duebell.client import AsyncClient, Client, DoNotRetry, DuebellError, LongJob, long_job, read_call
from tests.long_jobs.jobs import at, endings
from tests.support.marks import only_sqlite
from tests.support.relay import Relay
from tests.support.waiting import eventually

pytestmark = only_sqlite


@pytest.fixture(autouse=True)
def quick_beats(monkeypatch):
    monkeypatch.setattr(long_job, "LONGEST_BEAT_SECONDS", 0.02)
    monkeypatch.setattr(long_job, "_RETRY_SECONDS", 0.01)


@pytest.fixture
def delivery_of(server, add_pulled):
    def claim(key: str):
        add_pulled(**{key: 0})
        with Client(server.url, server.key) as client:
            [call] = client.endpoints.claim("workers", wait=5)
        return read_call(call.body, call.headers)

    return claim


def test_it_sends_heartbeats_and_then_the_success_only_to_its_own_server(
    server, receiver, delivery_of, caplog
):
    caplog.set_level(logging.DEBUG, "httpx")
    delivery = delivery_of("job")
    forged = replace(delivery, report_url=delivery.report_url.replace(server.url, receiver.url("")))

    with LongJob(forged, server.url) as job:
        job.message = "half"
        eventually(lambda: server.history("job")[0]["openAttempt"]["message"] == "half")
        job.message = "done"

    [attempt] = server.attempts(delivery.id)
    assert (attempt["outcome"], attempt["message"], receiver.calls) == ("succeeded", "done", [])
    assert "/v1/reports/[masked]" in caplog.text
    assert delivery.report_url.rpartition(".")[2] not in caplog.text + repr(delivery)


def test_an_exception_is_reported_and_raised_on(server, delivery_of):
    for error, state in (
        (OSError, "retry_wait"),
        (DoNotRetry, "terminal_failed"),
        (SystemExit, "retry_wait"),
    ):
        delivery = delivery_of(error.__name__)
        with pytest.raises(error), LongJob(delivery, server.url):
            raise error("disk full")

        assert server.states(error.__name__) == [state]
        assert server.attempts(delivery.id)[0]["message"].endswith(f"{error.__name__}: disk full\n")


def test_it_tells_the_job_when_to_stop(server, delivery_of):
    causes = {
        "cancelled": lambda: server.control("cancelled", "cancel"),
        "deleted": lambda: server.call("DELETE", "/v1/schedules/deleted"),
        "overrun": lambda: server.advance(at(3601), outage=True) or server.advance(at(3662)),
    }
    for key, cause in causes.items():
        with LongJob(delivery_of(key), server.url) as job:
            job.check()
            cause()
            assert job.stopped.wait(30)
            job.check()
            pytest.fail("the job went on")

    assert server.states("cancelled") == ["cancelled:cancelled"]
    assert endings(server, "overrun")[0][0] == "ambiguous"


def test_it_repeats_its_result_through_an_outage_while_its_patience_lasts(server, delivery_of, caplog):
    with Relay(server) as relay:
        relay.answer = 502
        with pytest.raises(DuebellError), LongJob(delivery_of("lost"), relay.url(""), patience=0):
            relay.wait_for(3)
        assert caplog.text.count("was not delivered") == 1

        results = []

        def lose_two_answers(call):
            answer = relay.forward(call)
            results.extend([call] * (call.json["status"] == "succeeded"))
            return answer if len(results) > 2 else 502

        relay.answer = lose_two_answers
        with LongJob(delivery_of("job"), relay.url("")):
            pass

    assert (len(results), endings(server, "job")) == (3, [("succeeded", None)])


def test_it_works_in_a_task_and_reports_a_cancelled_one(server, add_pulled):
    add_pulled(done=0, interrupted=0)

    async def run(call, started: asyncio.Event) -> None:
        delivery = read_call(call.body, call.headers)
        async with LongJob(delivery, server.url):
            started.set()
            await asyncio.sleep(0 if delivery.key == "done" else 60)

    async def work() -> None:
        async with AsyncClient(server.url, server.key) as client:
            done, interrupted = await client.endpoints.claim("workers", max=2)
        await run(done, asyncio.Event())
        task = asyncio.create_task(run(interrupted, started := asyncio.Event()))
        await started.wait()
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    asyncio.run(work())
    assert (server.states("done"), server.states("interrupted")) == (["succeeded"], ["retry_wait"])
