"""Reads CronJobs from Kubernetes YAML or JSON, object by object."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from duebell.files.format.problems import FileError
from duebell.files.format.source import Source
from duebell.files.format.yaml_tree import Node, parse_documents
from duebell.files.importers.containers import pod_call, pod_runner_call
from duebell.files.importers.cronjobs import CronJob, CronJobSpec
from duebell.files.importers.jobs import Call, Entry, Job, NotConverted
from duebell.files.importers.limits import DEFAULT_TIME_LIMIT, delivery_settings
from duebell.files.importers.timing import Timing, read_timing
from duebell.timing.instants import Instant
from duebell.timing.zones import Tzdata

_OVERLAP = {"allow": "allow", "forbid": "skip", "replace": "queue"}
_LIMIT_WHEN_EXCLUSIVE = 3_600
_LONGEST_STALENESS = 31_536_000


@dataclass
class KubernetesReader:
    time_zone: str | None
    runner: str | None
    now: Instant
    tzdata: Tzdata
    _lines: dict[str, int] = field(default_factory=dict)

    def read(self, source: Source) -> list[Entry]:
        """One entry for every object. Raises FileError if the file is not YAML."""
        documents, problems = parse_documents(source)
        if problems:
            raise FileError(problems)
        return [self._entry(node, kind) for document in documents for node, kind in _objects(document, "")]

    def _entry(self, node: Node, kind: str) -> Entry:
        if not kind:
            return Entry(node.line, outcome="not converted: it has no kind, so it is no Kubernetes object")
        name = _text(node, "metadata", "name")
        entry = Entry(node.line, f"{kind} {name}".strip())
        if kind.lower() != "cronjob":
            entry.refuse("it is not a CronJob")
            return entry
        try:
            entry.job, entry.outcome = self._job(CronJob.model_validate(node.as_text()), node.line)
        except NotConverted as reason:
            entry.refuse(reason)
        except ValidationError as error:
            fault = error.errors()[0]
            path = ".".join(map(str, fault["loc"]))
            cause = (
                "Unknown field. Check its spelling" if fault["type"] == "extra_forbidden" else fault["msg"]
            )
            entry.refuse(f"line {node.line_of(fault['loc'])}: {path}: {cause}")
        return entry

    def _job(self, cron_job: CronJob, line: int) -> tuple[Job, str]:
        stem = f"{cron_job.metadata.namespace}:{cron_job.metadata.name}"
        if stem in self._lines:
            raise NotConverted(f"line {self._lines[stem]} has a CronJob of the same name and namespace")
        self._lines[stem] = line
        warnings: list[str] = []
        timing = self._timing(cron_job.spec, warnings)
        try:
            call, outcome = pod_call(cron_job), "converted"
        except NotConverted as reason:
            if self.runner is None:
                raise
            call, outcome = pod_runner_call(cron_job, self.runner), f"converted for the runner ({reason})"
        settings = {
            "cron": timing.cron,
            "timeZone": timing.time_zone,
            "paused": cron_job.spec.suspend or None,
            "lateness": _lateness(cron_job.spec, warnings),
            **_delivery(cron_job.spec, call, warnings),
        }
        return Job(stem, None, call, settings, [*call.warnings, *warnings]), outcome

    def _timing(self, spec: CronJobSpec, warnings: list[str]) -> Timing:
        cron, zone = spec.schedule.strip(), spec.time_zone
        if prefix := re.match(r"(?:CRON_)?TZ=(\S+)\s+", cron):
            if zone:
                raise NotConverted("it has a zone both in schedule and in timeZone. Remove one")
            cron, zone = cron[prefix.end() :], prefix[1]
        if not zone and not self.time_zone:
            warnings.append(
                "With no timeZone, Kubernetes uses its controller's zone. UTC is assumed: "
                "give --time-zone if the cluster's is another."
            )
        timing = read_timing(
            _as_vixie(cron, warnings), zone or self.time_zone or "UTC", self.now, self.tzdata
        )
        if timing.meets_repeated_time:
            warnings.append(
                f"In the repeated hour when clocks in {timing.time_zone} go back, Duebell runs each time "
                "once. Kubernetes runs it twice."
            )
        if timing.meets_skipped_time:
            warnings.append(
                f"Times that are skipped when clocks in {timing.time_zone} go forward run once, at the jump. "
                "Kubernetes leaves them out."
            )
        return timing


def _text(node: Node, *path: str) -> str:
    for step in path:
        if (child := node.child(step)) is None:
            return ""
        node = child
    return node.value if isinstance(node.value, str) else ""


def _objects(node: Node, implied_kind: str) -> Iterator[tuple[Node, str]]:
    """Objects with their kinds. The items of a CronJobList do not repeat theirs."""
    kind = _text(node, "kind") or implied_kind
    items = node.child("items") if kind.endswith("List") else node
    if items and isinstance(items.value, list):
        for item in items.value:
            yield from _objects(item, kind.removesuffix("List"))
    else:
        yield node, kind


def _as_vixie(cron: str, warnings: list[str]) -> str:
    """Kubernetes reads ? as *, and counts a day field as restricted unless it has a * with no step."""
    fields = cron.replace("?", "*").split()
    if len(fields) != 5:
        if len(fields) == 6:
            raise NotConverted("its schedule has six fields, which Kubernetes refuses")
        return cron
    for position in (2, 4):
        if {"*", "*/1"} & set(fields[position].split(",")):
            fields[position] = "*"
    # Its weekdays end at 6, so an open-ended step does not reach a second Sunday at 7.
    fields[4] = re.sub(r"(^|,)(\w+)/", r"\1\2-6/", fields[4])
    if "*" not in (fields[2], fields[4]):
        starred = fields[2].startswith("*") or fields[4].startswith("*")
        fields[2], fields[4] = fields[2].replace("*", "1-31"), fields[4].replace("*", "0-6")
        warnings.append(
            "Both day fields are restricted: a day that matches either one runs, as in Kubernetes."
            + (" The * is written as a range, since Duebell would otherwise need both." if starred else "")
        )
    return " ".join(fields)


def _lateness(spec: CronJobSpec, warnings: list[str]) -> dict[str, Any]:
    """After an outage Kubernetes makes one late run, as catchUp does."""
    deadline = spec.starting_deadline_seconds
    if deadline is None:
        warnings.append("With no startingDeadlineSeconds, Duebell starts a missed run up to 24 hours late.")
        return {"policy": "catchUp"}
    staleness = min(max(deadline, 1), _LONGEST_STALENESS)
    if staleness != deadline:
        warnings.append("startingDeadlineSeconds is brought within Duebell's range, 1 second to 365 days.")
    return {"policy": "catchUp", "maxStalenessSeconds": staleness}


def _delivery(spec: CronJobSpec, call: Call, warnings: list[str]) -> dict[str, Any]:
    job, policy = spec.job_template.spec, spec.concurrency_policy.lower()
    if policy not in _OVERLAP:
        raise NotConverted("its concurrencyPolicy is not Allow, Forbid or Replace")
    limits = (call.time_limit, job.active_deadline_seconds, job.template.spec.active_deadline_seconds)
    call.time_limit = min(filter(None, limits), default=None)
    if job.backoff_limit is not None:
        call.attempts = (call.attempts or 1) * (job.backoff_limit + 1)
    if policy != "allow" and call.time_limit is None:
        call.time_limit = _LIMIT_WHEN_EXCLUSIVE
        warnings.append(
            "The job had no time limit. It is given an hour (delivery.maxDurationSeconds), because Duebell "
            f"prevents overlap only where the limit is above {DEFAULT_TIME_LIMIT} seconds."
        )
    if policy != "allow" and (call.time_limit or 0) <= DEFAULT_TIME_LIMIT:
        warnings.append(
            f"concurrencyPolicy has no effect with a time limit of {DEFAULT_TIME_LIMIT} seconds or less: "
            "a retry may overlap the next run."
        )
    elif policy == "forbid":
        warnings.append(
            "Forbid became onOverlap: skip. Kubernetes may start a skipped run late; Duebell won't."
        )
    elif policy == "replace":
        warnings.append(
            "Replace became onOverlap: queue. Duebell lets the old run finish before the new one."
        )
    return delivery_settings(call, _OVERLAP[policy], warnings)
