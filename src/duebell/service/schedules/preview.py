"""Show when a timing would run, or when a stored schedule will."""

from typing import Annotated

from pydantic import ConfigDict, Field
from sqlalchemy import Connection
from typing_extensions import TypedDict

from duebell.definition.models import WHOLE, InstantText, body_of
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.upcoming import planned_runs
from duebell.service.answers import views
from duebell.service.answers.documents import (
    PreviewTimeDocument,
    UpcomingDocument,
    WarningDocument,
)
from duebell.service.requests.caller import Caller, not_found, refuse_other_tzdata
from duebell.service.requests.validation import Input, read_instant
from duebell.service.schedules.inputs import TimingInput
from duebell.service.schedules.schedules import find
from duebell.service.schedules.summaries import timing_in_words
from duebell.store.queries.agendas import with_occurrences
from duebell.store.queries.installation import read_moment
from duebell.timing.advice import Advice, timing_warnings
from duebell.timing.describe import describe
from duebell.timing.instants import Instant, format_instant
from duebell.timing.preview import preview
from duebell.timing.timetable import Timetable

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
    warnings: list[WarningDocument]


async def preview_times(caller: Caller, request: PreviewInput) -> PreviewAnswer:
    """Open to every key, since it reveals nothing that is stored."""
    tzdata = caller.database.tzdata
    after = read_instant(request.after, "after")
    moment = await caller.read(read_moment)
    refuse_other_tzdata(tzdata, moment)
    after = moment.now if after is None else after
    recurrence, settings = request.timing(after, tzdata)
    timetable = Timetable(
        recurrence, tzdata, anchor=after, starts_at=settings.starts_at, ends_at=settings.ends_at
    )
    count = min(request.count or 5, settings.max_occurrences or 1000)
    times = preview(timetable, after - 1 if body_of(request).get("delaySeconds") == 0 else after, count)
    warnings = timing_warnings(recurrence, after, tzdata) + ([_SPREAD] if settings.spread_seconds else [])
    return {
        "description": describe(recurrence),
        "times": [{"at": format_instant(time.at), "local": time.local, "note": time.note} for time in times],
        "warnings": [{"code": code, "detail": detail} for code, detail in warnings],
    }


class UpcomingQuery(Input):
    model_config = ConfigDict(strict=False)

    count: int = Field(5, ge=1, le=1000)


class UpcomingAnswer(TypedDict):
    description: str
    times: list[UpcomingDocument]
    warnings: list[WarningDocument]


async def upcoming_times(caller: Caller, ref: str, request: UpcomingQuery) -> UpcomingAnswer:
    """A schedule that is not active has none."""
    caller.require("schedules:read")
    tzdata = caller.database.tzdata

    def query(connection: Connection) -> tuple[Agenda, Instant]:
        schedule = find(connection, caller, ref)
        if schedule is None:
            raise not_found("schedule")
        moment = read_moment(connection)
        refuse_other_tzdata(tzdata, moment)
        return with_occurrences(connection, [schedule])[0], moment.now

    agenda, now = await caller.read(query)
    runs = planned_runs(agenda, request.count, tzdata)
    warnings = timing_warnings(agenda.schedule.recurrence, now, tzdata) if runs else []
    return {
        "description": timing_in_words(agenda.schedule),
        "times": [views.upcoming_view(run) for run in runs],
        "warnings": [{"code": code, "detail": detail} for code, detail in warnings],
    }
