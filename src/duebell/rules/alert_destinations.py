"""Where a project's alerts go, and how the latest one fared."""

from typing import Literal

import msgspec

from duebell.rules.occurrences.attempts import Outcome
from duebell.rules.occurrences.occurrence import Occurrence
from duebell.timing.instants import Instant

Format = Literal["json", "slack", "email"]
DEFAULT_DESTINATION = "default"


class Destination(msgspec.Struct, array_like=True, gc=False):
    project_id: str
    name: str
    format: Format
    endpoint_id: str  # for Slack and mail, one of its own
    labels: str  # JSON: each `name=value` that a schedule must have
    created_at: Instant
    updated_at: Instant
    last_at: Instant | None = None
    last_outcome: Outcome | None = None
    last_error: str | None = None
    last_occurrence_id: str | None = None
    is_reported: bool = False  # as broken, to the others


def note_delivery(destination: Destination, notice: Occurrence, now: Instant) -> bool:
    """After an attempt. Says whether the others should now be told that it is broken."""
    destination.last_at, destination.last_occurrence_id = now, notice.id
    destination.last_outcome, destination.last_error = notice.last_outcome, notice.last_error
    if notice.last_outcome == "succeeded":
        destination.is_reported = False
    # One failure that a retry mends is not worth an alert.
    elif not destination.is_reported and (notice.attempt_count > 1 or notice.settled_at is not None):
        destination.is_reported = True
        return True
    return False
