"""Make the server match an app's code, changing only what the app owns.

Replicas take no lock. Each write holds only for the state that was read, and whoever writes then reads
again until nothing differs. So the last writer has checked the result, and it is one version's whole code.
"""

import random
import time
from collections import Counter
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal

from duebell.client import wire
from duebell.client.batches import Change
from duebell.client.definition import SECTIONS, Definition
from duebell.client.errors import DuebellError, invalid
from duebell.client.jobs.endpoint import apply_endpoint, plan_endpoint
from duebell.client.jobs.job import APP_LABEL, JOB_LABEL, TASK_LABEL, RepeatingJob, Task
from duebell.client.models import Schedule

if TYPE_CHECKING:
    from duebell.client.jobs.app import Jobs

REMOVED_LABEL = "duebell-removed"

_MOST_ROUNDS = 8
_TASKS_LOOKED_AT = 1000
_LIVE = ("active", "paused", "disabled_invalid")


@dataclass(frozen=True)
class SyncChange:
    action: Literal["create", "update", "cancel"]
    subject: str
    """A schedule's key, or `endpoint NAME`."""
    differences: list[str]


@dataclass
class SyncResult:
    changes: list[SyncChange] = field(default_factory=list)
    """What this sync did, or in a dry run would do."""
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Step:
    change: SyncChange
    writes: list[Change]
    warning: str | None = None  # once it is done


def sync(jobs: "Jobs", url: str | None, pull: bool, dry_run: bool) -> SyncResult:
    if not jobs.by_name:
        raise invalid(f"The app {jobs.name} has no jobs. Import the modules that declare them first.")
    result = SyncResult()
    endpoint = plan_endpoint(jobs, url, pull)
    # Every job is tried out before the first write, so one mistake changes nothing.
    steps, advice = _plan(jobs, has_endpoint=endpoint.stored is not None)
    if endpoint.settings and not dry_run:
        try:
            apply_endpoint(jobs, endpoint)
        except DuebellError as error:
            if endpoint.stored or error.code != "state_conflict":
                raise
            if (endpoint := plan_endpoint(jobs, url, pull)).settings:  # another replica has just made it
                apply_endpoint(jobs, endpoint)
    if endpoint.settings:
        action: Literal["create", "update"] = "update" if endpoint.stored else "create"
        result.changes.append(SyncChange(action, f"endpoint {jobs.name}", endpoint.differences()))
    if dry_run:
        done = steps
    else:
        done, advice = _converge(jobs, steps, advice)
    result.changes += (step.change for step in done)
    result.warnings += [*(step.warning for step in done if step.warning), *advice, *_unknown_tasks(jobs)]
    return result


def _converge(jobs: "Jobs", steps: list[_Step], advice: list[str]) -> tuple[list[_Step], list[str]]:
    done: list[_Step] = []
    cause = "Another version of the app is syncing too."
    for round in range(_MOST_ROUNDS):
        if not steps:
            return done, advice
        # One request, with the cancels first, so a renamed job's two names are never active together.
        results = iter(jobs.client.schedules.batch(write for step in steps for write in step.writes))
        for step in steps:
            if problems := [each.problem for each in islice(results, len(step.writes)) if each.problem]:
                cause = f"{step.change.subject}: {problems[0].detail}"
            else:
                done.append(step)
        time.sleep(random.uniform(0, 0.2 * round))  # so that of two versions, one gets to finish
        steps, advice = _plan(jobs, has_endpoint=True)
    if steps:
        raise DuebellError("state_conflict", f"The server still differs from the code. {cause}", 409)
    return done, advice


def _plan(jobs: "Jobs", has_endpoint: bool) -> tuple[list[_Step], list[str]]:
    """The steps, and the server's warnings about the jobs."""
    declared = {job.key: job for job in jobs.by_name.values() if isinstance(job, RepeatingJob)}
    listed = jobs.client.schedules.list(
        key_prefix=f"{jobs.name}:", labels={APP_LABEL: jobs.name}, include="definition"
    )
    owned = {str(each.key): each for each in listed if _is_owned(jobs, each)}
    steps = [
        _removal(jobs, each) for key, each in owned.items() if key not in declared and each.status in _LIVE
    ]
    advice = []
    for key, job in declared.items():
        stored, definition = owned.get(key) or _find_owned(jobs, key), job.definition()
        # A dry run takes a URL for an endpoint that is still to be made, and calls nothing.
        tried: Definition = (
            definition if has_endpoint else {**definition, "endpoint": None, "url": jobs.client.url}
        )
        try:
            outcome = jobs.client.schedules.replace(key, dry_run=True, **tried)
        except DuebellError as error:
            if error.code != "invalid_request":
                raise
            raise DuebellError(error.code, f"{job.name}: {error.detail}", error.status) from None
        advice += [f"{key}: {each.detail}" for each in outcome.warnings if has_endpoint]
        if stored and stored.status == "paused":
            advice.append(f"{key} is paused, and sync leaves it so.")
        if stored is None or outcome.result != "unchanged":
            steps.append(_put(key, stored, definition, outcome.schedule))
    return steps, advice


def _put(key: str, stored: Schedule | None, definition: Definition, wanted: Schedule) -> _Step:
    is_running = stored is not None and stored.status in _LIVE
    differences = _differences(_fields(stored) if stored and is_running else None, _fields(wanted))
    write = (
        Change.put(key, if_match=stored.etag, **definition) if stored else Change.create(key, **definition)
    )
    return _Step(SyncChange("update" if is_running else "create", key, differences), [write])


def _removal(jobs: "Jobs", stored: Schedule) -> _Step:
    """Cancelling keeps its history. The label makes its definition differ, so a rollback revives it."""
    marked: dict[str, Any] = (stored.definition or {}) | {"labels": stored.labels | {REMOVED_LABEL: "true"}}
    writes = [Change.put(stored.id, if_match=stored.etag, **marked), Change.cancel(stored.id)]
    waiting = next(
        jobs.client.occurrences.list(schedule=stored.id, state=("due", "retry_wait"), limit=1), None
    )
    warning = None
    if waiting:
        warning = (
            f"{stored.key} loses its waiting run for {waiting.planned_for.isoformat()}. "
            "If the job was only renamed, trigger the new one."
        )
    return _Step(SyncChange("cancel", str(stored.key), []), writes, warning)


def _is_owned(jobs: "Jobs", schedule: Schedule) -> bool:
    """The key must match the labels, since a copy of a job has the same labels."""
    labels = schedule.labels
    return labels.get(APP_LABEL) == jobs.name and schedule.key == f"{jobs.name}:{labels.get(JOB_LABEL)}"


def _find_owned(jobs: "Jobs", key: str) -> Schedule | None:
    """For a key that was not listed. Another replica may just have made it."""
    try:
        found = jobs.client.schedules.read(key).schedule
    except DuebellError as error:
        if error.code == "not_found":
            return None
        raise
    if not _is_owned(jobs, found):
        detail = f"The schedule {key} was not made by sync. Delete it, or give the job another name=."
        raise DuebellError("state_conflict", detail, 409)
    return found


def _unknown_tasks(jobs: "Jobs") -> list[str]:
    waiting = jobs.client.schedules.list(
        endpoint=jobs.name, status=("active", "paused"), limit=_TASKS_LOOKED_AT
    )
    counts = Counter(each.labels[TASK_LABEL] for each in waiting if TASK_LABEL in each.labels)
    return [
        f"The code has no task {name}, and its schedules (at least {count}) will fail. "
        f'If it was renamed, give it name="{name}". Otherwise cancel them.'
        for name, count in counts.items()
        if not isinstance(jobs.by_name.get(name), Task)
    ]


def _fields(schedule: Schedule) -> dict[str, str]:
    """What its job's decorator says, by the API's paths."""
    found: dict[str, str] = {}
    for name, value in (schedule.definition or {}).items():
        inner = value if name in (*SECTIONS, "labels") else {"": value}
        found |= {
            f"{name}.{part}".removesuffix("."): wire.encode(each).decode() for part, each in inner.items()
        }
    return found


def _differences(before: dict[str, str] | None, after: dict[str, str]) -> list[str]:
    if before is None:
        implied = ("key", "endpoint", "data", f"labels.{APP_LABEL}", f"labels.{JOB_LABEL}")
        return [f"{path}: {value}" for path, value in after.items() if path not in implied]
    return [
        f"{path}: {before.get(path, 'default')} -> {after.get(path, 'default')}"
        for path in before | after
        if before.get(path) != after.get(path)
    ]
