"""Actions on everything that matches a filter, in transactions of bounded size. Each is safe to repeat."""

from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from functools import partial
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, StringConstraints, model_validator
from sqlalchemy import Connection
from typing_extensions import TypedDict

from duebell.definition.models import NO_NUL, InstantText, any_case
from duebell.rules.context import Context
from duebell.rules.occurrences.occurrence import FAILED, Occurrence
from duebell.rules.refusals import Refusal, invalid
from duebell.rules.schedules import controls
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.planning import bring_up_to_date
from duebell.rules.schedules.schedule import Schedule, Status
from duebell.service.endpoints.lookup import find_endpoint
from duebell.service.history.history import replay_one
from duebell.service.requests.caller import Caller, not_found, refuse_if_overtaken
from duebell.service.requests.paging import COMMAS
from duebell.service.requests.validation import Input, read_instant
from duebell.service.schedules import schedules
from duebell.service.schedules.schedules import LabelPair
from duebell.store.listings.occurrences import OccurrenceFilter, occurrence_page
from duebell.store.listings.ranges import Found, Listed, Position
from duebell.store.listings.schedules import ScheduleFilter, schedule_page
from duebell.store.queries.agendas import label_rows
from duebell.store.queries.open_attempts import attempts_in_flight
from duebell.store.rows.records import ENDPOINTS, OCCURRENCES, SCHEDULES
from duebell.store.transaction import Transaction

Action = Literal["pause", "resume", "cancel"]
ReplayState = Literal["terminal_failed", "ambiguous", "skipped_stale", "skipped_overlap", "succeeded"]

STEP = 500
# Resume takes only paused schedules: a filter must not revive what was cancelled on purpose.
_ACTIONS: dict[Action, tuple[Callable[[Agenda, Context], None], tuple[Status, ...]]] = {
    "pause": (controls.pause, ("active",)),
    "resume": (controls.resume, ("paused",)),
    "cancel": (controls.cancel, ("active", "paused", "disabled_invalid")),
}


def _listed(value: object) -> object:
    return [] if value is None else [value] if isinstance(value, str) else value


# Never empty: an unset variable in a script must not widen what is acted on.
Narrowing = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200), NO_NUL]
ONE_OR_MORE = BeforeValidator(_listed)


class BulkSchedulesInput(Input):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"action": "pause", "label": ["team=mail"], "dryRun": True}]}
    )

    action: Annotated[Action, any_case(Action)]
    label: Annotated[list[LabelPair], ONE_OR_MORE] = Field(
        default_factory=list, max_length=16, description="`name=value`; all must match."
    )
    endpoint: Narrowing | None = None
    key_prefix: Narrowing | None = None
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

    state: Annotated[list[Annotated[ReplayState, any_case(ReplayState)]], COMMAS, ONE_OR_MORE] = Field(
        default_factory=list, description="By default, `terminal_failed` and `ambiguous`."
    )
    schedule: Narrowing | None = Field(None, description="A schedule's id or key.")
    endpoint: Narrowing | None = None
    earliest: InstantText | None = Field(
        None, alias="from", description="The earliest `plannedFor`, inclusive."
    )
    latest: InstantText | None = Field(None, alias="to", description="The latest `plannedFor`, inclusive.")
    dry_run: bool = False

    @model_validator(mode="after")
    def _needs_a_filter(self) -> Self:
        if not (self.state or self.schedule or self.endpoint or self.earliest or self.latest):
            raise ValueError("A bulk action needs a filter. Add state, schedule, endpoint, from or to.")
        return self


class BulkAnswer(TypedDict):
    count: int
    dryRun: bool


class BulkSchedulesAnswer(BulkAnswer):
    inFlight: list[str]


async def act_on_schedules(caller: Caller, request: BulkSchedulesInput) -> BulkSchedulesAnswer:
    caller.require("schedules:write")
    control, statuses = _ACTIONS[request.action]
    answer = BulkSchedulesAnswer(count=0, dryRun=request.dry_run, inFlight=[])

    def act(ids: list[str], wanted: ScheduleFilter, transaction: Transaction) -> None:
        refuse_if_overtaken(transaction)
        transaction.load_agendas(ids)
        for agenda in transaction.agendas.values():
            bring_up_to_date(agenda, transaction.context)
            # It may have changed since it was listed.
            if agenda.schedule.status in statuses and _matches(agenda.schedule, wanted):
                control(agenda, transaction.context)
                answer["count"] += 1

    async def run() -> BulkSchedulesAnswer:
        endpoint_id = await caller.read(partial(_known_endpoint_id, caller, request.endpoint))
        wanted = ScheduleFilter(
            caller.project_id, statuses, (), endpoint_id, request.label, request.key_prefix
        )
        async for found in _pages(caller, partial(schedule_page, wanted=wanted), wanted.position):
            if request.dry_run:
                answer["count"] += len(found)
            else:
                await caller.write_step(partial(act, [each.id for each in found], wanted))
        answer["inFlight"] = await caller.read(partial(_in_flight, wanted))
        return answer

    return await caller.in_steps(run)


async def _pages(
    caller: Caller, page: Callable[..., Found[Listed, Position]], position: Callable[[Listed], Position]
) -> AsyncIterator[list[Listed]]:
    after = None
    while True:
        found, after = await caller.read(partial(page, after=after, limit=STEP))
        if found:
            after = after or position(found[-1])
            yield found
        if after is None:
            return


def _known_endpoint_id(caller: Caller, ref: str | None, connection: Connection) -> str | None:
    """A mistyped ref must not read as nothing to do. A deleted endpoint is known while its history lasts."""
    history = OccurrenceFilter(caller.project_id, endpoint_id=ref)
    if ref is None or occurrence_page(connection, history, None, 1).records:
        return ref
    return find_endpoint(connection, caller, ref).id


def _matches(schedule: Schedule, wanted: ScheduleFilter) -> bool:
    """But for its status."""
    return (
        schedule.project_id == wanted.project_id
        and wanted.endpoint_id in (None, schedule.endpoint_id)
        and (schedule.key or "").startswith(wanted.key_prefix or "")
        and set(wanted.labels) <= {row.label for row in label_rows(schedule)}
    )


def _in_flight(wanted: ScheduleFilter, connection: Connection) -> list[str]:
    """Of every schedule that matches, so that a repeated cancel still lists the calls that are open."""
    in_flight = attempts_in_flight(connection, wanted.project_id)
    owners = SCHEDULES.by_ids(connection, set(in_flight.values()))
    matching = {each.id for each in owners if _matches(each, wanted)}
    return sorted(id for id, schedule_id in in_flight.items() if schedule_id in matching)


async def replay_occurrences(caller: Caller, request: BulkReplayInput) -> BulkAnswer:
    caller.require("schedules:write")
    earliest, latest = read_instant(request.earliest, "from"), read_instant(request.latest, "to")
    if earliest is not None and latest is not None and latest < earliest:
        raise invalid("/to", "This is before from, so nothing could match. Make it later.")
    answer = BulkAnswer(count=0, dryRun=request.dry_run)

    def find_schedule(connection: Connection) -> str:
        if schedule := schedules.find(connection, caller, request.schedule or ""):
            return schedule.id
        raise not_found("schedule")

    def act(ids: list[str], transaction: Transaction) -> None:
        refuse_if_overtaken(transaction)
        originals = _replayable(OCCURRENCES.by_ids(transaction.connection, ids), transaction.connection)
        transaction.load_refs(caller.project_id, [each.schedule_id for each in originals])
        for original in originals:
            with suppress(Refusal):  # its schedule has just been found to be invalid
                replay_one(transaction, caller, original)
                answer["count"] += 1

    async def run() -> BulkAnswer:
        endpoint_id = await caller.read(partial(_known_endpoint_id, caller, request.endpoint))
        schedule_id = await caller.read(find_schedule) if request.schedule else None
        states = request.state or FAILED
        wanted = OccurrenceFilter(caller.project_id, states, schedule_id, endpoint_id, earliest, latest)
        # A replay has its original's time and a later id, so it sorts behind the walk and is never met.
        pages = _pages(
            caller, partial(occurrence_page, wanted=wanted), lambda each: (each.planned_for, each.id)
        )
        async for found in pages:
            if request.dry_run:
                answer["count"] += len(await caller.read(partial(_replayable, found)))
            else:
                await caller.write_step(partial(act, [each.id for each in found]))
        return answer

    return await caller.in_steps(run)


def _replayable(found: list[Occurrence], connection: Connection) -> list[Occurrence]:
    """Leave out what a repeat would double, what a replace has superseded, and what can no longer run."""
    owners = SCHEDULES.by_ids(connection, {each.schedule_id for each in found})
    endpoint_ids = {each.id for each in ENDPOINTS.by_ids(connection, {each.endpoint_id for each in owners})}
    runnable = {
        each.id
        for each in owners
        if each.status not in ("cancelled", "disabled_invalid") and each.endpoint_id in endpoint_ids
    }
    # A replay that was called off before it started leaves its original still owed.
    called_off = {
        each.id
        for each in OCCURRENCES.by_ids(connection, {each.replayed_as for each in found if each.replayed_as})
        if each.state in ("cancelled", "skipped_stale") and each.replayed_as is None
    }
    return [
        each
        for each in found
        if each.schedule_id in runnable
        and (each.replayed_as is None or each.replayed_as in called_off)
        and each.reason != "replaced"
        and not (each.origin == "replay" and each.state == "succeeded")
    ]
