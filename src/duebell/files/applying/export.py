"""A server's schedules as a file that applies back unchanged."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from pydantic import ValidationError

from duebell.client import DuebellError, Endpoint, Schedule
from duebell.client.calendars import Calendar
from duebell.client.destinations import Destination
from duebell.files.applying.alert_plan import stored_alert_fields
from duebell.files.applying.calendar_plan import DEFAULT_WEEKEND
from duebell.files.applying.clear_secrets import replace_secrets
from duebell.files.applying.definitions import Fields, stored_fields, without_defaults
from duebell.files.applying.endpoint_steps import ENDPOINT_DEFAULTS, has_secrets, stored_endpoint_fields
from duebell.files.format import models
from duebell.files.format.field_errors import explain
from duebell.files.format.likely_secrets import is_secret_name
from duebell.files.format.secret_templates import SECRET_FIELDS
from duebell.files.importers.credentials import variable_name
from duebell.files.importers.naming import numbered, url_slug
from duebell.rules.endpoints.urls import value_names

DEFAULT_NAME = "schedules"


@dataclass(frozen=True)
class Export:
    manifest: models.Manifest
    left_out: list[str]  # each with its reason
    variables: list[str]  # that stand in for secrets
    unowned: int  # schedules that applying the file would adopt


def export(
    schedules: Iterable[Schedule],
    endpoints: Iterable[Endpoint],
    read_calendar: Callable[[str], Calendar],
    alerts: Iterable[Destination],
    name: str | None,
) -> Export:
    """Without a name, the file takes that of the one file that owns any of the schedules."""
    found = list(schedules)
    keyed = sorted((each for each in found if each.key), key=lambda each: str(each.key))
    left_out = [f"{len(found) - len(keyed):,} without a key."] if len(found) > len(keyed) else []
    owners = {each.labels[models.OWNER_LABEL] for each in keyed if models.OWNER_LABEL in each.labels}
    targets, written = _Targets(endpoints, owners), []
    for schedule in keyed:
        try:
            written.append(_schedule(schedule, targets))
        except ValidationError as error:
            left_out.append(f"{schedule.key}: {next(explain(error))[1]}")
        except LookupError:
            left_out.append(f"{schedule.key}: its endpoint has been deleted.")
    name = name or (owners.pop() if len(owners) == 1 else DEFAULT_NAME)
    followed = sorted({each.calendar.name for each in keyed if each.calendar.name})
    written_alerts = {each.name: _alert(each, targets) for each in alerts}
    manifest = models.Manifest(
        name=name,
        endpoints=dict(sorted(targets.declared.items())),
        calendars={each: _calendar(read_calendar(each)) for each in followed},
        alerts=written_alerts,
        schedules=written,
    )
    unowned = sum(models.OWNER_LABEL not in each.labels for each in keyed)
    return Export(manifest, left_out, sorted(targets.variables), unowned)


def _schedule(schedule: Schedule, targets: "_Targets") -> models.Schedule:
    labels = {name: value for name, value in schedule.labels.items() if name != models.OWNER_LABEL}
    fields = without_defaults(stored_fields(schedule) | {"labels": labels})
    fields |= {"key": schedule.key, "paused": schedule.status == "paused" or None}
    return models.Schedule.exported(fields, schedule.definition or {}).model_copy(
        update=targets.of(schedule.endpoint)
    )


def _calendar(calendar: Calendar) -> models.Calendar:
    weekend = None if calendar.weekend == DEFAULT_WEEKEND else calendar.weekend
    return models.Calendar.model_validate(calendar.fields() | {"weekend": weekend})


def _alert(destination: Destination, targets: "_Targets") -> models.Alert:
    fields = stored_alert_fields(destination)
    if destination.endpoint:
        fields["endpoint"] = targets.name_or_id(destination.endpoint)
    if destination.url:
        fields["url"] = targets.variable(destination.name, "webhook")
    return models.Alert.model_validate(fields)


class _Targets:
    """How schedules name their endpoints: by URL where that says everything, and otherwise by a name."""

    def __init__(self, endpoints: Iterable[Endpoint], owners: set[str]) -> None:
        self._owners = owners  # of the schedules
        self.declared: dict[str, models.Endpoint] = {}
        self.variables: set[str] = set()
        self._by_id = {endpoint.id: endpoint for endpoint in endpoints}
        self._url_counts = Counter(endpoint.url for endpoint in self._by_id.values())
        self._names = {endpoint.name for endpoint in self._by_id.values() if endpoint.name}
        self._known: dict[str, Fields] = {}

    def of(self, id: str) -> Fields:
        if id not in self._known:
            self._known[id] = self._describe(self._by_id[id])
        return self._known[id]

    def name_or_id(self, id: str) -> str:
        """Applying a name that the server does not know would make a second endpoint."""
        return str(self.of(id)["endpoint"]) if id in self._by_id and self._by_id[id].name else id

    def _describe(self, endpoint: Endpoint) -> Fields:
        if endpoint.url_hidden:
            raise DuebellError(
                "forbidden", "A URL may hold a secret, so this needs the scope endpoints:write."
            )
        stored = stored_endpoint_fields(endpoint) | (
            {} if endpoint.mode == "pull" else _with_secrets_named(endpoint)
        )
        if endpoint.owner not in (None, *self._owners) and has_secrets(stored):
            return {"endpoint": endpoint.id}  # since only its own file may set its secrets
        fields = {name: value for name, value in stored.items() if value != ENDPOINT_DEFAULTS.get(name)}
        if fields.keys() == {"url"} and self._url_counts[endpoint.url] == 1:
            return {"url": models.Endpoint(url=endpoint.url).url}
        slug = url_slug(replace_secrets(endpoint.url, lambda: ""))
        name = fields.pop("name", None) or numbered(slug, self._names, "-")
        for field in SECRET_FIELDS:
            fields[field] = {each: self.variable(name, each) for each in stored[field]}
        if endpoint.auth:
            fields["auth"] |= {"clientSecret": self.variable(name, "client_secret")}
        if endpoint.client_certificate:
            fields["clientCertificate"] = {
                each: self.variable(name, each) for each in ("certificate", "private_key")
            }
        self.declared[name] = models.Endpoint.model_validate(fields)
        return {"endpoint": name}

    def variable(self, holder: str, secret: str) -> str:
        return f"${{{numbered(variable_name(f'{holder}_{secret}'), self.variables, '_')}}}"


def _with_secrets_named(endpoint: Endpoint) -> Fields:
    """What looks like a secret in its URL or headers becomes one, and so stays out of the file."""
    names = set(endpoint.secret_values).intersection(value_names(endpoint.url))
    url = replace_secrets(endpoint.url, lambda: f"${{{numbered('SECRET', names, '_')}}}")
    headers = {name: value for name, value in endpoint.headers.items() if not is_secret_name(name)}
    return {
        "url": url,
        "headers": headers,
        "secretHeaders": sorted([*endpoint.secret_headers, *endpoint.headers.keys() - headers.keys()]),
        "secretValues": sorted(names),
    }
