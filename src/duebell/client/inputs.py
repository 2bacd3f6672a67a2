"""The keyword arguments that describe endpoints, and the types of times. None counts as absent."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Literal, TypedDict

Duration = timedelta | int  # seconds
Instant = datetime | str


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
