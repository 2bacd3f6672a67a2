"""Many endpoints created or changed in one request."""

from typing import Annotated, Literal, NotRequired

from msgspec.structs import asdict, replace
from pydantic import ConfigDict, Field, SkipValidation
from typing_extensions import TypedDict

from duebell.definition.models import any_case, name_rule
from duebell.definition.text import is_name
from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.refusals import Refusal, invalid
from duebell.service.answers import views
from duebell.service.answers.documents import EndpointDocument, Problem
from duebell.service.endpoints.audit import record_endpoint
from duebell.service.endpoints.endpoints import apply_patch, configured_endpoint
from duebell.service.endpoints.inputs import EndpointInput, EndpointPatch
from duebell.service.endpoints.lookup import find_for_change, name_is_taken
from duebell.service.requests.caller import Caller
from duebell.service.requests.quotas import count_new_endpoint
from duebell.service.requests.validation import Input, parse
from duebell.store.listings.endpoints import endpoint_ids_by_name
from duebell.store.rows.records import ENDPOINTS
from duebell.store.transaction import Transaction

Op = Literal["create", "update"]


class EndpointOperation(Input):
    op: Annotated[Op, any_case(Op)]
    ref: str | None = Field(None, description="An endpoint's id or name, for `update`.")
    endpoint: SkipValidation[EndpointInput | EndpointPatch]
    file: Annotated[str, name_rule("sch_")] | None = Field(
        None, description="The name of the schedules file that asks. It becomes the endpoint's `owner`."
    )
    take_over: bool | None = Field(None, description="Lets `file` change an endpoint that another file owns.")


class EndpointBatchInput(Input):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"operations": [{"op": "create", "endpoint": {"url": "https://example.com/mail"}}]}]
        }
    )

    # Each is validated on its own, so that a bad one does not stop the others.
    operations: list[SkipValidation[EndpointOperation]] = Field(max_length=1000)


class EndpointResult(TypedDict):
    """Either `problem` or `endpoint`, and for a new endpoint its `secret`."""

    problem: NotRequired[Problem]
    endpoint: NotRequired[EndpointDocument]
    secret: NotRequired[str]


class EndpointBatchAnswer(TypedDict):
    results: list[EndpointResult]


async def apply_batch(caller: Caller, request: EndpointBatchInput) -> EndpointBatchAnswer:
    caller.require("endpoints:write")
    return {"results": await caller.in_slices(request.operations, _apply_slice)}


async def _apply_slice(caller: Caller, operations: list[EndpointOperation]) -> EndpointBatchAnswer:
    items = [_read_item(item) for item in operations]
    return await caller.write(lambda transaction: {"results": _Batch(transaction, caller, items).apply()})


def _read_item(item: object) -> EndpointOperation | Refusal:
    try:
        operation = parse(EndpointOperation, item)
        if (operation.op == "update") != (operation.ref is not None):
            raise invalid("/ref", "Send this with update, and with no other op.")
        if operation.op == "create":
            operation.endpoint = parse(EndpointInput, operation.endpoint)
        else:
            operation.endpoint = parse(EndpointPatch, operation.endpoint)
    except Refusal as refusal:
        return refusal
    return operation


class _Batch:
    """Reads and inserts in sets, so an update cannot name an endpoint that the same batch creates."""

    def __init__(
        self, transaction: Transaction, caller: Caller, items: list[EndpointOperation | Refusal]
    ) -> None:
        self._transaction = transaction
        self._caller = caller
        self._items = items
        self._created: list[Endpoint] = []
        valid = [item for item in items if isinstance(item, EndpointOperation)]
        transaction.load_endpoints(item.ref for item in valid if item.ref and is_name(item.ref))
        names = {item.endpoint.name for item in valid if item.endpoint.name}
        # A name that the batch gives up stays taken, since its row is written only at the end.
        self._ids_by_name = endpoint_ids_by_name(transaction.connection, caller.project_id, names)

    def apply(self) -> list[EndpointResult]:
        results = [self._result(item) for item in self._items]
        ENDPOINTS.insert(self._transaction.connection, self._created)
        return results

    def _result(self, item: EndpointOperation | Refusal) -> EndpointResult:
        if isinstance(item, Refusal):
            return {"problem": views.problem_view(item)}
        try:
            if isinstance(item.endpoint, EndpointInput):
                endpoint = self._create(item.endpoint, item.file)
                return {"endpoint": self._view(endpoint), "secret": endpoint.secret}
            return {"endpoint": self._view(self._update(item, item.endpoint))}
        except Refusal as refusal:
            return {"problem": views.problem_view(refusal)}

    def _create(self, request: EndpointInput, file: str | None) -> Endpoint:
        endpoint = configured_endpoint(self._caller.project_id, request, self._transaction.context)
        if request.name in self._ids_by_name:
            raise name_is_taken(request.name or "")
        count_new_endpoint(self._transaction, endpoint.project_id)
        self._take_name(request.name, endpoint)
        endpoint.owner = file
        record_endpoint("endpoint.created", None, endpoint, self._transaction.context)
        self._created.append(endpoint)
        return endpoint

    def _update(self, item: EndpointOperation, patch: EndpointPatch) -> Endpoint:
        endpoint = find_for_change(self._transaction, self._caller, item.ref or "")
        if item.file and endpoint.owner not in (None, item.file) and not item.take_over:
            raise Refusal(
                "state_conflict", f"The file named {endpoint.owner} owns it. Take it over to change it."
            )
        # A copy, so that a refusal leaves nothing half done.
        draft = replace(endpoint, owner=item.file or endpoint.owner)
        apply_patch(draft, patch, self._transaction.context)
        self._take_name(patch.name, endpoint)
        record_endpoint("endpoint.updated", endpoint, draft, self._transaction.context)
        for field, value in asdict(draft).items():
            setattr(endpoint, field, value)
        return endpoint

    def _take_name(self, name: str | None, endpoint: Endpoint) -> None:
        if name and self._ids_by_name.setdefault(name, endpoint.id) != endpoint.id:
            raise name_is_taken(name)

    def _view(self, endpoint: Endpoint) -> EndpointDocument:
        return views.endpoint_view(endpoint, self._caller, self._transaction.context.now)
