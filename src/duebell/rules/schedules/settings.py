"""A schedule's policies, with defaults filled in."""

from functools import lru_cache
from typing import Literal

import msgspec

from duebell.timing.instants import Instant

LatenessPolicy = Literal["skipAhead", "catchUp"]
OverlapPolicy = Literal["skip", "queue", "allow"]
Method = Literal["POST", "PUT", "PATCH", "GET", "DELETE"]
BodyMode = Literal["envelope", "data"]
AmbiguousPolicy = Literal["retry", "stop"]

DEFAULT_STALENESS_SECONDS = 86_400
SHORT_DELIVERY_SECONDS = 30


class Settings(msgspec.Struct, frozen=True, array_like=True):
    """Stored as a JSON array in this order, so a new field goes last and has a default."""

    lateness_policy: LatenessPolicy
    max_staleness_seconds: int | None
    max_attempts: int
    initial_delay_seconds: int = 5
    max_delay_seconds: int = 21_600
    max_age_seconds: int | None = None
    on_ambiguous: AmbiguousPolicy = "retry"
    method: Method = "POST"
    body: BodyMode = "envelope"
    max_duration_seconds: int = SHORT_DELIVERY_SECONDS
    on_overlap: OverlapPolicy = "skip"
    spread_seconds: int = 0
    starts_at: Instant | None = None
    ends_at: Instant | None = None
    max_occurrences: int | None = None
    is_alert: bool = False


ONE_SHOT_DEFAULTS = Settings("catchUp", DEFAULT_STALENESS_SECONDS, max_attempts=10)
REPEATING_DEFAULTS = Settings("skipAhead", None, max_attempts=7)
# Stands in for damaged text, so that the schedule can still be read, disabled and replaced.
UNREADABLE = Settings("skipAhead", None, max_attempts=1)


@lru_cache(maxsize=1024)
def write_settings(settings: Settings) -> str:
    return msgspec.json.encode(settings).decode()


@lru_cache(maxsize=1024)
def read_settings(text: str) -> Settings:
    try:
        return msgspec.json.decode(text, type=Settings)
    except msgspec.DecodeError:
        return UNREADABLE
