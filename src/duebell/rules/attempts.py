"""What an attempt came to."""

from typing import Literal

import msgspec

Outcome = Literal["succeeded", "failed", "ambiguous"]


class Reply(msgspec.Struct, frozen=True):
    outcome: Outcome
    status: int | None = None
    error: str | None = None
    detail: str | None = None
    body: str = ""
    retry_after_ms: int | None = None
    duration_ms: int = 0
