"""Pause, resume, cancel or delete every schedule that matches a filter."""

from functools import partial
from typing import Annotated, Literal, Self, get_args

from pydantic import ConfigDict, Field, model_validator
from sqlalchemy import Connection

from duebell.definition.models import InstantText, any_case
from duebell.rules.schedules import controls
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.planning import bring_up_to_date
from duebell.rules.schedules.schedule import Schedule, Status
from duebell.service.answers.views import in_flight
from duebell.service.requests.bulk import ONE_OR_MORE, BulkAnswer, Narrowing, known_endpoint_id, pages
from duebell.service.requests.caller import Caller, refuse_if_overtaken
from duebell.service.requests.validation import Input, read_instant
from duebell.service.schedules.changes import delete_schedule
from duebell.service.schedules.schedules import LabelPair
from duebell.store.listings.schedules import ScheduleFilter, schedule_page
from duebell.store.queries.agendas import label_rows
from duebell.store.queries.open_attempts import attempts_in_flight
from duebell.store.rows.records import SCHEDULES
from duebell.store.transaction import Transaction
from duebell.timing.instants import Instant

Action = Literal["pause", "resume", "cancel", "delete"]
# Resume takes only paused schedules: a filter must not revive what was cancelled on purpose.
_STATUSES: dict[Action, tuple[Status, ...]] = {
    "pause": ("active",),
    "resume": ("paused",),
    "cancel": ("active", "paused", "disabled_invalid"),
    "delete": get_args(Status),
}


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
    until: InstantText | None = Field(None, description="For `pause`: when they resume by themselves.")
    dry_run: bool = False

    @model_validator(mode="after")
    def _needs_a_filter(self) -> Self:
        if not (self.label or self.endpoint or self.key_prefix):
            raise ValueError("A bulk action needs a filter. Add label, endpoint or keyPrefix.")
        if self.until is not None and self.action != "pause":
            raise ValueError("until goes with the action pause, and with no other.")
        return self


class BulkSchedulesAnswer(BulkAnswer):
    inFlight: list[str]


async def act_on_schedules(caller: Caller, request: BulkSchedulesInput) -> BulkSchedulesAnswer:
    caller.require("schedules:write")
    statuses, until = _STATUSES[request.action], read_instant(request.until, "until")
    answer = BulkSchedulesAnswer(count=0, dryRun=request.dry_run, inFlight=[])

    def act(ids: list[str], wanted: ScheduleFilter, transaction: Transaction) -> None:
        refuse_if_overtaken(transaction)
        transaction.load_agendas(ids)
        for agenda in list(transaction.agendas.values()):
            bring_up_to_date(agenda, transaction.context)
            # It may have changed since it was listed.
            if agenda.schedule.status in statuses and _matches(agenda.schedule, wanted):
                if request.action == "delete":
                    answer["inFlight"] += in_flight(agenda)
                _act(request.action, until, agenda, transaction)
                answer["count"] += 1

    async def run() -> BulkSchedulesAnswer:
        endpoint_id = await caller.read(partial(known_endpoint_id, caller, request.endpoint))
        wanted = ScheduleFilter(
            caller.project_id, statuses, (), endpoint_id, request.label, caller.narrowed(request.key_prefix)
        )
        async for found in pages(caller, partial(schedule_page, wanted=wanted), wanted.position):
            if request.dry_run:
                answer["count"] += len(found)
            else:
                await caller.write_step(partial(act, [each.id for each in found], wanted))
        answer["inFlight"] += await caller.read(partial(_in_flight, wanted))
        return answer

    return await caller.in_steps(run)


def _act(action: Action, until: Instant | None, agenda: Agenda, transaction: Transaction) -> None:
    match action:
        case "pause":
            controls.pause(agenda, transaction.context, until=until)
        case "resume":
            controls.resume(agenda, transaction.context)
        case "cancel":
            controls.cancel(agenda, transaction.context)
        case "delete":
            delete_schedule(transaction, agenda)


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
    opened = attempts_in_flight(connection, wanted.project_id)
    owners = SCHEDULES.by_ids(connection, set(opened.values()))
    matching = {each.id for each in owners if _matches(each, wanted)}
    return sorted(id for id, schedule_id in opened.items() if schedule_id in matching)
