"""Reads the `on.schedule` of GitHub Actions workflows, as calls to the API that dispatches them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath
from urllib.parse import quote

from duebell.files.format.problems import FileError
from duebell.files.format.source import Source
from duebell.files.format.yaml_tree import Node, parse_documents
from duebell.files.importers.calls import address_warnings
from duebell.files.importers.jobs import Call, Credential, Entry, Job, NotConverted
from duebell.files.importers.limits import limit_settings
from duebell.files.importers.naming import slug
from duebell.files.importers.nodes import at, settings_of, text_at
from duebell.files.importers.timing import Timing, day_field_warnings, read_timing
from duebell.timing.instants import Instant
from duebell.timing.zones import Tzdata

WORKFLOW_NAMES = r".+\.ya?ml"
_SHORTEST_GAP = 300
_TOKEN = Credential(
    "github_token",
    "a token that may write the repository's Actions, and outlasts a workflow run",
    made_up=True,
)


@dataclass
class WorkflowReader:
    api_url: str
    repository: str
    ref: str
    now: Instant
    tzdata: Tzdata

    def read(self, source: Source) -> list[Entry]:
        """One entry for each schedule, or one for a workflow with none. Raises FileError."""
        documents, problems = parse_documents(source)
        if problems:
            raise FileError(problems)
        if len(documents) != 1 or documents[0].child("on") is None:
            raise source.error(None, "is not a workflow, which is one YAML document that has on:")
        [workflow] = documents
        if (schedule := at(workflow, "on", "schedule")) is None:
            return [Entry(workflow.line, outcome="ignored: it has no schedule", file=source.file)]
        if not isinstance(schedule.value, list) or not schedule.value:
            outcome = "not converted: schedule must be a list, with a line such as - cron: '0 5 * * *'"
            return [Entry(schedule.line, outcome=outcome, file=source.file)]
        entries = [Entry(item.line, outcome="converted", file=source.file) for item in schedule.value]
        try:
            warnings = _check_dispatch(workflow) + _check_event(workflow)
        except NotConverted as reason:
            for entry in entries:
                entry.refuse(reason)
            return entries
        for entry, item in zip(entries, schedule.value, strict=True):
            try:
                entry.job = self._job(PurePath(source.file), item, [*warnings])
            except NotConverted as reason:
                entry.refuse(reason)
        return entries

    def _job(self, file: PurePath, item: Node, warnings: list[str]) -> Job:
        given = settings_of(item, required=["cron"], optional=["timezone"])
        if len(given["cron"].split()) != 5:
            raise NotConverted("GitHub takes only five time fields, so this schedule has not run")
        timing = read_timing(given["cron"], given.get("timezone", "UTC"), self.now, self.tzdata)
        url = f"{self.api_url}/repos/{self.repository}/actions/workflows/{quote(file.name)}/dispatches"
        call = Call(
            (url,),
            {"method": "POST", "body": "data"},
            data={"ref": self.ref},
            headers={"Accept": "application/vnd.github+json"},
            secret_headers={"Authorization": ("Bearer ", _TOKEN)},
        )
        warnings += [
            "Remove schedule from the workflow once this is applied, or both will start it.",
            *address_warnings(url),
            *_timing_warnings(timing),
        ]
        settings = {"cron": timing.cron, "timeZone": timing.time_zone}
        settings |= limit_settings(call.limits, call.delivery, "allow", warnings)
        identity = repr((timing.fields, timing.time_zone, file.name))
        return Job(slug(file.stem) or "workflow", identity, call, settings, warnings)


def _check_dispatch(workflow: Node) -> list[str]:
    if at(workflow, "on", "workflow_dispatch") is None:
        raise NotConverted("the API cannot start this workflow. Add workflow_dispatch: under on:")
    inputs = at(workflow, "on", "workflow_dispatch", "inputs")
    warnings = []
    for name, each in inputs.value.items() if inputs and isinstance(inputs.value, dict) else ():
        if text_at(each, "default"):
            warnings = ["A dispatched run gets its inputs' defaults, where a scheduled run had no inputs."]
        elif text_at(each, "required").lower() == "true":
            raise NotConverted(f"a dispatch would need the input {name[:40]!r}. Give it a default")
    return warnings


def _check_event(workflow: Node) -> list[str]:
    """A run that Duebell starts has the event workflow_dispatch, which a condition may treat differently."""
    warnings = []
    for node in _scalars(workflow):
        text = str(node.value).lower()
        if "github.event.schedule" in text:
            raise NotConverted(
                f"line {node.line} reads github.event.schedule, which a dispatched run lacks. "
                "Give each schedule a workflow of its own"
            )
        if "event_name" in text:
            if re.search(r"""["']schedule["']""", text) and "workflow_dispatch" not in text:
                raise NotConverted(
                    f"line {node.line} tests for the event schedule, and a dispatched run's is "
                    "workflow_dispatch. Treat the two alike"
                )
            warnings = ["The workflow reads the event's name, which becomes workflow_dispatch."]
    return warnings


def _scalars(node: Node) -> Iterator[Node]:
    if isinstance(node.value, str):
        yield node
    else:
        for child in node.value.values() if isinstance(node.value, dict) else node.value:
            yield from _scalars(child)


def _timing_warnings(timing: Timing) -> list[str]:
    warnings = day_field_warnings(timing)
    if timing.shortest_gap < _SHORTEST_GAP:
        warnings.append("GitHub ran this at most every five minutes. Duebell runs it at each of its times.")
    if timing.meets_repeated_time:
        warnings.append(
            f"In the repeated hour when clocks in {timing.time_zone} go back, Duebell runs each time once."
        )
    return warnings
