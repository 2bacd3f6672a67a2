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
    schedule = answer["schedule"]
    return {
        "schedules": schedule["id"],
        "occurrences": answer["occurrence"]["id"],
        "endpoints": schedule["endpoint"],
    }


def everything(api) -> list:
    paths = ("/v1/schedules", "/v1/occurrences", "/v1/events", "/v1/endpoints", "/v1/alerts")
    return [api.get(path) for path in paths]


def path_of(operation: Operation, ids: dict[str, str]) -> str:
    id = ids.get(operation.path.split("/")[2], "missing")
    return operation.path.format(id=id, ref=id)


def examples_of(operation: Operation) -> list:
    if operation.input is None or operation.method == "GET":
        return [None]
    return copy.deepcopy(operation.input.model_config["json_schema_extra"]["examples"])
