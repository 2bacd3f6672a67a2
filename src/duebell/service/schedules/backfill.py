"""Run the past times of a schedule that have not succeeded."""

from copy import copy

from pydantic import ConfigDict, Field
from typing_extensions import TypedDict

from duebell.definition.models import InstantText
from duebell.rules.context import Context
from duebell.rules.refusals import Refusal, invalid
from duebell.rules.schedules import controls
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.plan import timetable_of
from duebell.service.answers.documents import Timestamp
from duebell.service.requests.caller import Caller, refuse_if_overtaken
from duebell.service.requests.validation import Input, read_instant
from duebell.service.schedules.changes import ScheduleChanges
from duebell.service.schedules.inputs import DryRunQuery
from duebell.store.queries import retention
from duebell.store.queries.owed import times_made_up
from duebell.store.transaction import Transaction
from duebell.timing.errors import TimingError
from duebell.timing.instants import SECOND, Instant, format_instant

MOST_TIMES = 1000


class BackfillInput(Input):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"from": "2026-12-28T00:00:00Z", "to": "2026-12-31T00:00:00Z"}]}
    )

    earliest: InstantText = Field(alias="from", description="Inclusive, and no older than retention.")
    latest: InstantText = Field(alias="to", description="Inclusive, and past.")
    dry_run: bool = False


class BackfillAnswer(TypedDict):
    count: int
    times: list[Timestamp]
    dryRun: bool


async def backfill(
    caller: Caller, ref: str, request: BackfillInput, query: DryRunQuery, if_match: str | None = None
) -> BackfillAnswer:
    caller.require("schedules:write")
    earliest, latest = read_instant(request.earliest, "from") or 0, read_instant(request.latest, "to") or 0
    if latest < earliest:
        raise invalid("/to", "This is before from, so nothing could match. Make it later.")
    dry_run = request.dry_run or query.dry_run

    def change(transaction: Transaction) -> BackfillAnswer:
        refuse_if_overtaken(transaction)
        connection, context = transaction.connection, transaction.context
        agenda = ScheduleChanges(transaction, caller).runnable(ref, if_match)
        controls.refuse_if_it_cannot_run(agenda, "backfilled", context.now)
        if latest > context.now:
            raise invalid("/to", f"This is still to come. Give {format_instant(context.now)} or earlier.")
        if earliest < (cutoff := context.now - retention.in_force(connection).keep_ms):
            raise invalid(
                "/from",
                f"Whether those times ran is no longer known. Give {format_instant(cutoff)} or later.",
            )
        try:
            times = _times(agenda, earliest, latest, context)
        except TimingError as error:  # a completed schedule may have outlived its calendar or zone
            raise Refusal("state_conflict", error.detail) from None
        # The agenda may hold what this transaction has just planned.
        unsettled = {each.planned_for for each in agenda.occurrences if each.settled_at is None}
        left_out = times_made_up(connection, agenda.schedule.id, times) | unsettled
        times = [time for time in times if time not in left_out]
        if times:
            controls.backfill(agenda, times, context)
        return {"count": len(times), "times": list(map(format_instant, times)), "dryRun": dry_run}

    return await (caller.rehearse(change) if dry_run else caller.write(change))


def _times(agenda: Agenda, earliest: Instant, latest: Instant, context: Context) -> list[Instant]:
    schedule, ends_at = copy(agenda.schedule), agenda.settings.ends_at
    if schedule.every_seconds:  # its grid reaches back before it was made, as an expression does
        schedule.anchor = (
            schedule.anchor % (schedule.every_seconds * SECOND) - schedule.every_seconds * SECOND
        )
    timetable, after = timetable_of(schedule, context), earliest - 1
    times: list[Instant] = []
    while (time := timetable.first_after(after)) and time.at <= min(latest, ends_at or latest):
        if len(times) == MOST_TIMES:
            raise invalid(
                "/to", f"That is over {MOST_TIMES:,} times. End at {format_instant(after)} or earlier."
            )
        times.append(after := time.at)
    return times
