"""A worker asks a pull endpoint for calls."""

from typing import Annotated

from pydantic import ConfigDict, Field
from sqlalchemy import Connection
from typing_extensions import TypedDict

from duebell.definition.models import WHOLE
from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.refusals import Refusal
from duebell.service.endpoints.lookup import find_endpoint
from duebell.service.long_jobs.handing_out import PulledCall
from duebell.service.requests.caller import (
    TIMEOUT_SECONDS,
    Caller,
    refuse_if_unavailable,
    refuse_other_tzdata,
)
from duebell.service.requests.validation import Input
from duebell.store.queries.installation import read_moment


class ClaimInput(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"max": 10, "waitSeconds": 0}]})

    max: Annotated[int, Field(ge=1, le=100), WHOLE] = Field(1, description="The most calls to take.")
    wait_seconds: Annotated[int, Field(ge=0, le=30), WHOLE] = Field(
        0, description="How long to wait for one."
    )


class ClaimAnswer(TypedDict):
    calls: list[PulledCall]


_ONE_AT_ONCE = ClaimInput.model_validate({})


async def claim(caller: Caller, id: str, request: ClaimInput = _ONE_AT_ONCE) -> ClaimAnswer:
    """It keeps no receipt, which would store the report URLs."""
    caller.require("endpoints:claim")

    def query(connection: Connection) -> Endpoint:
        refuse_other_tzdata(caller.database.tzdata, read_moment(connection))
        return find_endpoint(connection, caller, id)

    endpoint = await caller.read(query)
    if not endpoint.is_pull:
        raise Refusal("state_conflict", "Duebell calls this endpoint itself. Make one with the mode pull.")
    waiting = caller.waiting_workers.wait(caller.project_id, endpoint.id, request.max, request.wait_seconds)
    return {"calls": await refuse_if_unavailable(waiting, request.wait_seconds + TIMEOUT_SECONDS)}
