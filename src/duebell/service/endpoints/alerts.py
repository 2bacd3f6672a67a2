"""Where a project's alerts go."""

from msgspec.structs import astuple
from pydantic import ConfigDict, Field
from typing_extensions import TypedDict

from duebell.rules.refusals import invalid
from duebell.service.endpoints.lookup import find_for_change
from duebell.service.requests.caller import Caller
from duebell.service.requests.validation import Input
from duebell.store.rows.records import ALERT_GROUPS, PROJECTS
from duebell.store.transaction import Transaction


class AlertsInput(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"endpoint": None}]})

    endpoint: str | None = Field(description="An endpoint's name or id, or null to turn alerts off.")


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
        id = None if request.endpoint is None else find_for_change(transaction, caller, request.endpoint).id
        if id and transaction.endpoints[id].is_pull:
            raise invalid(
                "/endpoint", "Alerts must not wait for a worker. Choose an endpoint that has a URL."
            )
        if id is None:
            ALERT_GROUPS.delete(connection, ALERT_GROUPS.by_ids(connection, [caller.project_id]))
        for project in PROJECTS.by_ids(connection, [caller.project_id]):
            before = astuple(project)
            project.alert_endpoint_id = id
            PROJECTS.save(connection, before, project)
        return {"endpoint": id}

    return await caller.write(change)
