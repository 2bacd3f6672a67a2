"""Work out what applying a file would do, and find every reason why it could not. Changes nothing."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from duebell.client import Client, DuebellError, Schedule
from duebell.definition.field import DefinitionError
from duebell.files.applying.alert_plan import AlertPlan, plan_alerts
from duebell.files.applying.calendar_plan import CalendarStep, plan_calendars
from duebell.files.applying.definitions import (
    TIMING,
    Difference,
    Fields,
    comparable_fields,
    differences,
    stored_fields,
    wanted_fields,
)
from duebell.files.applying.endpoint_plan import EndpointPlan, plan_endpoints
from duebell.files.applying.endpoint_steps import Destinations, EndpointStep
from duebell.files.applying.other_users import owner_of
from duebell.files.applying.renames import find_twin
from duebell.files.applying.runs import Previews
from duebell.files.applying.server_state import read_state
from duebell.files.format import models
from duebell.files.format.problems import FileError, Problem
from duebell.files.format.reader import ManifestFile
from duebell.rules.schedules.schedule import LIVE_STATUSES
from duebell.timing.zones import Tzdata

# What to do with schedules that the file has outgrown: those that it no longer lists, or its earlier self's.
Unlisted = Literal["ask", "keep", "prune"]

_FINISHED = ("cancelled", "completed")


@dataclass
class ScheduleStep:
    """A schedule to create (`stored` is None) or to change."""

    key: str
    fields: Fields
    endpoint: EndpointStep
    stored: Schedule | None
    differences: list[Difference]
    paused: bool | None  # as the file has it
    runs_before: list[datetime] = field(default_factory=list)
    runs_after: list[datetime] = field(default_factory=list)

    @property
    def is_redefined(self) -> bool:
        stored = self.stored
        return stored is None or bool(self.differences) or stored.status == "disabled_invalid"

    @property
    def status(self) -> str:
        """Once it has been applied. A file that does not say `paused` undoes its own pause alone."""
        stored = self.stored
        if stored and stored.status not in LIVE_STATUSES and not self.is_redefined:
            return stored.status
        return "paused" if self.paused or self.stays_paused else "active"

    @property
    def stays_paused(self) -> bool:
        """Someone else paused it, and the file says nothing."""
        stored, name = self.stored, self.fields["labels"][models.OWNER_LABEL]
        if stored is None or self.paused is not None:
            return False
        return stored.status == "paused" and stored.paused_by_file != name

    @property
    def pauses(self) -> bool:
        """The file's pause begins, or passes to it from the file that it takes the schedule from."""
        stored, name = self.stored, self.fields["labels"][models.OWNER_LABEL]
        if stored is None or stored.status != "paused":
            return bool(self.paused)
        return bool(self.paused) and stored.paused_by_file not in (None, name)

    @property
    def resumes(self) -> bool:
        return self.stored is not None and self.stored.status == "paused" and self.status == "active"


@dataclass
class Plan:
    file: ManifestFile
    endpoints: EndpointPlan = field(default_factory=EndpointPlan)
    calendars: dict[str, CalendarStep] = field(default_factory=dict)
    alerts: AlertPlan = field(default_factory=AlertPlan)
    schedules: list[ScheduleStep] = field(default_factory=list)
    deletions: list[Schedule] = field(default_factory=list)
    leftovers: list[Schedule] = field(default_factory=list)  # what pruning would delete
    paused_by_others: list[str] = field(default_factory=list)
    uncompared_urls: int = 0  # hidden from this key, and taken to be as the file has them
    questions: list[str] = field(default_factory=list)  # nothing is applied while there are any
    unchanged: int = 0
    warnings: list[Problem] = field(default_factory=list)

    @property
    def has_changes(self) -> bool:
        return bool(
            self.endpoints.changed
            or self.calendars
            or self.alerts.changed
            or self.schedules
            or self.deletions
        )


def make_plan(
    client: Client,
    file: ManifestFile,
    tzdata: Tzdata,
    unlisted: Unlisted,
    take_over: bool,
    advance: Callable[[int], None],
) -> Plan:
    """Raises FileError, with every problem. `advance` counts the schedules that have been compared."""
    _check_project(client, file)
    planner = _Planner(client, file, tzdata, take_over)
    for schedule in file.manifest.schedules:
        planner.compare(schedule)
        advance(1)
    return planner.finish(unlisted)


def _check_project(client: Client, file: ManifestFile) -> None:
    if not (wanted := file.manifest.project):
        return
    project = client.keys.me().project
    if wanted not in (project.id, project.name):
        detail = (
            f"project: this file is for {wanted}, but the key is of the project {project.name}. "
            f"Set DUEBELL_API_KEY to a key of {wanted}."
        )
        raise FileError([file.problem_at(["project"], detail)])


class _Planner:
    def __init__(self, client: Client, file: ManifestFile, tzdata: Tzdata, take_over: bool) -> None:
        self._client = client
        self._file = file
        self._tzdata = tzdata
        self._take_over = take_over
        self._state = read_state(client, file.manifest)
        self._destinations = Destinations(file.manifest, self._state)
        self._plan = Plan(file, calendars=plan_calendars(client, file, self._state.now))
        to_put = {name: step.wanted for name, step in self._plan.calendars.items()}
        self._previews = Previews(client, self._state.now, tzdata, to_put)
        self._problems: list[Problem] = []

    def compare(self, schedule: models.Schedule) -> None:
        key, name = schedule.key, self._file.manifest.name
        stored = self._state.schedules.get(key)
        owner = owner_of(stored) if stored else None
        if owner not in (None, name) and not self._take_over:
            return self._refuse(
                key, "key", f"the file named {owner} owns it. Use another key, or add --take-over."
            )
        try:
            endpoint = self._destinations.of(schedule, stored.endpoint if stored else None)
        except LookupError as error:
            return self._refuse(key, "endpoint", str(error))
        try:
            fields = wanted_fields(schedule, name, self._tzdata, endpoint.fields["mode"] == "pull")
        except DefinitionError as error:
            return self._refuse(key, "delivery", error.detail)
        found = self._differences(stored, fields, endpoint)
        step = ScheduleStep(key, fields, endpoint, stored, found, schedule.paused)
        if step.stays_paused:
            self._plan.paused_by_others.append(key)
        if stored and not (step.is_redefined or step.pauses) and step.status == stored.status:
            return self._leave(key, stored)
        try:
            return self._add(step)
        except DuebellError as error:
            if error.code != "invalid_request":
                raise
            return self._refuse(key, "", f"the server refuses it. {error}")

    def finish(self, unlisted: Unlisted) -> Plan:
        plan, keys = self._plan, {schedule.key for schedule in self._file.manifest.schedules}
        needed = {step.endpoint for step in plan.schedules if step.endpoint.id is None}
        written = [step for step in self._destinations.steps if step.declared or step in needed]
        plan.endpoints = plan_endpoints(self._client, self._file, written, self._take_over)
        plan.alerts = plan_alerts(self._client, self._file, self._destinations)
        if problems := plan.endpoints.refusals + plan.alerts.refusals + self._problems:
            raise FileError(problems)
        plan.warnings += plan.endpoints.warnings
        for name, step in plan.calendars.items():
            plan.warnings += [
                self._file.problem_at(["calendars", name], f"{name}: {each}") for each in step.warnings
            ]
        plan.uncompared_urls = len(self._destinations.uncompared)
        dropped = [schedule for key, schedule in sorted(self._state.schedules.items()) if key not in keys]
        (plan.deletions if unlisted == "prune" else plan.leftovers).extend(dropped)
        if unlisted != "keep":
            self._ask_about_leftovers()
            self._ask_about_twin()
        return plan

    def _ask_about_leftovers(self) -> None:
        """Leaving them doubles a job whose key changed, and deleting them trusts a truncated file."""
        if keys := [str(each.key) for each in self._plan.leftovers if each.status not in _FINISHED]:
            self._plan.questions.append(
                f"{self._file.file} no longer lists {some_of(keys)}. "
                "Add --prune to delete what it does not list, or --keep to let that run on."
            )

    def _ask_about_twin(self) -> None:
        steps = self._plan.schedules
        new = {step.key: (step.endpoint.fields["url"], step.fields) for step in steps if step.stored is None}
        if twin := find_twin(self._client, self._file.manifest, self._state, new, self._tzdata):
            key, other = twin
            self._plan.questions.append(
                f"{key} would make the same calls as {other.key}. If this file was renamed, set name to "
                f"{owner_of(other)}, or import it with that --name. Add --keep to run both."
            )

    def _differences(
        self, stored: Schedule | None, fields: Fields, endpoint: EndpointStep
    ) -> list[Difference]:
        if stored is None:
            return []
        found = list(differences(comparable_fields(stored, self._tzdata), fields))
        if endpoint.id != stored.endpoint:
            before = self._destinations.by_id.get(stored.endpoint)
            found.append(Difference("endpoint", before.title if before else stored.endpoint, endpoint.title))
        return found

    def _add(self, step: ScheduleStep) -> None:
        stored, fields = step.stored, step.fields
        preview = self._previews.once_applied(fields, stored)
        if not preview.times and fields["calendar"]["name"] and not (fields["endsAt"] or fields["expiresAt"]):
            return self._refuse(step.key, "calendar", "its calendar leaves it no run. Change either.")
        if not preview.times and (fields["at"] or stored is None or stored.status not in LIVE_STATUSES):
            return self._hold_back(step)
        if stored is None or any(each.field.partition(".")[0] in TIMING for each in step.differences):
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
            cause = (
                "it has no time left before expiresAt"
                if step.fields["expiresAt"]
                else "its times have passed"
            )
            return self._warn(key, "at", f"{cause}, so it is not created. Remove it from the file.")
        if stored.status in LIVE_STATUSES and self._current_runs(stored):
            return self._refuse(key, "at", "this time has passed, so it would run at once. Give a later one.")
        return self._warn(key, "at", "its time has passed, so it is left as it is. Remove it from the file.")

    def _leave(self, key: str, stored: Schedule) -> None:
        self._plan.unchanged += 1
        if stored.status == "cancelled":
            self._warn(key, "key", "it is cancelled on the server, and stays so. Resume it, or remove it.")

    def _refuse(self, key: str, field: str, detail: str) -> None:
        self._problems.append(self._file.schedule_problem(key, field, f"{key}: {detail}"))

    def _warn(self, key: str, field: str, detail: str) -> None:
        self._plan.warnings.append(self._file.schedule_problem(key, field, f"{key}: {detail}"))


def some_of(keys: list[str]) -> str:
    return ", ".join(keys[:5]) + (f" and {len(keys) - 5:,} more" if keys[5:] else "")
