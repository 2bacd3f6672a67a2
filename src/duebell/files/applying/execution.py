"""Carry a plan out. Nothing is remembered between runs: a new plan picks up wherever this one stopped."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from duebell.client import Change, Client, DuebellError, EndpointChange
from duebell.client.answers import BatchResult, EndpointResult
from duebell.definition.unknown_fields import with_unknown_fields
from duebell.files.applying.definitions import Fields, without_defaults
from duebell.files.applying.endpoint_steps import EndpointStep
from duebell.files.applying.plan import Plan, ScheduleStep
from duebell.files.format.models import OWNER_LABEL
from duebell.files.format.secrets import FileSecrets

_RACED = "It changed on the server after the comparison, and was left alone. Apply again."


class Stopped(Exception):
    """The rest of the plan counts on something that failed, which `Execution.failures` names."""


class Execution:
    def __init__(self, client: Client, plan: Plan, secrets: FileSecrets) -> None:
        self._client = client
        self._plan = plan
        self._secrets = secrets
        self._name = plan.file.manifest.name
        self._endpoints = [*plan.endpoints.changed, *plan.endpoints.rewritten]
        self._alerts = [*plan.alerts.changed, *plan.alerts.rewritten]
        self._new_keys = {step.key for step in plan.schedules if step.stored is None}
        self.signing_secrets: dict[str, str] = {}  # of the endpoints created so far, by name or URL
        self.failures: dict[str, str] = {}  # why something was not changed, by its key or name

    @property
    def size(self) -> int:
        plan = self._plan
        return sum(map(len, (self._endpoints, plan.calendars, self._alerts, plan.schedules, plan.deletions)))

    def run(self, advance: Callable[[int], None]) -> None:
        """Raises Stopped if an endpoint or calendar cannot be written, or a schedule cannot be created."""
        plan = self._plan
        if (plan.endpoints.changed or plan.alerts.changed) and (
            plan.calendars or plan.schedules or plan.deletions
        ):
            # A key that may not write schedules is refused here, before any endpoint has changed.
            self._client.schedules.bulk("pause", labels={OWNER_LABEL: self._name}, dry_run=True)
        self._write_endpoints(advance)
        self._put_alerts(advance)
        self._put_calendars(advance)
        # In order of key, so that of two applies that want the same new keys the later stops at the first.
        steps = sorted(plan.schedules, key=lambda step: step.key)
        self._send([change for step in steps for change in self._changes(step)], advance)
        # Only now, so that no job is deleted without its successor, or resumes under its old definition.
        deletions = [Change.delete(str(each.key), if_match=each.etag) for each in plan.deletions]
        resumed = (step for step in steps if step.is_redefined and step.resumes)
        self._send(
            deletions + [self._resume(step) for step in resumed if step.key not in self.failures], advance
        )

    def _write_endpoints(self, advance: Callable[[int], None]) -> None:
        unanswered = iter(self._endpoints)

        def record(results: list[EndpointResult]) -> None:
            for result, step in zip(results, unanswered, strict=False):
                if result.problem:
                    self.failures[step.title] = result.problem.detail
                elif result.endpoint and result.secret:
                    step.id = result.endpoint.id
                    self.signing_secrets[step.fields["name"] or step.fields["url"]] = result.secret
            advance(len(results))
            if self.failures:
                raise Stopped

        self._client.endpoints.batch(map(self._endpoint_change, self._endpoints), on_results=record)

    def _put_alerts(self, advance: Callable[[int], None]) -> None:
        for step in self._alerts:
            with self._noting_refusal(f"alert {step.name}"):
                self._client.destinations.put(
                    step.name,
                    format=step.alert.format,
                    endpoint=step.endpoint.id if step.endpoint else None,
                    url=self._secrets.webhooks.get(step.name),
                    to=step.alert.to,
                    labels=step.alert.labels,
                )
            advance(1)

    def _put_calendars(self, advance: Callable[[int], None]) -> None:
        for name, step in self._plan.calendars.items():
            with self._noting_refusal(f"calendar {name}"):
                self._client.calendars.put(name, **step.wanted.fields())
            if f"calendar {name}" in self.failures:
                raise Stopped
            advance(1)

    @contextmanager
    def _noting_refusal(self, title: str) -> Iterator[None]:
        try:
            yield
        except DuebellError as error:
            if error.code not in ("invalid_request", "not_found", "state_conflict", "quota_exceeded"):
                raise
            self.failures[title] = error.detail

    def _endpoint_change(self, step: EndpointStep) -> EndpointChange:
        if not step.declared:
            return EndpointChange.create(step.fields["url"])
        secrets = self._secrets.endpoints[step.title]
        fields: Fields = (
            step.fields
            | secrets
            | {
                "url": step.fields["url"] or None,
                "auth": step.fields["auth"] and step.fields["auth"] | secrets["auth"],
                "clientCertificate": secrets.get("clientCertificate"),
            }
        )
        if step.id is None:
            return EndpointChange.create(file=self._name, **fields)
        take_over = step.owner not in (None, self._name)
        return EndpointChange.update(step.id, file=self._name, take_over=take_over, **fields)

    def _send(self, changes: list[Change], advance: Callable[[int], None]) -> None:
        unanswered = iter(changes)

        def record(results: list[BatchResult]) -> None:
            for result, change in zip(results, unanswered, strict=False):
                if problem := result.problem:
                    is_taken = problem.code == "state_conflict" and change.ref in self._new_keys
                    has_raced = is_taken or problem.code == "revision_mismatch"
                    self.failures.setdefault(change.ref, _RACED if has_raced else problem.detail)
            advance(len(results))
            if not self._new_keys.isdisjoint(self.failures):
                raise Stopped

        self._client.schedules.batch(changes, on_results=record)

    def _changes(self, step: ScheduleStep) -> Iterator[Change]:
        fields: Fields = without_defaults(step.fields) | {"endpoint": step.endpoint.id}
        if step.stored and step.stored.definition:
            fields = with_unknown_fields(fields, step.stored.definition)
        if step.stored is None:
            yield Change.create(step.key, file=self._name, paused=step.pauses, **fields)
        elif step.is_redefined:
            yield Change.put(step.key, if_match=step.stored.etag, **fields)
            if step.pauses:
                yield Change.pause(step.key, file=self._name)
        elif step.pauses:
            yield Change.pause(step.key, if_match=step.stored.etag, file=self._name)
        else:
            yield self._resume(step, step.stored.etag)

    def _resume(self, step: ScheduleStep, if_match: str | None = None) -> Change:
        """Only `paused: false` undoes a pause that is not the file's."""
        return Change.resume(step.key, if_match=if_match, file=None if step.paused is False else self._name)
