"""Requests for any operation in the table, so that a new operation is tested without being listed."""

import copy

from duebell.api.operation import Operation

URL = "https://example.com/hook"
DAILY = {"cron": "@daily", "url": URL}


def populate(api) -> dict[str, str]:
    """One of everything, by the path segment that addresses it."""
    answer = api.put("sample", **DAILY, labels={"team": "mail"})
    api.control("sample", "pause")
    api.control("sample", "resume")
    api.call("PUT", "/v1/calendars/sample-calendar", {"closed": []})
    api.call("PUT", "/v1/alerts/sample-alert", {"format": "email", "to": "oncall@example.com"})
    schedule = answer["schedule"]
    return {
        "schedules": schedule["id"],
        "occurrences": answer["occurrence"]["id"],
        "endpoints": schedule["endpoint"],
        "calendars": "sample-calendar",
        "alerts": "sample-alert",
    }


def everything(api) -> list:
    paths = ("schedules", "occurrences", "events", "endpoints", "alerts", "alert-destinations", "calendars")
    return [api.get(f"/v1/{path}") for path in paths]


def path_of(operation: Operation, ids: dict[str, str]) -> str:
    id = ids.get(operation.path.split("/")[2], "missing")
    return operation.path.format(id=id, ref=id, name=id)


def query_of(operation: Operation) -> dict[str, str]:
    """The parameters that it cannot do without."""
    return {"at": "2027-01-01T00:00:00Z"} if operation.id == "schedules.explain" else {}


def send(api, operation: Operation, ids: dict[str, str], **options):
    path, body = path_of(operation, ids), examples_of(operation)[0]
    return api.http.request(operation.method, path, json=body, params=query_of(operation), **options)


def examples_of(operation: Operation) -> list:
    if operation.input is None or operation.method == "GET":
        return [None]
    return copy.deepcopy(operation.input.model_config["json_schema_extra"]["examples"])
