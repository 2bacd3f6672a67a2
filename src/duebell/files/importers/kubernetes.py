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
from duebell.files.importers.cronjobs import CronJob, CronJobSpec, JobSpec
from duebell.files.importers.dialects import from_kubernetes
from duebell.files.importers.jobs import Call, Entry, Job, NotConverted
from duebell.files.importers.limits import SHORT_TIME_LIMIT, limit_settings
from duebell.files.importers.nodes import text_at
from duebell.files.importers.timing import Timing, read_timing
from duebell.timing.instants import Instant
from duebell.timing.zones import Tzdata

# Under Forbid, Kubernetes starts a held run once the one before has ended, unless it is then too late.
_OVERLAP = {"allow": "allow", "forbid": "queue", "replace": "queue"}
_DEFAULT_BACKOFF_LIMIT = 6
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
        name = text_at(node, "metadata", "name")
        entry = Entry(node.line, f"{kind} {name}".strip())
        if kind.lower() != "cronjob":
            is_scheduled = re.search(r"cron|schedule", kind, re.I) or text_at(node, "spec", "schedule")
            entry.outcome = f"{'not converted' if is_scheduled else 'ignored'}: it is not a CronJob"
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
            **_delivery(cron_job.spec, timing, call, warnings),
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
            from_kubernetes(cron, warnings), zone or self.time_zone or "UTC", self.now, self.tzdata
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


def _objects(node: Node, implied_kind: str) -> Iterator[tuple[Node, str]]:
    """Objects with their kinds. The items of a CronJobList do not repeat theirs."""
    kind = text_at(node, "kind") or implied_kind
    items = node.child("items") if kind.endswith("List") else node
    if items and isinstance(items.value, list):
        for item in items.value:
            yield from _objects(item, kind.removesuffix("List"))
    else:
        yield node, kind


def _lateness(spec: CronJobSpec, warnings: list[str]) -> dict[str, Any]:
    """After an outage Kubernetes makes one late run, as catchUp does."""
    deadline = (
        _LONGEST_STALENESS if spec.starting_deadline_seconds is None else spec.starting_deadline_seconds
    )
    staleness = min(max(deadline, 1), _LONGEST_STALENESS)
    if staleness != deadline:
        warnings.append("startingDeadlineSeconds is brought within Duebell's range, 1 second to 365 days.")
    return {"policy": "catchUp", "maxStalenessSeconds": staleness}


def _delivery(spec: CronJobSpec, timing: Timing, call: Call, warnings: list[str]) -> dict[str, Any]:
    job, policy, limits = spec.job_template.spec, spec.concurrency_policy.lower(), call.limits
    if policy not in _OVERLAP:
        raise NotConverted("its concurrencyPolicy is not Allow, Forbid or Replace")
    limits.limit_job(job.template.spec.active_deadline_seconds)
    if restarts := _restarts(job, call):
        limits.attempts *= restarts + 1
        if call.fails_on == "any error":
            limits.retried_statuses = "errors"
        limits.double_waits(first=10, at_most=360, retries=restarts)
        limits.retry_window = None  # each new pod starts its own afresh
    limits.limit_job(job.active_deadline_seconds)
    if policy != "allow" and limits.time_limit and limits.time_limit <= SHORT_TIME_LIMIT:
        # onOverlap does not apply to so short a call, so its retries must end before the next time.
        limits.limit_retries(timing.shortest_gap - limits.time_limit)
    elif policy == "replace":
        warnings.append(
            "Replace became onOverlap: queue. Duebell lets the old run finish before the new one."
        )
    return limit_settings(limits, call.delivery, _OVERLAP[policy], warnings)


def _restarts(job: JobSpec, call: Call) -> int:
    """How often Kubernetes starts the pod again while the call fails."""
    if call.fails_on == "nothing":
        return 0
    if job.backoff_limit is None:
        # A job that asked for no retries, and got none after an error status, must not get them now.
        return _DEFAULT_BACKOFF_LIMIT if call.fails_on == "any error" else 0
    return job.backoff_limit
