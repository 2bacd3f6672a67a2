"""The keyword arguments that describe schedules and endpoints. None counts as absent."""

from collections.abc import Mapping
from datetime import datetime, timedelta, tzinfo
from typing import Any, TypedDict

from duebell.client.models import AmbiguousPolicy, BodyMode, LatenessPolicy, Method, OverlapPolicy

Duration = timedelta | int  # seconds
Instant = datetime | str


class Lateness(TypedDict, total=False):
    policy: LatenessPolicy | None
    max_staleness: Duration | None


class DeliveryOptions(TypedDict, total=False):
    method: Method | None
    body: BodyMode | None
    max_duration: Duration | None
    on_overlap: OverlapPolicy | None


class Retry(TypedDict, total=False):
    max_attempts: int | None
    initial_delay: Duration | None
    max_delay: Duration | None
    max_age: Duration | None
    on_ambiguous: AmbiguousPolicy | None


class Timing(TypedDict, total=False):
    """Exactly one of `at`, `delay`, `every` and `cron`. A naive `at` is a local time in `time_zone`."""

    at: Instant | None
    delay: Duration | None
    every: Duration | None
    cron: str | None
    time_zone: str | tzinfo | None
    starts_at: Instant | None
    ends_at: Instant | None
    max_occurrences: int | None
    spread: Duration | None


class Definition(Timing, total=False):
    """Exactly one of `endpoint` (an id) and `url`."""

    endpoint: str | None
    url: str | None
    description: str | None
    labels: Mapping[str, str] | None
    data: Any
    paused: bool | None
    lateness: Lateness | None
    delivery: DeliveryOptions | None
    retry: Retry | None


class EndpointSettings(TypedDict, total=False):
    name: str | None
    description: str | None
    headers: Mapping[str, str] | None
    secret_headers: Mapping[str, str] | None
    secret_values: Mapping[str, str] | None
    max_concurrency: int | None
    max_per_second: int | None
    circuit_breaker: bool | None
