"""Declaring jobs and answering calls, with no server."""

import asyncio
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import Decimal
from uuid import UUID

import flask
import httpx
import pytest
from pydantic import BaseModel
from starlette.applications import Starlette

from duebell.client import DoNotRetry, Jobs, signed_call, verify
from tests.jobs.apps import OTHER_SECRET, SECRET


@pytest.fixture
def jobs():
    return Jobs("shop", secret=SECRET)


def answer(jobs, call):
    return jobs.answer(call.body, call.headers)


@pytest.fixture(params=["asgi", "wsgi"])
def request_to(request, jobs):
    """Sends a request to the jobs, mounted in a real framework."""
    if request.param == "wsgi":
        site = flask.Flask("site")
        site.wsgi_app = jobs.wsgi(site.wsgi_app)
        return httpx.Client(transport=httpx.WSGITransport(site), base_url="http://app").request
    site = Starlette()
    site.mount("/jobs", jobs.asgi())
    http = httpx.AsyncClient(transport=httpx.ASGITransport(site), base_url="http://app")
    return lambda *target, **rest: asyncio.run(http.request(*target, **rest))


@pytest.mark.parametrize("is_async", [False, True])
def test_the_status_tells_how_the_job_ended(jobs, request_to, is_async):
    def end(run, how: str):
        if how.startswith("exit"):
            sys.exit(int(how[-1]))
        if how != "well":
            raise {"badly": KeyError, "for good": DoNotRetry}[how]("no stock")

    async def end_later(run, how: str):
        await asyncio.sleep(0)
        end(run, how)

    task = jobs.task(end_later if is_async else end)
    calls = [task.signed_call(how=how) for how in ("exit 0", "exit 3", "well", "badly", "for good")]
    answers = [request_to("POST", "/jobs/", content=call.body, headers=call.headers) for call in calls]

    assert [each.status_code for each in answers] == [200, 500, 200, 500, 410]
    assert answers[3].text == "KeyError: 'no stock'"


def test_only_a_signed_post_for_this_app_runs_a_job(jobs, request_to):
    ran = []
    task = jobs.task(name="pay")(lambda run, amount: ran.append(amount))
    good, data = task.signed_call(amount=1), {"app": "shop", "job": "pay", "arguments": {"amount": 1}}

    def post(call, body=None):
        return request_to("POST", "/jobs/", content=body or call.body, headers=call.headers).status_code

    assert post(good, good.body.replace('"amount":1', '"amount":9')) == 401
    assert post(signed_call(OTHER_SECRET, data)) == 401
    assert request_to("POST", "/jobs/", content=b"\xff").status_code == 401
    assert post(good, b" " * 300_000) == 413
    assert request_to("GET", "/jobs/").status_code == 405
    assert request_to("POST", "/other").status_code == 404
    for other in (data | {"app": "blog"}, data | {"job": "new"}, data | {"arguments": {}}, "text", None):
        assert post(signed_call(SECRET, other)) == 500
    assert ran == []
    assert (post(good), ran) == (200, [1])


@pytest.mark.parametrize("secret", ["", "hunter2"])
def test_nothing_runs_without_a_usable_secret(monkeypatch, secret):
    monkeypatch.setenv("DUEBELL_SECRET", secret)

    status, text = answer(Jobs("shop"), signed_call(SECRET))

    assert status == 503 and "DUEBELL_SECRET" in text and "hunter2" not in text


@dataclass
class Line:
    price: Decimal
    day: date


class Buyer(BaseModel):
    id: UUID


def test_arguments_arrive_as_their_types(jobs):
    got = []

    @jobs.task
    def bill(run, lines: "list[Line]", buyer: Buyer, rates: dict[int, float], big: int, note="none"):
        got.append((run.planned_for, lines, buyer, rates, big, note))

    when, lines = datetime(2027, 3, 1, tzinfo=UTC), [Line(Decimal("1.10"), date(2027, 1, 2))]
    given = {"lines": lines, "buyer": Buyer(id=UUID(int=7)), "rates": {1: 0.1}, "big": 2**70}
    answer(jobs, bill.signed_call(when, **given))

    assert got == [(when, *given.values(), "none")]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"booking": "7"}, "Expected `int`, got `str`.*booking"),
        ({}, "missing required field `booking`"),
        ({"booking": 7, "bookin": 7}, "unknown field `bookin`"),
        ({"booking": object()}, "JSON has no object"),
    ],
)
def test_wrong_arguments_are_refused_before_any_request(jobs, given, cause):
    @jobs.task
    def remind(run, booking: int): ...

    with pytest.raises(TypeError, match=cause):
        remind.schedule(**given)


def test_mistakes_are_refused_where_the_job_is_declared(jobs):
    def yields(run):
        yield

    jobs.task(name="taken")(lambda run: None)
    for decorate, function, cause in (
        (jobs.task(name="a"), lambda: None, "take the run first"),
        (jobs.task(name="a"), lambda run, *rest: None, "by name"),
        (jobs.task(name="a"), lambda run, at: None, "takes at itself"),
        (jobs.task(name="a", retries=3), lambda run: None, "no option retries"),
        (jobs.task(name="a:b"), lambda run: None, "cannot name a job"),
        (jobs.task, yields, "would do nothing"),
        (jobs.cron("@daily", name="a"), lambda run, user: None, "Nothing gives a its user"),
        (jobs.cron("@daily", name="taken"), lambda run: None, "two jobs named taken"),
        (jobs.cron, lambda run: None, "Say when it runs"),
        (Jobs, "my shop", "cannot name an app"),
    ):
        with pytest.raises((TypeError, ValueError), match=cause):
            decorate(function)


@pytest.mark.parametrize(("fails", "runs"), [(False, 1), (True, 2)])
def test_a_repeat_waits_for_the_attempt_that_is_running_and_runs_only_if_that_failed(jobs, fails, runs):
    started, finish, seen = threading.Event(), threading.Event(), []

    @jobs.task
    def slow(run):
        seen.append(finish.is_set())
        started.set()
        finish.wait(30)
        assert not (fails and len(seen) == 1)

    call = slow.signed_call()
    with ThreadPoolExecutor() as pool:
        pool.submit(answer, jobs, call)
        started.wait(30)
        repeat = jobs.running.start(verify(call.body, call.headers, SECRET))
        with pytest.raises(TimeoutError):
            repeat.result(0.05)
        finish.set()

    assert repeat.result(30) is None
    assert seen == [False, True][:runs]


def test_async_jobs_use_the_apps_loop_or_else_share_one(jobs):
    loops = []

    @jobs.task
    async def note(run):
        loops.append(asyncio.get_running_loop())

    async def through_asgi():
        call, http = note.signed_call(), httpx.AsyncClient(transport=httpx.ASGITransport(jobs.asgi()))
        await http.post("http://app/", content=call.body, headers=call.headers)
        return asyncio.get_running_loop()

    answer(jobs, note.signed_call())
    answer(jobs, note.signed_call())
    apps_loop = asyncio.run(through_asgi())

    assert loops == [loops[0], loops[0], apps_loop]
