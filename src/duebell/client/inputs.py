"""The arguments that describe endpoints and projects, and the types of times. None counts as absent."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Literal, NotRequired, TypedDict

Duration = timedelta | int  # seconds
Instant = datetime | str


class AuthOptions(TypedDict):
    """OAuth 2.0 client credentials."""

    token_url: str
    client_id: str
    client_secret: NotRequired[str | None]
    scope: NotRequired[str | None]
    audience: NotRequired[str | None]


class CertificateOptions(TypedDict):
    """Both are PEM text."""

    certificate: str
    private_key: str


class EndpointSettings(TypedDict, total=False):
    mode: Literal["push", "pull"] | None
    name: str | None
    description: str | None
    headers: Mapping[str, str] | None
    secret_headers: Mapping[str, str] | None
    secret_values: Mapping[str, str] | None
    max_concurrency: int | None
    max_per_second: int | None
    circuit_breaker: bool | None
    auth: AuthOptions | None
    client_certificate: CertificateOptions | None


class LimitOptions(TypedDict, total=False):
    max_schedules: int | None
    max_endpoints: int | None
    max_calls_per_second: int | None
    max_concurrency: int | None


class ProjectSettings(TypedDict, total=False):
    limits: LimitOptions | None
    suspended: bool | None
    allowed_destinations: Sequence[str] | None
