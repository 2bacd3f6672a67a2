"""Carry a plan out. Nothing is remembered between runs: a new plan picks up wherever this one stopped."""

from collections.abc import Callable, Iterator, Mapping

from duebell.client import Change, Client
from duebell.files.applying.definitions import Fields, without_defaults
from duebell.files.applying.endpoint_steps import EndpointStep
from duebell.files.applying.plan import Plan, ScheduleStep
from duebell.files.format.models import OWNER_LABEL
from duebell.files.format.secrets import SECRET_FIELDS, Secrets

_RACED = "It changed on the server after the comparison, and was left alone. Apply again."


class Execution:
    def __init__(self, client: Client, plan: Plan, secrets: Mapping[str, Secrets]) -> None:
        self._client = client
        self._plan = plan
        self._secrets = secrets
        self.signing_secrets: dict[str, str] = {}  # of the endpoints created so far, by name or URL
        self.failures: dict[str, str] = {}  # why a schedule was not changed, by key

    @property
    def size(self) -> int:
        plan = self._plan
        return len(plan.endpoints) + len(plan.secrets_only) + len(plan.schedules) + len(plan.deletions)

    def run(self, advance: Callable[[int], None]) -> None:
        plan = self._plan
        if plan.endpoints and (plan.schedules or plan.deletions):
            # A key that may not write schedules is refused here, before any endpoint has changed.
            self._client.schedules.bulk("pause", labels={OWNER_LABEL: plan.file.manifest.name}, dry_run=True)
        for endpoint in (*plan.endpoints, *plan.secrets_only):
            self._write_endpoint(endpoint)
            advance(1)
        changes = [change for step in plan.schedules for change in _changes(step)]
        self._send(
            changes + [Change.delete(str(each.key), if_match=each.etag) for each in plan.deletions], advance
        )
        # Only now, so that a schedule whose new definition was refused does not resume under its old one.
        resumed = (step for step in plan.schedules if step.is_redefined and _resumes(step))
        self._send([Change.resume(step.key) for step in resumed if step.key not in self.failures], advance)

    def _write_endpoint(self, step: EndpointStep) -> None:
        fields: Fields = step.fields | (
            self._secrets[step.title] if step.declared else dict.fromkeys(SECRET_FIELDS)
        )
        if step.id is None:
            answer = self._client.endpoints.create(**fields)
            step.id = answer.endpoint.id
            self.signing_secrets[step.fields["name"] or step.fields["url"]] = answer.secret
        else:
            self._client.endpoints.update(step.id, **fields)

    def _send(self, changes: list[Change], advance: Callable[[int], None]) -> None:
        results = self._client.schedules.batch(changes, on_results=lambda part: advance(len(part)))
        for change, result in zip(changes, results, strict=True):
            if problem := result.problem:
                self.failures.setdefault(
                    change.ref, _RACED if problem.code == "revision_mismatch" else problem.detail
                )


def _changes(step: ScheduleStep) -> Iterator[Change]:
    stored, pauses = step.stored, step.status == "paused"
    etag = stored.etag if stored else None
    if not step.is_redefined:
        yield (Change.pause if pauses else Change.resume)(step.key, if_match=etag)
        return
    fields: Fields = without_defaults(step.fields) | {"endpoint": step.endpoint.id, "paused": pauses}
    yield Change.put(step.key, if_match=etag, **fields)
    if pauses and stored and stored.status != "paused":
        yield Change.pause(step.key)


def _resumes(step: ScheduleStep) -> bool:
    return step.stored is not None and step.stored.status == "paused" and step.status == "active"
