"""A decorated function, and the schedule that calls it."""

import asyncio
import inspect
import logging
import re
from collections.abc import Callable, Mapping
from datetime import datetime, tzinfo
from functools import update_wrapper
from typing import TYPE_CHECKING, Any, Generic, Literal, ParamSpec, TypedDict, TypeVar

from duebell.client.answers import Call
from duebell.client.definition import Definition, DeliveryOptions, LatenessOptions, RetryOptions, Timing
from duebell.client.errors import DuebellError, invalid
from duebell.client.inputs import Duration, Instant
from duebell.client.jobs.arguments import Arguments
from duebell.client.models import Schedule
from duebell.client.signed_calls import signed_call

if TYPE_CHECKING:
    from duebell.client.jobs.app import Jobs

P = ParamSpec("P")
R = TypeVar("R")

APP_LABEL = "duebell-app"
JOB_LABEL = "duebell-job"  # on what sync owns
TASK_LABEL = "duebell-task"  # on what was scheduled at run time

_NAME = re.compile(r"[A-Za-z0-9_.-]{1,100}")  # with no colon, which ends a task's name in its keys
_HEARTBEAT_SECONDS = 60
_SCHEDULING_WORDS = ("key", "at", "delay", "cron", "every", "time_zone")

log = logging.getLogger("duebell.jobs")


class JobOptions(TypedDict, total=False):
    name: str
    """What the server knows it by. By default the function's name, so set it when you rename that."""
    long: bool
    """Answer at once and report the result later, so that it may outlast any HTTP timeout."""
    timeout: Duration
    """The time limit of one attempt: by default 30 seconds, or an hour for a long job or in a worker."""
    on_overlap: Literal["skip", "queue", "allow"]
    retry: RetryOptions
    lateness: LatenessOptions
    labels: Mapping[str, str]


class Job(Generic[P, R]):
    """Calling it calls the function, here and now."""

    def __init__(self, jobs: "Jobs", function: Callable[P, R], options: JobOptions) -> None:
        update_wrapper(self, function, updated=())
        self.name = options.get("name") or getattr(function, "__name__", "")
        if not _NAME.fullmatch(self.name):
            raise ValueError(f"{self.name!r} cannot name a job. Pass name=, in letters, digits and _ . -")
        if unknown := options.keys() - JobOptions.__optional_keys__:
            known = ", ".join(JobOptions.__annotations__)
            raise TypeError(f"A job has no option {min(unknown)}. Its options are {known}.")
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise TypeError(f"{self.name} yields, so calling it would do nothing.")
        self.function = function
        self.arguments = Arguments(function, self.name)
        self._jobs = jobs
        self._options = options

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.function(*args, **kwargs)

    def signed_call(self, planned_for: datetime | None = None, /, **arguments: object) -> Call:
        """For tests: the request by which Duebell would run this."""
        return signed_call(self._jobs.required_secret(), self._data(arguments), planned_for=planned_for)

    def _data(self, arguments: Mapping[str, object]) -> dict[str, Any]:
        return {"app": self._jobs.name, "job": self.name, "arguments": self.arguments.write(arguments)}

    def _definition(self, timing: Timing, label: str, arguments: Mapping[str, object]) -> Definition:
        options = self._options
        delivery: DeliveryOptions = {
            "max_duration": options.get("timeout"),
            "on_overlap": options.get("on_overlap"),
        }
        if options.get("long"):
            delivery |= {"completion": "callback", "heartbeat": _HEARTBEAT_SECONDS}
        definition: Definition = {
            "endpoint": self._jobs.name,
            "labels": {**options.get("labels", {}), APP_LABEL: self._jobs.name, label: self.name},
            "delivery": delivery,
            "retry": options.get("retry"),
            "lateness": options.get("lateness"),
            "data": self._data(arguments),
        }
        return {**definition, **timing}


class RepeatingJob(Job[P, R]):
    """Its timing is in the code, and `sync` owns its schedule."""

    def __init__(self, jobs: "Jobs", function: Callable[P, R], options: JobOptions, timing: Timing) -> None:
        super().__init__(jobs, function, options)
        for each in self.arguments.parameters:
            if each.default is each.empty:
                raise TypeError(
                    f"Nothing gives {self.name} its {each.name}. Add a default, or make it a task."
                )
        self.key = f"{jobs.name}:{self.name}"
        self._timing = timing

    def definition(self) -> Definition:
        summary = inspect.cleandoc(self.function.__doc__ or "").partition("\n")[0][:1000]
        return {**self._definition(self._timing, JOB_LABEL, {}), "description": summary or None}


class Task(Job[P, R]):
    """The app schedules it at run time, and `sync` never touches those schedules."""

    def __init__(self, jobs: "Jobs", function: Callable[P, R], options: JobOptions) -> None:
        super().__init__(jobs, function, options)
        for each in self.arguments.parameters:
            if each.name in _SCHEDULING_WORDS:
                raise TypeError(f"schedule() takes {each.name} itself. Rename that parameter of {self.name}.")

    def schedule(
        self,
        /,
        *,
        key: str | None = None,
        at: Instant | None = None,
        delay: Duration | None = None,
        cron: str | None = None,
        every: Duration | None = None,
        time_zone: str | tzinfo | None = None,
        **arguments: object,
    ) -> Schedule:
        """With no timing it runs now. A key that was used before moves that schedule, and adds none."""
        if all(each is None for each in (at, delay, cron, every)):
            delay = 0
        if key is None and not (cron is None and every is None):
            raise invalid("Give a repeating task a key, or each call here would add another.")
        timing: Timing = {"at": at, "delay": delay, "cron": cron, "every": every, "time_zone": time_zone}
        definition = self._definition(timing, TASK_LABEL, arguments)
        schedules = self._jobs.client.schedules
        try:
            if key is None:
                created = schedules.create(**definition)
                schedule, warnings = created.schedule, created.warnings
            else:
                replaced = schedules.replace(self.schedule_key(key), **definition)
                schedule, warnings = replaced.schedule, replaced.warnings
        except DuebellError as error:
            if error.code == "not_found":
                raise self._jobs.not_synced() from None
            raise
        if schedule.status == "cancelled":  # putting the same definition does not revive it
            return schedules.resume(schedule.id).schedule
        for warning in warnings:
            log.warning("%s: %s", schedule.key or self.name, warning.detail)
        return schedule

    def cancel(self, key: str) -> bool:
        """False if nothing was scheduled with this key, or it has finished."""
        try:
            self._jobs.client.schedules.cancel(self.schedule_key(key))
        except DuebellError as error:
            if error.code in ("not_found", "state_conflict"):
                return False
            raise
        return True

    async def schedule_async(self, /, **given: Any) -> Schedule:
        """`schedule`, without blocking the event loop."""
        return await asyncio.to_thread(self.schedule, **given)

    async def cancel_async(self, key: str) -> bool:
        return await asyncio.to_thread(self.cancel, key)

    def schedule_key(self, key: str) -> str:
        """The key on the server. Each task has its own, so two may use `booking:7`."""
        if key == "":
            raise invalid("The key is empty. Give one, or leave it out.")
        return f"{self._jobs.name}.{self.name}:{key}"
