"""The shapes of answers. They type the use cases, and describe them in the OpenAPI document."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Generic, Literal, NotRequired, TypeVar

import pydantic
from typing_extensions import TypedDict

from duebell.definition.field import Field
from duebell.definition.fields import SETTINGS, by_section
from duebell.rules.events import ActorType, EventType
from duebell.rules.occurrences.attempts import Outcome
from duebell.rules.occurrences.occurrence import Hold, LateRule, Origin, Reason, State
from duebell.rules.projects import Scope
from duebell.rules.refusals import Code
from duebell.rules.schedules.schedule import Kind, Status

Item = TypeVar("Item")
Timestamp = Annotated[
    str, pydantic.Field(examples=["2027-03-29T08:00:00.000Z"], json_schema_extra={"format": "date-time"})
]
_URL_HIDDEN = pydantic.Field(
    description="`url` is only the origin, as the rest may hold a secret and the key lacks `endpoints:write`."
)
_DEFINITION = pydantic.Field(
    description="The shortest request body that makes it. Lists and batches need `?include=definition`."
)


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


def _settings_document(name: str, members: Mapping[str, Field | list[Field]]) -> Any:
    hints = {
        member: _setting_hint(inner)
        if isinstance(inner, Field)
        else _settings_document(f"{member.capitalize()}Document", {each.name: each for each in inner})
        for member, inner in members.items()
    }
    return TypedDict(name, hints)  # type: ignore[operator]


def _setting_hint(field: Field) -> Any:
    others = {"instant": Timestamp, "seconds": int, "count": int, "switch": bool}
    hint: Any = Literal[field.choices] if field.choices else others.get(field.type, str)
    return Annotated[hint | None if field.default is None else hint, pydantic.Field(description=field.help)]


if TYPE_CHECKING:  # which cannot see into a class that is made at run time

    class SettingsDocument(TypedDict):
        pass
else:
    SettingsDocument = _settings_document("SettingsDocument", by_section(SETTINGS.values()))


class ActorDocument(TypedDict):
    """`id` and `name` are the key's."""

    type: ActorType
    id: str | None
    name: str | None


class StopDocument(TypedDict):
    at: Timestamp
    actor: ActorDocument | None


class LastRunDocument(TypedDict):
    plannedFor: Timestamp
    state: State


class ScheduleDocument(SettingsDocument):
    id: str
    key: str | None
    status: Status
    pausedByFile: Annotated[str | None, pydantic.Field(description="The schedules file whose pause this is.")]
    revision: int
    etag: str
    endpoint: str
    recurrence: RecurrenceDocument
    nextRunAt: Timestamp | None
    lastRun: LastRunDocument | None
    pausedUntil: Timestamp | None
    stopped: Annotated[
        StopDocument | None, pydantic.Field(description="Who paused, cancelled or disabled it.")
    ]
    skips: list[Timestamp]
    version: int | None
    tzdataVersion: str
    description: str | None
    labels: dict[str, str]
    data: Any  # in Python, a msgspec.Raw: the JSON text as stored
    definition: NotRequired[Annotated[dict[str, Any], _DEFINITION]]
    createdAt: Timestamp
    updatedAt: Timestamp


class OpenAttemptDocument(TypedDict):
    id: str
    number: int
    startedAt: Timestamp
    acceptedAt: Timestamp | None
    lastHeartbeatAt: Timestamp | None
    deadlineAt: Annotated[
        Timestamp | None, pydantic.Field(description="It is given up unless it reports by then.")
    ]
    message: str | None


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
    replayOf: str | None
    heldBy: Hold | None
    lateRule: Annotated[LateRule | None, pydantic.Field(description="Why it was too late to start.")]
    missedCount: Annotated[
        int | None, pydantic.Field(description="The times passed over up to `missedThrough`.")
    ]
    owed: bool
    dismissedAt: Timestamp | None
    openAttempt: OpenAttemptDocument | None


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
    acceptedAt: Timestamp | None
    message: str | None


class EventDocument(TypedDict):
    id: str
    type: EventType
    actor: Annotated[ActorDocument | None, pydantic.Field(description="Null in events that 0.1.0 recorded.")]
    schedule: str | None
    createdAt: Timestamp
    data: dict[str, Any]


class CircuitDocument(TypedDict):
    state: Literal["up", "down", "recovering"]
    consecutiveFailures: int
    downSince: Timestamp | None
    nextProbeAt: Timestamp | None


class AuthDocument(TypedDict):
    tokenUrl: str
    clientId: str
    scope: str | None
    audience: str | None


class CertificateDocument(TypedDict):
    subject: str
    expiresAt: Timestamp


class EndpointDocument(TypedDict):
    id: str
    name: str | None
    owner: Annotated[str | None, pydantic.Field(description="The schedules file that declares it.")]
    url: str
    mode: Literal["push", "pull"]
    lastClaimAt: Timestamp | None
    urlHidden: Annotated[bool, _URL_HIDDEN]
    description: str | None
    headers: dict[str, str]
    secretHeaders: list[str]
    secretValues: list[str]
    auth: AuthDocument | None
    clientCertificate: CertificateDocument | None
    oldSecretsEndAt: list[Timestamp]
    maxConcurrency: int
    maxPerSecond: int | None
    circuitBreaker: bool
    paused: bool
    status: Literal["active", "paused", "down"]
    circuit: CircuitDocument
    openCalls: int
    acceptedCalls: Annotated[int, pydantic.Field(description="Those of `openCalls` that wait for a report.")]
    createdAt: Timestamp
    updatedAt: Timestamp


class LimitsDocument(TypedDict):
    maxSchedules: int | None
    maxEndpoints: int | None
    maxCallsPerSecond: int | None
    maxConcurrency: int | None


class ProjectDocument(TypedDict):
    limits: LimitsDocument
    suspended: bool
    allowedDestinations: list[str] | None
    id: str
    name: str
    createdAt: Timestamp


class KeyDocument(TypedDict):
    id: str
    project: str
    scopes: list[Scope]
    description: str | None
    admin: bool
    metrics: bool
    expiresAt: Timestamp | None
    keyPrefix: str | None
    lastUsedAt: Timestamp | None
    endpoint: str | None
    createdAt: Timestamp


class ScheduleAnswer(TypedDict):
    schedule: ScheduleDocument
    occurrence: OccurrenceDocument | None


class InFlightAnswer(TypedDict):
    inFlight: list[str]


class CancelAnswer(ScheduleAnswer, InFlightAnswer):
    pass


class PreviewTimeDocument(TypedDict):
    at: Timestamp
    local: str
    note: Literal["gap", "repeated"] | None
    movedFrom: Annotated[str | None, pydantic.Field(description="The date that a calendar moved it from.")]
    holiday: str | None


class DroppedDocument(TypedDict):
    """The first match on a date that its calendar has closed."""

    at: Timestamp
    local: str
    holiday: str | None


class UpcomingDocument(PreviewTimeDocument):
    """`at` includes the spread, and `plannedFor` does not."""

    plannedFor: Timestamp


class CreateAnswer(ScheduleAnswer):
    warnings: list[WarningDocument]
    secret: NotRequired[str]
    upcoming: NotRequired[list[UpcomingDocument]]


class PutAnswer(CreateAnswer, InFlightAnswer):
    result: Literal["created", "replaced", "unchanged"]


class OccurrenceAnswer(TypedDict):
    occurrence: OccurrenceDocument


class EndpointAnswer(TypedDict):
    endpoint: EndpointDocument


class SecretAnswer(EndpointAnswer):
    secret: str


class UpdatedEndpointAnswer(EndpointAnswer):
    warnings: list[WarningDocument]


class NewEndpointAnswer(SecretAnswer):
    warnings: list[WarningDocument]
