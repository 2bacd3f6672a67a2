"""A plan, for people and as JSON."""

from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any

from duebell.cli.terminal.calendar_changes import change_lines, move_lines
from duebell.cli.terminal.output import counted
from duebell.cli.terminal.wording import time_text, value_text
from duebell.files.applying.calendar_plan import CalendarStep
from duebell.files.applying.clear_secrets import masked
from duebell.files.applying.definitions import Difference, Fields, without_defaults
from duebell.files.applying.endpoint_steps import ENDPOINT_DEFAULTS, EndpointStep
from duebell.files.applying.plan import Plan, ScheduleStep, some_of
from duebell.files.format.models import OWNER_LABEL

_MARKS = {"create": ("+", "green"), "change": ("~", "yellow"), "delete": ("-", "red")}


def plan_document(plan: Plan) -> dict[str, Any]:
    return {
        "name": plan.file.manifest.name,
        "variables": plan.file.variables,
        "changes": list(_entries(plan)),
        "unchanged": plan.unchanged,
        "leftovers": [schedule.key for schedule in plan.leftovers],
        "pausedByOthers": plan.paused_by_others,
        "questions": plan.questions,
        "warnings": [str(warning) for warning in plan.warnings],
    }


def print_plan(plan: Plan, write: Callable[[str, str | None], None]) -> None:
    for name, value in plan.file.variables.items():
        write(f"${{{name}}} is {value_text(value)}", None)
    zones = {step.key: step.fields["timeZone"] for step in plan.schedules}
    entries = list(_entries(plan))
    for entry in entries:
        mark, colour = _MARKS[entry["action"]]
        write(f"{mark} {entry['kind']} {entry['name']}", colour)
        if entry["kind"] == "calendar":
            step = plan.calendars[entry["name"]]
            for line in (*change_lines(step.stored, step.wanted), *move_lines(step.moves, step.move_count)):
                write(f"    {line}", None)
            continue
        for change in entry["fields"]:
            before = "" if entry["action"] == "create" else f"{value_text(change['old'])} -> "
            write(f"    {change['field']}: {before}{value_text(change['new'])}", None)
        if runs := entry.get("nextRuns"):
            for line in _run_lines(runs["old"], runs["new"], zones[entry["name"]]):
                write(f"    {line}", None)
    counts = {action: sum(entry["action"] == action for entry in entries) for action in _MARKS}
    summary = ", ".join(f"{count:,} to {action}" for action, count in counts.items() if count)
    write(f"{summary or 'Nothing to change'}; {counted(plan.unchanged, 'schedule')} unchanged.", None)
    if plan.leftovers:
        keys = some_of([str(each.key) for each in plan.leftovers])
        write(
            f"--prune would delete {counted(len(plan.leftovers), 'schedule')} no longer in the file: {keys}",
            None,
        )


def _entries(plan: Plan) -> Iterator[dict[str, Any]]:
    for endpoint in plan.endpoints.changed:
        yield _entry(
            "change" if endpoint.differences else "create",
            "endpoint",
            endpoint.title,
            _endpoint_changes(endpoint),
        )
    for alert in plan.alerts.changed:
        yield _entry("create" if alert.is_new else "change", "alert", alert.name, alert.differences)
    for name, calendar in plan.calendars.items():
        entry = _entry(
            "change" if calendar.stored else "create", "calendar", name, _calendar_changes(calendar)
        )
        yield entry | {"moveCount": calendar.move_count, "moves": calendar.moves}
    for step in plan.schedules:
        entry = _entry("change" if step.stored else "create", "schedule", step.key, _schedule_changes(step))
        yield entry | {"nextRuns": {"old": step.runs_before, "new": step.runs_after}}
    for schedule in plan.deletions:
        yield _entry("delete", "schedule", str(schedule.key), [])


def _entry(action: str, kind: str, name: str, changes: list[Difference]) -> dict[str, Any]:
    return {"action": action, "kind": kind, "name": name, "fields": [each._asdict() for each in changes]}


def _endpoint_changes(endpoint: EndpointStep) -> list[Difference]:
    defaults = ENDPOINT_DEFAULTS | {"name": endpoint.fields["name"]}
    changes = endpoint.differences or _as_new(
        {name: value for name, value in endpoint.fields.items() if value != defaults.get(name)}
    )
    return [masked(change, endpoint.fields["secretHeaders"]) for change in changes]


def _calendar_changes(step: CalendarStep) -> list[Difference]:
    changes = (
        Difference(name, getattr(step.stored, name, None), getattr(step.wanted, name))
        for name in ("weekend", "closed", "open", "holidays")
    )
    return [each for each in changes if (each.old or each.new) and each.old != each.new]


def _schedule_changes(step: ScheduleStep) -> list[Difference]:
    if step.stored is None:
        labels = {name: value for name, value in step.fields["labels"].items() if name != OWNER_LABEL}
        fields = without_defaults(step.fields | {"labels": labels}) | {"endpoint": step.endpoint.title}
        return _as_new(fields | ({"status": step.status} if step.status == "paused" else {}))
    status = Difference("status", step.stored.status, step.status)
    return step.differences + ([] if status.old == status.new else [status])


def _as_new(fields: Fields) -> list[Difference]:
    return [Difference(name, None, value) for name, value in fields.items()]


def _run_lines(before: list[datetime], after: list[datetime], zone: str | None) -> Iterator[str]:
    def listed(runs: list[datetime]) -> str:
        return ", ".join(str(time_text(run, zone)) for run in runs) or "none"

    if before and before != after:
        yield f"next runs were: {listed(before)}"
    yield f"next runs {'stay' if before == after and before else 'will be'}: {listed(after)}"
