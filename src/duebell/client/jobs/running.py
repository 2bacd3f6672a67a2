"""Run the job that a call names, on a thread of its own."""

import asyncio
import contextvars
import inspect
import logging
import os
import sys
import threading
from collections import OrderedDict
from collections.abc import Awaitable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from duebell.client.jobs.job import Job, Task
from duebell.client.jobs.run import Run
from duebell.client.long_job import JobStopped, LongJob
from duebell.client.verification import Delivery

if TYPE_CHECKING:
    from duebell.client.jobs.app import Jobs

_REMEMBERED_RUNS = 10_000

log = logging.getLogger("duebell.jobs")


class UnknownJob(Exception):
    """It is retried like any failure, since during a deploy the next replica may have the job."""


class Running:
    """A pool's queue would spend a call's time limit, so the endpoint's concurrency bounds the threads."""

    def __init__(self, jobs: "Jobs") -> None:
        self._jobs = jobs
        self._lock = threading.Lock()
        self._turns: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()
        self._succeeded: OrderedDict[str, None] = OrderedDict()

    def start(
        self, delivery: Delivery, loop: asyncio.AbstractEventLoop | None = None
    ) -> Future[BaseException | None]:
        """Gives the failure, if any. A call with a report URL is reported on. Async jobs run on `loop`."""
        long_job = LongJob(delivery, self._jobs.server_url) if delivery.report_url else None
        ended: Future[BaseException | None] = Future()
        ended.set_running_or_notify_cancel()  # a caller that hangs up does not stop the job

        def work() -> None:
            try:
                with long_job or nullcontext():
                    self._attempt(delivery, long_job, loop)
            except BaseException as error:
                log.error("%s failed in attempt %d", _title(delivery), delivery.attempt, exc_info=error)
                ended.set_result(error)
            else:
                ended.set_result(None)

        context = contextvars.copy_context()
        threading.Thread(target=context.run, args=[work], name="duebell-job", daemon=True).start()
        return ended

    def _attempt(
        self, delivery: Delivery, long_job: LongJob | None, loop: asyncio.AbstractEventLoop | None
    ) -> None:
        """A job that outlasts its time limit is called again. That attempt waits here for this one."""
        job = self._job(delivery)
        arguments = job.arguments.read(delivery.data.get("arguments"))
        assert delivery.planned_for
        run = Run(delivery.id, delivery.planned_for, delivery.attempt, _task_key(job, delivery), long_job)
        with self._lock:
            turn = self._turns.setdefault(run.id, threading.Semaphore())
        with turn:
            if run.id in self._succeeded:
                return
            try:
                run.check()
                with _exit_as_result():
                    if inspect.isawaitable(result := job.function(run, **arguments)):
                        with self._lock:
                            loop = loop or _shared_loop(os.getpid())
                        asyncio.run_coroutine_threadsafe(_awaited(result), loop).result()
            except JobStopped:
                log.warning("%s was told to stop", _title(delivery))
                raise
            finally:
                _close_django_connections()
            with self._lock:
                self._succeeded[run.id] = None
                if len(self._succeeded) > _REMEMBERED_RUNS:
                    self._succeeded.popitem(last=False)
        log.info("%s succeeded", _title(delivery))

    def _job(self, delivery: Delivery) -> Job[..., Any]:
        data = delivery.data if isinstance(delivery.data, dict) and delivery.planned_for else {}
        if data.get("app") != self._jobs.name:
            raise UnknownJob(f"This call is not for the app {self._jobs.name}. Check the endpoint's URL.")
        if (job := self._jobs.by_name.get(str(data.get("job")))) is None:
            raise UnknownJob(f"The app {self._jobs.name} has no job named {data.get('job')}.")
        return job


def _title(delivery: Delivery) -> str:
    name = delivery.data.get("job") if isinstance(delivery.data, dict) else None
    return f"{delivery.key or name or 'A call'} ({delivery.id})"


def _task_key(job: Job[..., Any], delivery: Delivery) -> str | None:
    return delivery.key.partition(":")[2] if isinstance(job, Task) and delivery.key else None


@contextmanager
def _exit_as_result() -> Iterator[None]:
    """A script that became a job may call sys.exit, which must not end an event loop."""
    try:
        yield
    except SystemExit as exit:
        if exit.code:
            raise RuntimeError(f"The job exited with {exit.code}.") from exit


async def _awaited(result: Awaitable[object]) -> None:
    with _exit_as_result():
        await result


@cache
def _shared_loop(_process: int) -> asyncio.AbstractEventLoop:
    """One for all async jobs, whose connection pools belong to a loop. A fork needs its own."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="duebell-async-jobs", daemon=True).start()
    return loop


def _close_django_connections() -> None:
    """Django opens one for each thread, and closes it only at the end of its own requests."""
    if (database := sys.modules.get("django.db")) and sys.modules["django.conf"].settings.configured:
        database.connections.close_all()
