"""Which of a file's alert destinations an apply puts."""

from dataclasses import dataclass, field

from duebell.client import Client
from duebell.client.destinations import Destination
from duebell.files.applying.definitions import Difference, Fields, differences
from duebell.files.applying.endpoint_steps import Destinations, EndpointStep
from duebell.files.format import models
from duebell.files.format.problems import Problem
from duebell.files.format.reader import ManifestFile

_ABSENT: Fields = {"format": None, "endpoint": None, "to": None, "labels": None}


@dataclass
class AlertStep:
    name: str
    alert: models.Alert
    endpoint: EndpointStep | None
    is_new: bool
    differences: list[Difference]


@dataclass
class AlertPlan:
    changed: list[AlertStep] = field(default_factory=list)  # or created
    rewritten: list[AlertStep] = field(default_factory=list)  # for a webhook, which cannot be compared
    refusals: list[Problem] = field(default_factory=list)


def plan_alerts(client: Client, file: ManifestFile, endpoints: Destinations) -> AlertPlan:
    plan, declared = AlertPlan(), file.manifest.alerts
    stored = {each.name: each for each in client.destinations.list()} if declared else {}
    for name, alert in declared.items():
        try:
            endpoint = _endpoint_of(alert, endpoints)
        except LookupError as error:
            plan.refusals.append(file.problem_at(["alerts", name, "endpoint"], f"{name}: {error}"))
            continue
        before = stored.get(name)
        old = _ABSENT | (stored_alert_fields(before) if before else {})
        found = list(
            differences(old, {"format": alert.format, "to": alert.to, "labels": alert.labels or None})
        )
        called = endpoints.by_id.get(old["endpoint"])
        if called is not endpoint:
            found.append(Difference("endpoint", called and called.title, endpoint and endpoint.title))
        step = AlertStep(name, alert, endpoint, before is None, found)
        if found:
            plan.changed.append(step)
        elif alert.url:
            plan.rewritten.append(step)
    return plan


def stored_alert_fields(destination: Destination) -> Fields:
    """As a file has them, but for the webhook and with the endpoint's id."""
    labels = dict(each.partition("=")[::2] for each in destination.label)
    fields = {"format": destination.format, "endpoint": destination.endpoint, "to": destination.to}
    return {name: value for name, value in (fields | {"labels": labels}).items() if value}


def _endpoint_of(alert: models.Alert, endpoints: Destinations) -> EndpointStep | None:
    if alert.endpoint is None:
        return None
    endpoint = endpoints.named(alert.endpoint)
    if endpoint.fields["mode"] == "pull":
        raise LookupError("alerts must not wait for a worker. Choose an endpoint that has a URL.")
    return endpoint
