"""Many changes to schedules in one request. They are applied in order, a slice to a transaction."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Annotated, Literal, NotRequired, cast

from pydantic import ConfigDict, Field, SkipValidation
from typing_extensions import TypedDict

from duebell.definition.models import InstantText, any_case, name_rule
from duebell.definition.text import is_name
from duebell.rules.refusals import Refusal, invalid
from duebell.service.answers import views
from duebell.service.answers.documents import OccurrenceDocument, Problem, ScheduleDocument, WarningDocument
from duebell.service.requests.caller import Caller
from duebell.service.requests.json_text import MOST_OPERATIONS, UnreadOperation, read_batch
from duebell.service.requests.validation import Input, parse, read_instant
from duebell.service.schedules.changes import ScheduleChanges
from duebell.service.schedules.inputs import IncludeQuery, PutInput, Version
from duebell.service.schedules.versions import apply_cancel, apply_delete, apply_put
from duebell.store.transaction import Transaction, key_version_id

Op = Literal["create", "put", "pause", "resume", "cancel", "delete"]


class Operation(Input):
    op: Annotated[Op, any_case(Op)]
    ref: str = Field(description="A schedule's id or key.")
    schedule: SkipValidation[PutInput | None] = Field(
        None, description="The definition, for `create` and `put`."
    )
    if_match: str | None = None
    version: Version = None
    until: InstantText | None = Field(None, description="For `pause`: when it resumes by itself.")
    file: Annotated[str, name_rule("sch_")] | None = Field(
        None,
        description="The schedules file that asks. A pause is then its own, and a resume undoes no other.",
    )


class BatchInput(Input):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "operations": [
                        {
                            "op": "put",
                            "ref": "digest:42",
                            "schedule": {"cron": "@daily", "url": "https://example.com/"},
                        },
                        {"op": "cancel", "ref": "booking:7"},
                    ]
                }
            ]
        }
    )

    # Each is validated on its own, so that a bad one does not stop the others.
    operations: list[SkipValidation[Operation]] = Field(max_length=MOST_OPERATIONS)

    read_json = staticmethod(read_batch)


class BatchResult(TypedDict):
    """Either `problem`, or `result` with the fields that the single request would answer."""

    result: NotRequired[
        Literal["created", "replaced", "unchanged", "paused", "resumed", "cancelled", "deleted"]
    ]
    problem: NotRequired[Problem]
    schedule: NotRequired[ScheduleDocument | None]
    occurrence: NotRequired[OccurrenceDocument | None]
    warnings: NotRequired[list[WarningDocument]]
    inFlight: NotRequired[list[str]]
    secret: NotRequired[str]


class BatchAnswer(TypedDict):
    results: list[BatchResult]


async def apply_batch(caller: Caller, request: BatchInput, query: IncludeQuery) -> BatchAnswer:
    caller.require("schedules:write")
    return {"results": await caller.in_slices(request.operations, partial(_apply_slice, query))}


async def _apply_slice(query: IncludeQuery, caller: Caller, operations: list[Operation]) -> BatchAnswer:
    items = [_read_item(item) for item in operations]
    valid = [item for item in items if isinstance(item, Operation)]

    def change(transaction: Transaction) -> BatchAnswer:
        named = (item.schedule.endpoint for item in valid if item.schedule and item.schedule.endpoint)
        transaction.load_endpoints(filter(is_name, set(named)))
        versioned = (item.ref for item in valid if item.version is not None and is_name(item.ref))
        transaction.key_versions.load(key_version_id(caller.project_id, ref) for ref in versioned)
        changes = ScheduleChanges(transaction, caller, with_definition="definition" in query.include)
        return {"results": [_apply_item(changes, item) for item in items]}

    return await caller.write_schedules(change, [item.ref for item in valid if is_name(item.ref)])


def _read_item(item: object) -> Operation | Problem:
    try:
        operation = parse(Operation, item.read() if isinstance(item, UnreadOperation) else item)
        if (operation.op in ("create", "put")) != (operation.schedule is not None):
            raise invalid("/schedule", "Send this with create or put, and with no other op.")
        if operation.schedule is not None:
            operation.schedule = parse(PutInput, operation.schedule)
            if operation.version is None:
                operation.version = operation.schedule.version
            operation.schedule.encode_data()
        if operation.version is not None and operation.op not in ("put", "cancel", "delete"):
            raise invalid("/version", "Send this with put, cancel or delete, and with no other op.")
        if operation.until is not None and operation.op != "pause":
            raise invalid("/until", "Send this with pause, and with no other op.")
    except Refusal as refusal:
        return views.problem_view(refusal)  # the exception would keep the decoded operation in memory
    return operation


def _apply_item(changes: ScheduleChanges, item: Operation | Problem) -> BatchResult:
    if not isinstance(item, Operation):
        return {"problem": item}
    changes = replace(changes, file=item.file) if item.file else changes
    try:
        return cast(BatchResult, _apply(changes, item))
    except Refusal as refusal:
        return {"problem": views.problem_view(refusal)}


def _apply(changes: ScheduleChanges, item: Operation) -> Mapping[str, object]:
    ref, if_match = item.ref, item.if_match
    if item.schedule is not None:
        if item.op == "create":
            return changes.put_new(ref, item.schedule, if_match)
        return apply_put(changes, ref, item.schedule, if_match, item.version)
    if item.op == "pause":
        return {"result": "paused", **changes.pause(ref, if_match, read_instant(item.until, "until"))}
    if item.op == "resume":
        return {"result": "resumed", **changes.resume(ref, if_match)}
    return (apply_cancel if item.op == "cancel" else apply_delete)(changes, ref, if_match, item.version)
