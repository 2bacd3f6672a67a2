"""The calls that Duebell makes, as OpenAPI describes them."""

from typing import Annotated, Any, Literal, NamedTuple, NotRequired, get_args

from pydantic import Field
from typing_extensions import TypedDict

from duebell.rules.alerts import NAMED_PER_NOTICE, AlertType
from duebell.rules.occurrences.occurrence import Origin
from duebell.service.answers.documents import Timestamp

_HEADERS = {
    "webhook-id": "The occurrence's id. It is the same in every attempt, so use it to drop repeats.",
    "webhook-timestamp": "When this attempt was signed, in Unix seconds.",
    "webhook-signature": "As Standard Webhooks 1.0 says, under the endpoint's signing secret.",
    "duebell-attempt": "Counts from 1.",
}
_CALLBACK_HEADERS = {
    "duebell-report-url": "With the completion `callback`: where to report. It is not signed.",
    "duebell-heartbeat-seconds": "The longest that this attempt may go without a report.",
}
_ALERT_TYPES = [f"alert.{each}" for each in get_args(AlertType)]


class NamedSchedule(TypedDict):
    id: str
    key: str | None


class EnvelopeSchedule(NamedSchedule):
    revision: int


class EnvelopeOccurrence(TypedDict):
    id: str
    plannedFor: Timestamp
    origin: Origin
    timeZone: NotRequired[str]
    localTime: NotRequired[str]


class Envelope(TypedDict):
    type: Literal["schedule.due"]
    timestamp: Timestamp
    schedule: EnvelopeSchedule
    occurrence: EnvelopeOccurrence
    data: Any


class AlertCauseDocument(TypedDict):
    detail: str
    count: int


class AlertData(TypedDict):
    causes: list[AlertCauseDocument]
    project: str
    count: int
    firstAt: Timestamp
    lastAt: Timestamp
    schedules: Annotated[list[NamedSchedule], Field(max_length=NAMED_PER_NOTICE)]
    endpoints: Annotated[list[str], Field(max_length=NAMED_PER_NOTICE)]


class Alert(TypedDict):
    type: Annotated[str, Field(json_schema_extra={"enum": [*_ALERT_TYPES]})]
    timestamp: Timestamp
    data: AlertData


class Webhook(NamedTuple):
    name: str
    summary: str
    body: type

    def describe(self, schema: dict[str, Any]) -> dict[str, Any]:
        return {
            "summary": self.summary,
            "security": [],
            "parameters": [
                {
                    "name": name,
                    "in": "header",
                    "required": name in _HEADERS,
                    "description": about,
                    "schema": {"type": "string"},
                }
                for name, about in (_HEADERS | _CALLBACK_HEADERS).items()
            ],
            "requestBody": {"required": True, "content": {"application/json": {"schema": schema}}},
            "responses": {
                "202": {
                    "description": "With the completion `callback`, the attempt stays open for a report."
                },
                "2XX": {"description": "The occurrence succeeds."},
                "410": {"description": "The occurrence fails, and is not retried."},
                "default": {"description": "The attempt fails, and is retried as `retry` says."},
            },
        }


WEBHOOKS = (
    Webhook("schedule.due", "A schedule's call, with the default `delivery`", Envelope),
    Webhook("alert", "A notice of failures, sent to the project's alert endpoint", Alert),
)
