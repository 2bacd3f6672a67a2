"""One HTTP call for an occurrence: the lease held while it is open, and its record afterwards."""

from typing import Literal

from msgspec import Struct

from duebell.timing.instants import SECOND, Instant

Outcome = Literal["succeeded", "failed", "ambiguous"]

GONE = 410
# Lease, one idle poll and the default first retry delay add up to under 20 s after a node dies.
LEASE = 12 * SECOND


class Reply(Struct, frozen=True):
    outcome: Outcome
    status: int | None = None
    error: str | None = None
    detail: str | None = None
    body: str = ""
    retry_after_ms: int | None = None
    duration_ms: int = 0
    is_final: bool = False  # the job reported that it wants no retry


LEASE_EXPIRED = Reply(
    "ambiguous",
    error="lease_expired",
    detail="The node making this call stopped or lost the database, so the call may have arrived.",
)
SHUTDOWN = Reply(
    "ambiguous",
    error="shutdown",
    detail="The node shut down before an answer came. "
    "It was signalled twice, or --shutdown-grace-seconds ran out.",
)


class Lease(Struct, array_like=True, gc=False):
    """The right to report one attempt. Its id, new at each claim, is the fencing token."""

    id: str
    project_id: str
    occurrence_id: str
    schedule_id: str
    endpoint_id: str
    started_at: Instant
    expires_at: Instant  # real time
    left_open: bool = False  # the test clock moves on without waiting for it


class Attempt(Struct, array_like=True, gc=False):
    occurrence_id: str
    number: int
    id: str
    started_at: Instant
    duration_ms: int
    outcome: Outcome
    response_status: int | None
    error: str | None
    error_detail: str | None
    response_body: str
    # Only for an attempt that was to be reported on.
    accepted_at: Instant | None = None
    message: str | None = None
    report_hash: str | None = None
