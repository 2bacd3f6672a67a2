"""Work out what applying a file would do, and find every reason why it could not. Changes nothing."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime

from duebell.client import Client, DuebellError, Schedule
from duebell.files.applying.definitions import (
    TIMING,
    Difference,
    Fields,
    differences,
    stored_fields,
    wanted_fields,
)
from duebell.files.applying.endpoint_steps import Destinations, EndpointStep
from duebell.files.applying.runs import Previews
from duebell.files.applying.server_state import read_state
from duebell.files.format import models
from duebell.files.format.problems import FileError, Problem
from duebell.files.format.reader import ManifestFile
from duebell.timing.zones import Tzdata

_LIVE = ("active", "paused")
_LEFT_FINISHED = {
    "cancelled": "is cancelled on the server, and stays so. Resume it, or remove it from the file",
    "completed": "has no times left. Remove it from the file",
}


@dataclass
class ScheduleStep:
    """A schedule to create (`stored` is None) or to change."""

    key: str
    fields: Fields
    endpoint: EndpointStep
    stored: Schedule | None
    differences: list[Difference]
    status: str  # once it has been applied
    runs_before: list[datetime] = field(default_factory=list)
    runs_after: list[datetime] = field(default_factory=list)

    @property
    def is_redefined(self) -> bool:
        stored = self.stored
        return stored is None or bool(self.differences) or stored.status == "disabled_invalid"


@dataclass
class Plan:
    file: ManifestFile
    endpoints: list[EndpointStep] = field(default_factory=list)  # to create or change
    secrets_only: list[EndpointStep] = field(default_factory=list)  # alike, as far as can be read back
    schedules: list[ScheduleStep] = field(default_factory=list)
    deletions: list[Schedule] = field(default_factory=list)
    leftovers: list[Schedule] = field(default_factory=list)  # what pruning would delete
    unchanged: int = 0
    warnings: list[Problem] = field(default_factory=list)

    @property
    def has_changes(self) -> bool:
        return bool(self.endpoints or self.schedules or self.deletions)


def make_plan(
    client: Client,
    file: ManifestFile,
    tzdata: Tzdata,
    prune: bool,
    take_over: bool,
    advance: Callable[[int], None],
) -> Plan:
    """Raises FileError, with every problem. `advance` counts the schedules that have been compared."""
    planner = _Planner(client, file, tzdata, take_over)
    for schedule in file.manifest.schedules:
        planner.compare(schedule)
        advance(1)
    return planner.finish(prune)


class _Planner:
    def __init__(self, client: Client, file: ManifestFile, tzdata: Tzdata, take_over: bool) -> None:
        self._client = client
        self._file = file
        self._tzdata = tzdata
        self._take_over = take_over
        self._state = read_state(client, file.manifest)
        self._destinations = Destinations(file.manifest, self._state)
        self._previews = Previews(client, self._state.now)
        self._plan = Plan(file)
        self._problems: list[Problem] = []

    def compare(self, schedule: models.Schedule) -> None:
        key, name = schedule.key, self._file.manifest.name
        stored = self._state.schedules.get(key)
        owner = stored.labels.get(models.OWNER_LABEL, name) if stored else name
        if owner != name and not self._take_over:
            return self._refuse(
                key, "key", f"the file named {owner} owns it. Use another key, or add --take-over."
            )
        try:
            endpoint = self._destinations.of(schedule, stored.endpoint if stored else None)
        except LookupError as error:
            return self._refuse(key, "url" if schedule.url else "endpoint", str(error))
        fields = wanted_fields(schedule, name, self._tzdata)
        step = ScheduleStep(key, fields, endpoint, stored, self._differences(stored, fields, endpoint), "")
        step.status = _status_after(step, schedule.paused)
        if stored and not step.is_redefined and step.status == stored.status:
            return self._leave(key, stored)
        try:
            return self._add(step)
        except DuebellError as error:
            if error.code != "invalid_request":
                raise
            return self._refuse(key, "", f"the server refuses it. {error}")

    def finish(self, prune: bool) -> Plan:
        if self._problems:
            raise FileError(self._problems)
        plan, keys = self._plan, {schedule.key for schedule in self._file.manifest.schedules}
        needed = {step.endpoint for step in plan.schedules}
        for step in self._destinations.steps:
            if step.differences or (step.id is None and (step.declared or step in needed)):
                plan.endpoints.append(step)
                self._warn_of_other_users(step, keys)
            elif step.declared and step.has_secrets:
                plan.secrets_only.append(step)
        dropped = [schedule for key, schedule in sorted(self._state.schedules.items()) if key not in keys]
        (plan.deletions if prune else plan.leftovers).extend(dropped)
        return plan

    def _differences(
        self, stored: Schedule | None, fields: Fields, endpoint: EndpointStep
    ) -> list[Difference]:
        if stored is None:
            return []
        found = list(differences(stored_fields(stored), fields))
        if endpoint.id != stored.endpoint:
            before = self._destinations.by_id.get(stored.endpoint)
            found.append(Difference("endpoint", before.title if before else stored.endpoint, endpoint.title))
        return found

    def _add(self, step: ScheduleStep) -> None:
        stored, fields = step.stored, step.fields
        preview = self._previews.of(fields, stored)
        if not preview.times and (fields["at"] or stored is None or stored.status not in _LIVE):
            return self._hold_back(step)
        if stored is None or any(each.field in TIMING for each in step.differences):
            for warning in preview.warnings:
                self._warn(step.key, "cron" if fields["cron"] else "at", warning.detail)
        if step.status == "active":
            step.runs_after = [time.at for time in preview.times]
        if stored and stored.next_run_at:
            step.runs_before = self._current_runs(stored)
        return self._plan.schedules.append(step)

    def _current_runs(self, stored: Schedule) -> list[datetime]:
        return [time.at for time in self._previews.of(stored_fields(stored), stored).times]

    def _hold_back(self, step: ScheduleStep) -> None:
        """The server would run a past one-shot at once, and an apply must never cause a run."""
        stored, key = step.stored, step.key
        if stored is None:
            return self._warn(
                key, "at", "its times have passed, so it is not created. Remove it from the file."
            )
        if stored.status in _LIVE and self._current_runs(stored):
            return self._refuse(key, "at", "this time has passed, so it would run at once. Give a later one.")
        return self._warn(key, "at", "its time has passed, so it is left as it is. Remove it from the file.")

    def _leave(self, key: str, stored: Schedule) -> None:
        self._plan.unchanged += 1
        if stored.status == "cancelled" or (stored.status == "completed" and stored.max_occurrences):
            advice = (
                f"it {_LEFT_FINISHED[stored.status]}: once its history expires, an apply creates it anew."
            )
            self._warn(key, "key", advice)

    def _warn_of_other_users(self, step: EndpointStep, keys: set[str]) -> None:
        if step.id is None or [each.field for each in step.differences] == ["name"]:
            return
        users = self._client.schedules.list(
            endpoint=step.id, status=("active", "paused"), limit=len(keys) + 1
        )
        if other := next((each for each in users if each.key not in keys), None):
            example = other.key or other.id
            detail = f"{step.title}: the change reaches schedules outside the file too, such as {example}."
            self._plan.warnings.append(self._file.endpoint_problem(step.title, detail))

    def _refuse(self, key: str, field: str, detail: str) -> None:
        self._problems.append(self._file.schedule_problem(key, field, f"{key}: {detail}"))

    def _warn(self, key: str, field: str, detail: str) -> None:
        self._plan.warnings.append(self._file.schedule_problem(key, field, f"{key}: {detail}"))


def _status_after(step: ScheduleStep, paused: bool | None) -> str:
    """A file that does not say `paused` leaves an operator's pause in place."""
    status = step.stored.status if step.stored else "active"
    if status not in _LIVE and not step.is_redefined:
        return status
    is_paused = status == "paused" if paused is None else paused
    return "paused" if is_paused else "active"
