"""Show when a timing would run, storing nothing."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field
from typing_extensions import TypedDict

from duebell.definition.models import WHOLE, InstantText, body_of
from duebell.service.answers.documents import Timestamp, WarningDocument
from duebell.service.requests.caller import Caller
from duebell.service.requests.validation import read_instant
from duebell.service.schedules.inputs import TimingInput
from duebell.store.queries.installation import read_moment
from duebell.timing.advice import Advice, timing_warnings
from duebell.timing.describe import describe
from duebell.timing.instants import format_instant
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


class PreviewTimeDocument(TypedDict):
    at: Timestamp
    local: str
    note: Literal["gap", "repeated"] | None


class PreviewAnswer(TypedDict):
    description: str
    times: list[PreviewTimeDocument]
    warnings: list[WarningDocument]


async def preview_times(caller: Caller, request: PreviewInput) -> PreviewAnswer:
    """Open to every key, since it reveals nothing that is stored."""
    tzdata = caller.database.tzdata
    after = read_instant(request.after, "after")
    if after is None:
        after = (await caller.read(read_moment)).now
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
