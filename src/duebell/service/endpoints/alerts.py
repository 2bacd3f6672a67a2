"""Where a project's alerts go."""

from msgspec.structs import astuple
from pydantic import ConfigDict, Field
from typing_extensions import TypedDict

from duebell.service.endpoints.endpoints import find_for_change
from duebell.service.requests.caller import Caller
from duebell.service.requests.validation import Input
from duebell.store.rows.records import ALERT_GROUPS, PROJECTS
from duebell.store.transaction import Transaction


class AlertsInput(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"endpoint": None}]})

    endpoint: str | None = Field(description="An endpoint's id, or null to turn alerts off.")


class AlertsAnswer(TypedDict):
    endpoint: str | None


async def read(caller: Caller) -> AlertsAnswer:
    caller.require("endpoints:read")
    project = await caller.read(lambda connection: PROJECTS.by_id(connection, caller.project_id))
    return {"endpoint": project.alert_endpoint_id if project else None}


async def configure(caller: Caller, request: AlertsInput) -> AlertsAnswer:
    caller.require("endpoints:write")

    def change(transaction: Transaction) -> AlertsAnswer:
        connection = transaction.connection
        if request.endpoint is None:
            ALERT_GROUPS.delete(connection, ALERT_GROUPS.by_ids(connection, [caller.project_id]))
        else:
            find_for_change(transaction, caller, request.endpoint)
        for project in PROJECTS.by_ids(connection, [caller.project_id]):
            before = astuple(project)
            project.alert_endpoint_id = request.endpoint
            PROJECTS.save(connection, before, project)
        return {"endpoint": request.endpoint}

    return await caller.write(change)
