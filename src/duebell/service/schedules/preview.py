"""Show when a timing would run, or when a stored schedule will."""

from functools import partial
from typing import Annotated

from pydantic import ConfigDict, Field
from typing_extensions import TypedDict

from duebell.definition.models import WHOLE, InstantText, body_of
from duebell.rules.calendars import calendar_rule, cycle_of, in_words
from duebell.rules.refusals import invalid
from duebell.rules.schedules.plan import timetable_of
from duebell.rules.schedules.upcoming import planned_runs
from duebell.service.answers import views
from duebell.service.answers.documents import (
    DroppedDocument,
    PreviewTimeDocument,
    UpcomingDocument,
    WarningDocument,
)
from duebell.service.requests.caller import Caller
from duebell.service.requests.validation import Input, read_instant
from duebell.service.schedules.inputs import TimingInput
from duebell.service.schedules.schedules import require_schedule
from duebell.service.schedules.summaries import timing_in_words
from duebell.store.queries.agendas import with_occurrences
from duebell.store.transaction import Transaction
from duebell.timing.advice import Advice, timing_warnings
from duebell.timing.calendar import CalendarRule
from duebell.timing.errors import TimingError
from duebell.timing.instants import Instant, format_instant, to_datetime
from duebell.timing.preview import dropped, preview
from duebell.timing.timetable import Timetable

MOST_DROPPED = 1000
_SPREAD = Advice(
    "spread_not_shown", "These times leave out spreadSeconds, whose offset comes from a schedule's id."
)


class PreviewInput(TimingInput):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"cron": "30 1 * * *", "timeZone": "Europe/London", "count": 3}]}
    )

    after: InstantText | None = Field(None, description="Stands in for now.")
    count: Annotated[int, Field(ge=1, le=1000), WHOLE] | None = None


class PreviewAnswer(TypedDict):
    description: str
    times: list[PreviewTimeDocument]
    dropped: list[DroppedDocument]
    warnings: list[WarningDocument]


async def preview_times(caller: Caller, request: PreviewInput) -> PreviewAnswer:
    """Open to every key, unless it names a calendar, since it reveals nothing else that is stored."""
    return await caller.rehearse(partial(_preview, caller, request, read_instant(request.after, "after")))


def _preview(
    caller: Caller, request: PreviewInput, after: Instant | None, transaction: Transaction
) -> PreviewAnswer:
    context = transaction.context
    after = context.now if after is None else after
    recurrence, settings = request.timing(after, context.tzdata)
    if settings.calendar:
        caller.require("schedules:read")
    try:
        rule = calendar_rule(
            settings, context.calendar(caller.project_id, settings.calendar) if settings.calendar else None
        )
    except TimingError as error:
        raise invalid("/calendar/name", error.detail) from None
    timetable = Timetable(
        recurrence,
        context.tzdata,
        anchor=after,
        starts_at=settings.starts_at,
        ends_at=settings.last_instant,
        cycle=cycle_of(settings),
        calendar=rule,
    )
    count = min(request.count or 5, settings.max_occurrences or 1000)
    times = preview(timetable, after - 1 if body_of(request).get("delaySeconds") == 0 else after, count)
    warnings = timing_warnings(recurrence, after, context.tzdata) + (
        [_SPREAD] if settings.spread_seconds else []
    )
    return {
        "description": in_words(recurrence, settings),
        "times": [
            {
                "at": format_instant(time.at),
                "local": time.local,
                "note": time.note,
                "movedFrom": time.moved_from,
                "holiday": time.holiday,
            }
            for time in times
        ],
        **_calendar_notes(timetable, rule, after, times[-1].at if times else None, warnings),
    }


class _Notes(TypedDict):
    dropped: list[DroppedDocument]
    warnings: list[WarningDocument]


def _calendar_notes(
    timetable: Timetable,
    rule: CalendarRule | None,
    after: Instant,
    last: Instant | None,
    warnings: list[Advice],
) -> _Notes:
    """For the times after one instant and through another."""
    found = dropped(timetable, after, last, MOST_DROPPED) if rule and last else []
    known_through = rule and rule.calendar.known_through
    if rule and last is None:
        warnings = [*warnings, Advice("nothing_planned", "This timing and its calendar leave no run.")]
    elif known_through and last and to_datetime(last).date() > known_through:
        detail = (
            f"Holidays are known only through {known_through}. Later, only weekends and closed dates count."
        )
        warnings = [*warnings, Advice("calendar_outrun", detail)]
    return {
        "dropped": [
            {"at": format_instant(each.at), "local": each.local, "holiday": each.holiday} for each in found
        ],
        "warnings": [{"code": code, "detail": detail} for code, detail in warnings],
    }


class UpcomingQuery(Input):
    model_config = ConfigDict(strict=False)

    count: int = Field(5, ge=1, le=1000)


class UpcomingAnswer(TypedDict):
    description: str
    times: list[UpcomingDocument]
    dropped: list[DroppedDocument]
    warnings: list[WarningDocument]


async def upcoming_times(caller: Caller, ref: str, request: UpcomingQuery) -> UpcomingAnswer:
    """A schedule that is not active has none."""
    caller.require("schedules:read")

    def query(transaction: Transaction) -> UpcomingAnswer:
        context, schedule = transaction.context, require_schedule(transaction.connection, caller, ref)
        [agenda] = with_occurrences(transaction.connection, [schedule])
        runs = planned_runs(agenda, request.count, context)
        notes = _Notes(dropped=[], warnings=[])
        if runs:
            stored = context.calendar(caller.project_id, schedule.calendar) if schedule.calendar else None
            notes = _calendar_notes(
                timetable_of(schedule, context),
                calendar_rule(agenda.settings, stored),
                context.now,
                runs[-1].planned_for,
                timing_warnings(schedule.recurrence, context.now, context.tzdata),
            )
        return {
            "description": timing_in_words(schedule),
            "times": list(map(views.upcoming_view, runs)),
            **notes,
        }

    return await caller.rehearse(query)
