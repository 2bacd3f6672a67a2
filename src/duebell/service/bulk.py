"""Actions on everything that matches a filter, in transactions of bounded size. Each is safe to repeat."""

from contextlib import suppress
from functools import partial
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, model_validator
from sqlalchemy import Connection
from typing_extensions import TypedDict

from duebell.rules.occurrences import FAILED, Occurrence
from duebell.rules.refusals import Refusal
from duebell.rules.schedules import Status
from duebell.service.caller import Caller, patiently, refuse_if_overtaken
from duebell.service.history import replay_one
from duebell.service.paging import COMMAS
from duebell.service.schedule_changes import ScheduleChanges
from duebell.service.schedules import FilterText, LabelPair
from duebell.service.validation import Input, InstantText, any_case, read_instant
from duebell.store.listings import OccurrenceFilter, ScheduleFilter, occurrence_page, schedule_page
from duebell.store.records import ENDPOINTS, OCCURRENCES, SCHEDULES
from duebell.store.transaction import Transaction

Action = Literal["pause", "resume", "cancel"]
ReplayState = Literal["terminal_failed", "ambiguous", "skipped_stale", "skipped_overlap", "succeeded"]

STEP = 500
# Resume takes only paused schedules: a filter must not revive what was cancelled on purpose.
_ACTS_ON: dict[Action, tuple[Status, ...]] = {
    "pause": ("active",),
    "resume": ("paused",),
    "cancel": ("active", "paused", "disabled_invalid"),
}


class BulkSchedulesInput(Input):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"action": "pause", "label": ["team=mail"], "dryRun": True}]}
    )

    action: Annotated[Action, any_case(Action)]
    label: list[LabelPair] = Field(
        default_factory=list, max_length=16, description="`name=value`; all must match."
    )
    endpoint: FilterText | None = None
    key_prefix: FilterText | None = None
    dry_run: bool = False

    @model_validator(mode="after")
    def _needs_a_filter(self) -> Self:
        if not (self.label or self.endpoint or self.key_prefix):
            raise ValueError("A bulk action needs a filter. Add label, endpoint or keyPrefix.")
        return self


class BulkReplayInput(Input):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"state": ["terminal_failed"], "from": "2027-03-29T00:00:00Z", "dryRun": True}]
        }
    )

    state: Annotated[list[Annotated[ReplayState, any_case(ReplayState)]], COMMAS] = Field(
        default_factory=list, description="By default, `terminal_failed` and `ambiguous`."
    )
    endpoint: FilterText | None = None
    earliest: InstantText | None = Field(
        None, alias="from", description="The earliest `plannedFor`, inclusive."
    )
    latest: InstantText | None = Field(None, alias="to", description="The latest `plannedFor`, inclusive.")
    dry_run: bool = False

    @model_validator(mode="after")
    def _needs_a_filter(self) -> Self:
        if not (self.state or self.endpoint or self.earliest or self.latest):
            raise ValueError("A bulk action needs a filter. Add state, endpoint, from or to.")
        return self


class BulkAnswer(TypedDict):
    count: int
    dryRun: bool


class BulkSchedulesAnswer(BulkAnswer):
    inFlight: list[str]


async def act_on_schedules(caller: Caller, request: BulkSchedulesInput) -> BulkSchedulesAnswer:
    caller.require("schedules:write")
    statuses = _ACTS_ON[request.action]
    wanted = ScheduleFilter(
        caller.project_id, statuses, (), request.endpoint, request.label, request.key_prefix
    )
    answer = BulkSchedulesAnswer(count=0, dryRun=request.dry_run, inFlight=[])

    def act(ids: list[str], transaction: Transaction) -> None:
        refuse_if_overtaken(transaction)
        transaction.load_refs(caller.project_id, ids)
        changes = ScheduleChanges(transaction, caller)
        for id in ids:
            with suppress(Refusal):  # deleted or finished since it was listed
                if changes.existing(id).schedule.status in statuses:
                    answer["inFlight"] += getattr(changes, request.action)(id).get("inFlight", [])
                    answer["count"] += 1

    async def run() -> BulkSchedulesAnswer:
        after = None
        while found := await caller.read(partial(schedule_page, wanted=wanted, after=after, limit=STEP)):
            after = wanted.position(found[-1])
            if request.dry_run:
                answer["count"] += len(found)
            else:
                await patiently(caller.database.write(partial(act, [each.id for each in found])))
        return answer

    return await caller.in_steps(run)


async def replay_occurrences(caller: Caller, request: BulkReplayInput) -> BulkAnswer:
    caller.require("schedules:write")
    earliest, latest = read_instant(request.earliest, "from"), read_instant(request.latest, "to")
    wanted = OccurrenceFilter(
        caller.project_id, request.state or FAILED, None, request.endpoint, earliest, latest
    )
    answer = BulkAnswer(count=0, dryRun=request.dry_run)

    def act(ids: list[str], transaction: Transaction) -> None:
        refuse_if_overtaken(transaction)
        originals = _replayable(OCCURRENCES.by_ids(transaction.connection, ids), transaction.connection)
        transaction.load_refs(caller.project_id, [each.schedule_id for each in originals])
        for original in originals:
            with suppress(Refusal):  # its schedule has just been found to be invalid
                replay_one(transaction, caller, original)
                answer["count"] += 1

    async def run() -> BulkAnswer:
        # A replay has its original's time and a later id, so it sorts behind the walk and is never met.
        after = None
        while found := await caller.read(partial(occurrence_page, wanted=wanted, after=after, limit=STEP)):
            after = (found[-1].planned_for, found[-1].id)
            if request.dry_run:
                answer["count"] += len(await caller.read(partial(_replayable, found)))
            else:
                await patiently(caller.database.write(partial(act, [each.id for each in found])))
        return answer

    return await caller.in_steps(run)


def _replayable(found: list[Occurrence], connection: Connection) -> list[Occurrence]:
    """Leave out what a repeat would double, what a replace has superseded, and what can no longer run."""
    schedules = SCHEDULES.by_ids(connection, {each.schedule_id for each in found})
    endpoint_ids = {
        each.id for each in ENDPOINTS.by_ids(connection, {each.endpoint_id for each in schedules})
    }
    runnable = {
        each.id
        for each in schedules
        if each.status not in ("cancelled", "disabled_invalid") and each.endpoint_id in endpoint_ids
    }
    return [
        each
        for each in found
        if each.schedule_id in runnable
        and each.replayed_as is None
        and each.reason != "replaced"
        and not (each.origin == "replay" and each.state == "succeeded")
    ]
