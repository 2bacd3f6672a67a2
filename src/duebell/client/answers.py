"""Answers that hold more than one record, or none."""

from datetime import datetime
from typing import TYPE_CHECKING, Any, TypeAlias

from msgspec import field

from duebell.client.models import Advice, Endpoint, Event, Key, Model, Occurrence, Problem, Project, Schedule

# None only after a write with a `version`, to a key that has no schedule. With `Any` in its place, a type
# checker lets that caller test for None without making every other caller do so.
if TYPE_CHECKING:
    ScheduleIfAny: TypeAlias = Schedule | Any
else:
    ScheduleIfAny = Schedule | None


class ScheduleAnswer(Model, frozen=True):
    """`occurrence` is the one still to come, else the latest."""

    schedule: Schedule
    occurrence: Occurrence | None


class CancelAnswer(ScheduleAnswer, frozen=True):
    schedule: ScheduleIfAny
    result: str
    warnings: list[Advice]
    in_flight: list[str]


class DeleteAnswer(Model, frozen=True):
    result: str
    warnings: list[Advice]
    in_flight: list[str]


class PreviewTime(Model, frozen=True):
    at: datetime
    local: str
    note: str | None
    moved_from: str | None  # the local time from which a calendar moved it
    holiday: str | None


class DroppedTime(Model, frozen=True):
    """A match that does not run, as the calendar is closed."""

    at: datetime
    local: str
    holiday: str | None


class UpcomingRun(PreviewTime, frozen=True):
    """`at` includes the spread, and `planned_for` does not."""

    planned_for: datetime


class CreateAnswer(ScheduleAnswer, frozen=True):
    """`secret` is there only if `url` made a new endpoint."""

    warnings: list[Advice]
    secret: str | None = None
    upcoming: list[UpcomingRun] = field(default_factory=list)


class ReplaceAnswer(ScheduleAnswer, frozen=True):
    schedule: ScheduleIfAny
    result: str
    warnings: list[Advice]
    in_flight: list[str]
    secret: str | None = None
    upcoming: list[UpcomingRun] = field(default_factory=list)


class BatchResult(Model, frozen=True):
    """Either `problem`, or `result` with what the single request would answer."""

    result: str | None = None
    problem: Problem | None = None
    schedule: Schedule | None = None
    occurrence: Occurrence | None = None
    warnings: list[Advice] = field(default_factory=list)
    in_flight: list[str] = field(default_factory=list)
    secret: str | None = None


class EndpointResult(Model, frozen=True):
    """Either `problem` or `endpoint`, and for a new endpoint its `secret`."""

    problem: Problem | None = None
    endpoint: Endpoint | None = None
    secret: str | None = None


class BulkAnswer(Model, frozen=True):
    count: int
    dry_run: bool


class BulkSchedulesAnswer(BulkAnswer, frozen=True):
    in_flight: list[str]


class BulkOccurrencesAnswer(BulkAnswer, frozen=True):
    """Pass a dry run's `as_of` to the real call, to leave out what has become owed since."""

    ambiguous: int
    of_paused_schedules: int
    as_of: str


class BackfillAnswer(BulkAnswer, frozen=True):
    times: list[datetime]


class Counts(Model, frozen=True):
    """With `capped`, the counting stopped early, and there may be more."""

    owed: int
    owed_failed: int
    owed_skipped: int
    retrying: int
    overdue: int
    capped: bool


class Explanation(Model, frozen=True):
    code: str
    detail: str
    planned_for: datetime
    occurrence: Occurrence | None
    event: Event | None


class Upcoming(Model, frozen=True):
    description: str
    times: list[UpcomingRun]
    dropped: list[DroppedTime]
    warnings: list[Advice]


class Preview(Model, frozen=True):
    description: str
    times: list[PreviewTime]
    dropped: list[DroppedTime]
    warnings: list[Advice]


class SecretAnswer(Model, frozen=True):
    endpoint: Endpoint
    secret: str


class NewEndpointAnswer(SecretAnswer, frozen=True):
    warnings: list[Advice]


class UpdatedEndpoint(Endpoint, frozen=True):
    warnings: list[Advice]


class NewKeyAnswer(Model, frozen=True):
    """`secret` is None if the first answer was lost and this is a retry's. Revoke that key."""

    key: Key
    secret: str | None


class Me(Model, frozen=True):
    key: Key
    project: Project


class Call(Model, frozen=True):
    """A call that a worker has claimed, as it would have been sent."""

    headers: dict[str, str]
    body: str

    def __repr__(self) -> str:
        return f"Call({self.headers.get('webhook-id')})"  # its report URL is a credential


class AlertSettings(Model, frozen=True):
    endpoint: str | None


class ClockReading(Model, frozen=True):
    now: datetime
    test_clock: bool
