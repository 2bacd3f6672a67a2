"""Reads a schedules file, and reports everything that is wrong with it at once."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from duebell.definition.data import MAX_DATA_BYTES
from duebell.definition.field import DefinitionError
from duebell.definition.holiday_dates import expand_holidays
from duebell.definition.reading import as_pulled, settings_of
from duebell.files.format.data import NULL_DATA, read_data
from duebell.files.format.field_errors import explain
from duebell.files.format.models import Manifest
from duebell.files.format.problems import FileError, Problem
from duebell.files.format.schedule_checks import endpoint_faults, schedule_faults
from duebell.files.format.source import Source, read_source
from duebell.files.format.variables import Filling
from duebell.files.format.yaml_tree import Node, parse_documents
from duebell.timing.zones import Tzdata

_KNOWN_YEAR = 2025  # only the codes are checked, and every source has this year


@dataclass(frozen=True)
class ManifestFile:
    """A valid manifest, and where each part of it stands."""

    manifest: Manifest
    file: str
    variables: dict[str, str]  # those that it uses
    _root: Node

    def problem_at(self, path: Iterable[str], detail: str) -> Problem:
        return Problem(self.file, self._root.line_of(path), detail)

    def schedule_problem(self, key: str, field: str, detail: str) -> Problem:
        """Place a fault found elsewhere: at the field, or at the schedule if it has no such field."""
        return Problem(self.file, self._root.line_of(["schedules", self._positions[key], field]), detail)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {schedule.key: index for index, schedule in enumerate(self.manifest.schedules)}

    def endpoint_problem(self, name: str, detail: str, *path: str) -> Problem:
        return Problem(self.file, self._root.line_of(["endpoints", name, *path]), detail)


def read_manifest(path: str | Path, tzdata: Tzdata, variables: Mapping[str, str] = {}) -> ManifestFile:
    """Read YAML or JSON from a file, or from standard input for `-`. Raises FileError."""
    return parse_manifest(read_source(path), tzdata, variables)


def parse_manifest(source: Source, tzdata: Tzdata, variables: Mapping[str, str] = {}) -> ManifestFile:
    documents, problems = parse_documents(source, field_bytes=MAX_DATA_BYTES)
    if not documents:
        raise source.error(1, "the file is empty. It needs a name and a list of schedules.")
    root = documents[0]
    if root.child("apiVersion"):
        raise source.error(root.line, "this is for Kubernetes. Convert it with `duebell import kubernetes`.")
    filling = Filling(source, root, variables)
    root = filling.root
    problems += filling.problems
    unfilled_lines = {problem.line for problem in filling.problems}

    def complain(line: int, detail: str) -> None:
        if line not in unfilled_lines:  # where the fault may be only the missing value
            problems.append(Problem(source.file, line, detail))

    if len(documents) > 1:
        complain(documents[1].line, "a second YAML document begins here. Put it in a file of its own.")
    typed = root.as_text()
    endpoints = _endpoint_names(root)
    key_lines: dict[str, int] = {}
    for node, fields in _schedules(root, typed):
        for field, detail in schedule_faults(fields, endpoints, tzdata):
            complain(node.line_of([field]), detail)
        if data := node.child("data"):
            fields["data"] = NULL_DATA if data.is_null and data.value else read_data(data, complain)
        if isinstance(key := fields.get("key"), str):
            if key in key_lines:
                complain(node.line_of(["key"]), f"key: line {key_lines[key]} uses {key!r} too. Rename one.")
            key_lines.setdefault(key, node.line_of(["key"]))
    try:
        manifest = Manifest.model_validate(typed, by_name=False)
    except ValidationError as error:
        for path, detail in explain(error):
            complain(root.line_of(path), detail)
        raise FileError(problems) from None
    if not problems:
        problems += _conflicts(manifest, source.file, root)
    if problems:
        raise FileError(problems)
    return ManifestFile(manifest, source.file, dict(sorted(filling.used.items())), root)


def _conflicts(manifest: Manifest, file: str, root: Node) -> Iterator[Problem]:
    """Settings that are each valid, and cannot stand together."""
    for name, alert in manifest.alerts.items():
        for field, detail in endpoint_faults(alert.endpoint, list(manifest.endpoints)):
            yield Problem(file, root.line_of(["alerts", name, field]), detail)
    for name, calendar in manifest.calendars.items():
        if source := calendar.holidays:
            try:
                expand_holidays(source.country, source.subdivision, source.market, _KNOWN_YEAR)
            except DefinitionError as error:
                line = root.line_of(["calendars", name, *error.path.split(".")])
                yield Problem(file, line, f"{error.path}: {error.detail}")
    for index, schedule in enumerate(manifest.schedules):
        try:
            endpoint = manifest.endpoints.get(schedule.endpoint or "")
            settings_of(
                as_pulled(schedule.fields()) if endpoint and endpoint.mode == "pull" else schedule.fields()
            )
        except DefinitionError as error:
            line = root.line_of(["schedules", index, *error.path.split(".")])
            yield Problem(file, line, f"{error.path}: {error.detail}")


def _endpoint_names(root: Node) -> list[str]:
    endpoints = root.child("endpoints")
    return list(endpoints.value) if endpoints and isinstance(endpoints.value, dict) else []


def _schedules(root: Node, typed: Any) -> Iterator[tuple[Node, dict[str, Any]]]:
    schedules = root.child("schedules")
    if schedules and isinstance(schedules.value, list):
        for node, fields in zip(schedules.value, typed["schedules"], strict=True):
            if isinstance(fields, dict):
                yield node, fields
