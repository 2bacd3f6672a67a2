"""Replay or dismiss every occurrence that matches a filter."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, model_validator
from sqlalchemy import Connection

from duebell.definition.models import InstantText, any_case
from duebell.rules.occurrences.occurrence import FAILED, Occurrence, State
from duebell.rules.occurrences.owed import OWING
from duebell.rules.refusals import Refusal, invalid
from duebell.rules.schedules.schedule import Status
from duebell.service.history.history import dismiss_one, replay_one
from duebell.service.requests.bulk import ONE_OR_MORE, BulkAnswer, Narrowing, known_endpoint_id, pages
from duebell.service.requests.caller import Caller, refuse_if_overtaken
from duebell.service.requests.paging import COMMAS
from duebell.service.requests.validation import Input, read_instant
from duebell.service.schedules.schedules import LabelPair, require_schedule
from duebell.store.listings.occurrences import OccurrenceFilter, occurrence_page
from duebell.store.queries.installation import read_moment
from duebell.store.rows.records import OCCURRENCES
from duebell.store.transaction import Transaction
from duebell.timing.instants import Instant

ReplayState = Literal["terminal_failed", "ambiguous", "skipped_stale", "skipped_overlap", "succeeded"]


class BulkOccurrencesInput(Input):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"owed": True, "from": "2027-03-29T00:00:00Z", "dryRun": True}]}
    )

    owed: bool | None = Field(None, description="True takes all that is owed, skipped runs too.")
    state: Annotated[list[Annotated[ReplayState, any_case(ReplayState)]], COMMAS, ONE_OR_MORE] = Field(
        default_factory=list, description="By default, and without `owed`, `terminal_failed` and `ambiguous`."
    )
    schedule: Narrowing | None = Field(None, description="A schedule's id or key.")
    endpoint: Narrowing | None = None
    label: Annotated[list[LabelPair], ONE_OR_MORE] = Field(
        default_factory=list, max_length=16, description="Of the schedule, as `name=value`; all must match."
    )
    schedule_status: Annotated[list[Annotated[Status, any_case(Status)]], COMMAS, ONE_OR_MORE] = Field(
        default_factory=list
    )
    key_prefix: Narrowing | None = None
    earliest: InstantText | None = Field(
        None, alias="from", description="The earliest `plannedFor`, inclusive."
    )
    latest: InstantText | None = Field(None, alias="to", description="The latest `plannedFor`, inclusive.")
    settled_since: InstantText | None = None
    as_of: Annotated[str, Field(pattern="^[0-9]{1,15}$")] | None = Field(
        None, description="From a dry run's answer. It leaves out what has become owed since."
    )
    dry_run: bool = False

    @model_validator(mode="after")
    def _needs_a_filter(self) -> Self:
        if not any(getattr(self, name) for name in self.model_fields_set - {"as_of", "dry_run"}):
            raise ValueError(
                "A bulk action needs a filter. Add owed, state, schedule, endpoint, label, from or to."
            )
        return self


class BulkOccurrencesAnswer(BulkAnswer):
    """Of `count`, `ambiguous` may have been acted on, and `ofPausedSchedules` belong to paused schedules."""

    ambiguous: int
    ofPausedSchedules: int
    asOf: str


Choice = Callable[[Transaction, list[Occurrence]], list[Occurrence]]


async def replay_occurrences(caller: Caller, request: BulkOccurrencesInput) -> BulkOccurrencesAnswer:
    # A replay has its original's time and a later id, so it sorts behind the walk and is never met.
    return await _act(
        caller, request, request.state or (OWING if request.owed else FAILED), _replayable, replay_one
    )


async def dismiss_occurrences(caller: Caller, request: BulkOccurrencesInput) -> BulkOccurrencesAnswer:
    def owed(transaction: Transaction, found: list[Occurrence]) -> list[Occurrence]:
        return [each for each in found if each.owed_at is not None]

    return await _act(caller, request, request.state or OWING, owed, dismiss_one)


async def _act(
    caller: Caller,
    request: BulkOccurrencesInput,
    states: Sequence[State],
    choose: Choice,
    act: Callable[[Transaction, Caller, Occurrence], object],
) -> BulkOccurrencesAnswer:
    caller.require("schedules:write")
    answer = BulkOccurrencesAnswer(count=0, dryRun=request.dry_run, ambiguous=0, ofPausedSchedules=0, asOf="")

    def step(ids: list[str], transaction: Transaction) -> None:
        refuse_if_overtaken(transaction)
        as_of = int(answer["asOf"])
        found = [
            each for each in OCCURRENCES.by_ids(transaction.connection, ids) if (each.owed_at or 0) <= as_of
        ]
        transaction.load_refs(caller.project_id, [each.schedule_id for each in found])
        for occurrence in choose(
            transaction, [each for each in found if each.schedule_id in transaction.agendas]
        ):
            with suppress(Refusal):  # as when its schedule has just been found to be invalid
                act(transaction, caller, occurrence)
                answer["count"] += 1
                answer["ambiguous"] += occurrence.state == "ambiguous"
                answer["ofPausedSchedules"] += (
                    transaction.agendas[occurrence.schedule_id].schedule.status == "paused"
                )

    async def run() -> BulkOccurrencesAnswer:
        wanted, real_now = await caller.read(partial(_wanted, caller, request, states))
        answer["asOf"] = request.as_of or str(real_now)
        async for found in pages(
            caller, partial(occurrence_page, wanted=wanted), lambda each: (each.planned_for, each.id)
        ):
            work = partial(step, [each.id for each in found])
            await (caller.rehearse(work) if request.dry_run else caller.write_step(work))
        return answer

    return await caller.in_steps(run)


def _wanted(
    caller: Caller, request: BulkOccurrencesInput, states: Sequence[State], connection: Connection
) -> tuple[OccurrenceFilter, Instant]:
    earliest, latest = read_instant(request.earliest, "from"), read_instant(request.latest, "to")
    if earliest is not None and latest is not None and latest < earliest:
        raise invalid("/to", "This is before from, so nothing could match. Make it later.")
    wanted = OccurrenceFilter(
        caller.project_id,
        states,
        require_schedule(connection, caller, request.schedule).id if request.schedule else None,
        known_endpoint_id(caller, request.endpoint, connection),
        earliest,
        latest,
        owed=request.owed if "succeeded" in states or request.owed is False else True,
        settled_since=read_instant(request.settled_since, "settledSince"),
        labels=request.label,
        statuses=request.schedule_status,
        key_prefix=caller.narrowed(request.key_prefix),
    )
    return wanted, read_moment(connection).real_now


def _replayable(transaction: Transaction, found: list[Occurrence]) -> list[Occurrence]:
    """Leave out what a repeat would double. A replay that was called off before it started does not count."""
    replays = OCCURRENCES.by_ids(
        transaction.connection, {each.replayed_as for each in found if each.replayed_as}
    )
    called_off = {
        each.id for each in replays if each.state in ("cancelled", "skipped_stale") and not each.replayed_as
    }
    return [
        each
        for each in found
        if each.owed_at is not None
        or (each.state == "succeeded" and each.origin != "replay" and each.replayed_as in (None, *called_off))
    ]
