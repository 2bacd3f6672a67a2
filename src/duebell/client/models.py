"""What the API answers, under Python names. Instants are datetimes in UTC."""

from datetime import datetime
from typing import Any, Generic, Literal, TypeVar

from msgspec import Struct

from duebell.client.definition import ScheduleSettings

Item = TypeVar("Item")

# For arguments. In an answer each is any `str`, since a newer server may know more values.
Status = Literal["active", "paused", "cancelled", "completed", "disabled_invalid"]
Kind = Literal["at", "every", "cron"]
State = Literal[
    "planned",
    "due",
    "dispatching",
    "retry_wait",
    "succeeded",
    "terminal_failed",
    "ambiguous",
    "skipped_stale",
    "skipped_overlap",
    "cancelled",
]
Scope = Literal["schedules:read", "schedules:write", "endpoints:read", "endpoints:write", "endpoints:claim"]


class Model(Struct, frozen=True, rename="camel", omit_defaults=True):
    """Fields that a newer server adds are ignored."""


class Page(Model, Generic[Item], frozen=True):
    items: list[Item]
    next_cursor: str | None


class Advice(Model, frozen=True):
    code: str
    detail: str


class FieldError(Model, frozen=True):
    pointer: str
    detail: str


class Problem(Model, frozen=True):
    status: int
    code: str
    detail: str
    errors: list[FieldError] = []


class Recurrence(Model, frozen=True):
    kind: str
    at: datetime | None = None
    local_time: str | None = None
    every_seconds: int | None = None
    cron: str | None = None
    time_zone: str | None = None


class Actor(Model, frozen=True):
    type: str
    id: str | None
    name: str | None


class Stop(Model, frozen=True):
    """When a schedule was paused or cancelled, and by whom."""

    at: datetime
    actor: Actor | None


class LastRun(Model, frozen=True):
    planned_for: datetime
    state: str


class Schedule(ScheduleSettings, frozen=True, omit_defaults=True):
    id: str
    key: str | None
    status: str
    paused_by_file: str | None
    revision: int
    etag: str
    endpoint: str
    recurrence: Recurrence
    next_run_at: datetime | None
    last_run: LastRun | None
    paused_until: datetime | None
    stopped: Stop | None
    skips: list[datetime]
    version: int | None
    tzdata_version: str
    description: str | None
    labels: dict[str, str]
    data: Any
    created_at: datetime
    updated_at: datetime
    # The shortest request that makes it, under the API's names. Lists and batches need `include`.
    definition: dict[str, Any] | None = None


class OpenAttempt(Model, frozen=True):
    id: str
    number: int
    started_at: datetime
    accepted_at: datetime | None
    last_heartbeat_at: datetime | None
    deadline_at: datetime | None
    message: str | None


class Occurrence(Model, frozen=True):
    id: str
    schedule: str
    endpoint: str
    revision: int
    state: str
    reason: str | None
    planned_for: datetime
    due_at: datetime
    origin: str
    attempt_count: int
    next_attempt_at: datetime | None
    missed_through: datetime | None
    settled_at: datetime | None
    replayed_as: str | None
    replay_of: str | None
    held_by: str | None
    late_rule: str | None
    missed_count: int | None
    owed: bool
    dismissed_at: datetime | None
    open_attempt: OpenAttempt | None


class Attempt(Model, frozen=True):
    id: str
    occurrence: str
    number: int
    started_at: datetime
    duration_ms: int
    outcome: str
    response_status: int | None
    error: str | None
    error_detail: str | None
    response_body: str
    accepted_at: datetime | None
    message: str | None


class Event(Model, frozen=True):
    id: str
    type: str
    actor: Actor | None
    schedule: str | None
    created_at: datetime
    data: dict[str, Any]


class Circuit(Model, frozen=True):
    state: str
    consecutive_failures: int
    down_since: datetime | None
    next_probe_at: datetime | None


class Auth(Model, frozen=True):
    token_url: str
    client_id: str
    scope: str | None
    audience: str | None


class Certificate(Model, frozen=True):
    subject: str
    expires_at: datetime


class Endpoint(Model, frozen=True):
    id: str
    name: str | None
    owner: str | None  # the schedules file that declares it
    url: str
    url_hidden: bool  # `url` is only its origin, as the rest may hold a secret
    description: str | None
    headers: dict[str, str]
    secret_headers: list[str]
    secret_values: list[str]
    auth: Auth | None
    client_certificate: Certificate | None
    old_secrets_end_at: list[datetime]
    max_concurrency: int
    max_per_second: int | None
    circuit_breaker: bool
    paused: bool
    status: str
    circuit: Circuit
    open_calls: int
    accepted_calls: int
    mode: str
    last_claim_at: datetime | None
    created_at: datetime
    updated_at: datetime


class Limits(Model, frozen=True):
    max_schedules: int | None
    max_endpoints: int | None
    max_calls_per_second: int | None
    max_concurrency: int | None


class Project(Model, frozen=True):
    id: str
    name: str
    limits: Limits
    suspended: bool
    allowed_destinations: list[str] | None
    created_at: datetime


class Key(Model, frozen=True):
    id: str
    project: str
    scopes: list[str]
    description: str | None
    admin: bool
    expires_at: datetime | None
    key_prefix: str | None
    last_used_at: datetime | None
    created_at: datetime
    metrics: bool = False
    endpoint: str | None = None
