"""Match a file's endpoints, and its schedules' URLs, with the server's endpoints."""

from collections import defaultdict
from dataclasses import dataclass, field

from duebell.client import Endpoint
from duebell.client.models import Auth
from duebell.client.wire import present
from duebell.files.applying.clear_secrets import MASK, fits, masked_url
from duebell.files.applying.definitions import Difference, Fields, differences
from duebell.files.applying.server_state import ServerState
from duebell.files.format import models
from duebell.files.format.secret_templates import SECRET_FIELDS
from duebell.rules.endpoints.endpoint import DEFAULT_MAX_CONCURRENCY
from duebell.rules.endpoints.url_secrets import possible_secrets
from duebell.rules.endpoints.urls import normal_url, origin

ENDPOINT_DEFAULTS: Fields = {
    "mode": "push",
    "url": "",
    "name": None,
    "description": None,
    "headers": {},
    "secretHeaders": [],
    "secretValues": [],
    "maxConcurrency": DEFAULT_MAX_CONCURRENCY,
    "maxPerSecond": None,
    "circuitBreaker": True,
    "auth": None,
    "clientCertificate": False,  # only whether it has one
}


@dataclass(eq=False)
class EndpointStep:
    """An endpoint as it is to be. `fields` has only the names of its secrets."""

    fields: Fields
    id: str | None = None  # None until it has been created
    owner: str | None = None  # as the server has it
    differences: list[Difference] = field(default_factory=list)
    declared: bool = False  # under `endpoints` in the file

    @property
    def has_secrets(self) -> bool:
        return has_secrets(self.fields)

    @property
    def title(self) -> str:
        return str(self.fields["name"] or masked_url(self.fields["url"]))


def has_secrets(fields: Fields) -> bool:
    return any(fields[name] for name in (*SECRET_FIELDS, "auth", "clientCertificate"))


def stored_endpoint_fields(endpoint: Endpoint) -> Fields:
    url = f"{endpoint.url}/{MASK}" if endpoint.url_hidden else endpoint.url
    return {
        "name": endpoint.name,
        "mode": endpoint.mode,
        "url": "" if endpoint.mode == "pull" else url,
        "description": endpoint.description,
        "headers": endpoint.headers,
        "secretHeaders": sorted(endpoint.secret_headers),
        "secretValues": sorted(endpoint.secret_values),
        "maxConcurrency": endpoint.max_concurrency,
        "maxPerSecond": endpoint.max_per_second,
        "circuitBreaker": endpoint.circuit_breaker,
        "auth": _auth_fields(endpoint.auth),
        "clientCertificate": endpoint.client_certificate is not None,
    }


def _auth_fields(auth: Auth | models.Auth | None) -> Fields | None:
    if auth is None:
        return None
    return present(
        token_url=auth.token_url, client_id=auth.client_id, scope=auth.scope, audience=auth.audience
    )


class Destinations:
    """The project's endpoints as they will be once the file has been applied."""

    def __init__(self, manifest: models.Manifest, state: ServerState) -> None:
        self.by_id = {
            id: EndpointStep(stored_endpoint_fields(each), id, each.owner)
            for id, each in sorted(state.endpoints.items())  # oldest first
        }
        self.steps = list(self.by_id.values())
        self.uncompared: list[EndpointStep] = []  # whose hidden URL is taken to be the file's
        self._hidden = {self.by_id[id] for id, each in state.endpoints.items() if each.url_hidden}
        self._by_name = {step.fields["name"]: step for step in self.steps}
        in_use: defaultdict[str | None, list[EndpointStep]] = defaultdict(list)
        for schedule in manifest.schedules:
            if (stored := state.schedules.get(schedule.key)) and stored.endpoint in self.by_id:
                in_use[schedule.endpoint].append(self.by_id[stored.endpoint])
                if schedule.url:
                    self._assume_url(self.by_id[stored.endpoint], schedule.url)
        for name, endpoint in manifest.endpoints.items():
            if name in self._by_name:
                self._assume_url(self._by_name[name], endpoint.url)
            self._declare(name, endpoint, in_use[name])
        self._by_url: defaultdict[str, list[EndpointStep]] = defaultdict(list)
        for step in self.steps:
            self._by_url[normal_url(step.fields["url"])].append(step)

    def of(self, schedule: models.Schedule, current_id: str | None) -> EndpointStep:
        """A URL keeps the current endpoint, or else takes the oldest. Raises LookupError, with the fix."""
        if schedule.url is None:
            return self.named(str(schedule.endpoint))
        found = self._by_url[normal_url(schedule.url)]
        if current_id in self.by_id and self.by_id[current_id] in found:
            return self.by_id[current_id]
        if not found:
            found.append(self._add(ENDPOINT_DEFAULTS | {"url": schedule.url}))
        return found[0]

    def named(self, ref: str) -> EndpointStep:
        """Raises LookupError, with the fix."""
        if step := self._by_name.get(ref) or self.by_id.get(ref):
            return step
        raise LookupError("the project has no endpoint with this id. Check it, and which key you use.")

    def _assume_url(self, step: EndpointStep, url: str) -> None:
        """A key that cannot write endpoints is shown only the origin of a URL that may hold a secret."""
        if step in self._hidden and origin(step.fields["url"]) == origin(url) and possible_secrets(url):
            self._hidden.remove(step)
            step.fields["url"] = url
            self.uncompared.append(step)

    def _declare(self, name: str, endpoint: models.Endpoint, in_use: list[EndpointStep]) -> None:
        fields = (
            ENDPOINT_DEFAULTS
            | endpoint.fields()
            | {"name": name}
            | {
                "secretHeaders": sorted(endpoint.secret_headers),
                "secretValues": sorted(endpoint.secret_values),
            }
            | {
                "auth": _auth_fields(endpoint.auth),
                "clientCertificate": endpoint.client_certificate is not None,
            }
        )
        # Naming the endpoint that these schedules already call keeps the secret that its receiver knows.
        unnamed = (
            step for step in in_use if step.fields["name"] is None and fits(step.fields["url"], endpoint.url)
        )
        step = self._by_name.get(name) or next(unnamed, None) or self._add(fields)
        step.differences = list(differences(step.fields, fields))
        step.fields, step.declared = fields, True
        self._by_name[name] = step

    def _add(self, fields: Fields) -> EndpointStep:
        self.steps.append(EndpointStep(fields))
        return self.steps[-1]
