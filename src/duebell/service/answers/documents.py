"""The shapes of answers. They type the use cases, and describe them in the OpenAPI document."""

from typing import Annotated, Any, Generic, Literal, NotRequired, TypeVar

from pydantic import Field
from typing_extensions import TypedDict

from duebell.rules.context import EventType
from duebell.rules.occurrences.attempts import Outcome
from duebell.rules.occurrences.occurrence import Origin, Reason, State
from duebell.rules.projects import Scope
from duebell.rules.refusals import Code
from duebell.rules.schedules.schedule import Kind, Status
from duebell.rules.schedules.settings import AmbiguousPolicy, BodyMode, LatenessPolicy, Method, OverlapPolicy

Item = TypeVar("Item")
Timestamp = Annotated[
    str, Field(examples=["2027-03-29T08:00:00.000Z"], json_schema_extra={"format": "date-time"})
]


class Page(TypedDict, Generic[Item]):
    items: list[Item]
    nextCursor: str | None


class WarningDocument(TypedDict):
    code: str
    detail: str


class FieldErrorDocument(TypedDict):
    pointer: str
    detail: str


class Problem(TypedDict):
    type: str
    title: str
    status: int
    code: Code | Literal["internal_error"]
    detail: str
    errors: NotRequired[list[FieldErrorDocument]]


class RecurrenceDocument(TypedDict):
    kind: Kind
    at: NotRequired[Timestamp]
    localTime: NotRequired[str]
    everySeconds: NotRequired[int]
    cron: NotRequired[str]
    timeZone: NotRequired[str]


class LatenessDocument(TypedDict):
    policy: LatenessPolicy
    maxStalenessSeconds: int | None


class DeliveryDocument(TypedDict):
    method: Method
    body: BodyMode
    maxDurationSeconds: int
    onOverlap: OverlapPolicy


class RetryDocument(TypedDict):
    maxAttempts: int
    initialDelaySeconds: int
    maxDelaySeconds: int
    maxAgeSeconds: int | None
    onAmbiguous: AmbiguousPolicy


class SettingsDocument(TypedDict):
    startsAt: Timestamp | None
    endsAt: Timestamp | None
    maxOccurrences: int | None
    spreadSeconds: int
    lateness: LatenessDocument
    delivery: DeliveryDocument
    retry: RetryDocument


class ScheduleDocument(SettingsDocument):
    id: str
    key: str | None
    status: Status
    revision: int
    etag: str
    endpoint: str
    recurrence: RecurrenceDocument
    nextRunAt: Timestamp | None
    tzdataVersion: str
    description: str | None
    labels: dict[str, str]
    data: Any  # in Python, a msgspec.Raw: the JSON text as stored
    createdAt: Timestamp
    updatedAt: Timestamp


class OccurrenceDocument(TypedDict):
    id: str
    schedule: str
    endpoint: str
    revision: int
    state: State
    reason: Reason | None
    plannedFor: Timestamp
    dueAt: Timestamp
    origin: Origin
    attemptCount: int
    nextAttemptAt: Timestamp | None
    missedThrough: Timestamp | None
    settledAt: Timestamp | None
    replayedAs: str | None


class AttemptDocument(TypedDict):
    id: str
    occurrence: str
    number: int
    startedAt: Timestamp
    durationMs: int
    outcome: Outcome
    responseStatus: int | None
    error: str | None
    errorDetail: str | None
    responseBody: str


class EventDocument(TypedDict):
    id: str
    type: EventType
    schedule: str | None
    createdAt: Timestamp
    data: dict[str, Any]


class CircuitDocument(TypedDict):
    state: Literal["up", "down", "recovering"]
    consecutiveFailures: int
    downSince: Timestamp | None
    nextProbeAt: Timestamp | None


class EndpointDocument(TypedDict):
    id: str
    name: str | None
    url: str
    description: str | None
    headers: dict[str, str]
    secretHeaders: list[str]
    secretValues: list[str]
    maxConcurrency: int
    maxPerSecond: int | None
    circuitBreaker: bool
    paused: bool
    status: Literal["active", "paused", "down"]
    circuit: CircuitDocument
    openCalls: int
    createdAt: Timestamp
    updatedAt: Timestamp


class ProjectDocument(TypedDict):
    id: str
    name: str
    createdAt: Timestamp


class KeyDocument(TypedDict):
    id: str
    project: str
    scopes: list[Scope]
    description: str | None
    admin: bool
    createdAt: Timestamp


class ScheduleAnswer(TypedDict):
    schedule: ScheduleDocument
    occurrence: OccurrenceDocument | None


class InFlightAnswer(TypedDict):
    inFlight: list[str]


class CancelAnswer(ScheduleAnswer, InFlightAnswer):
    pass


class CreateAnswer(ScheduleAnswer):
    warnings: list[WarningDocument]
    secret: NotRequired[str]


class PutAnswer(CreateAnswer, InFlightAnswer):
    result: Literal["created", "replaced", "unchanged"]


class OccurrenceAnswer(TypedDict):
    occurrence: OccurrenceDocument


class EndpointAnswer(TypedDict):
    endpoint: EndpointDocument


class SecretAnswer(EndpointAnswer):
    secret: str
