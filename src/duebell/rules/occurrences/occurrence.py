"""One planned run of a schedule."""

from typing import Literal

from msgspec import Struct

from duebell.rules.occurrences.attempts import Outcome
from duebell.timing.instants import Instant, LocalTime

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
Reason = Literal["late", "replaced", "cancelled", "paused", "moved", "disabled"]
Origin = Literal["schedule", "trigger", "replay"]

UNSTARTED: tuple[State, ...] = ("planned", "due")
RUNNING: tuple[State, ...] = ("dispatching", "retry_wait")
WAITING: tuple[State, ...] = ("due", "retry_wait")
UNSETTLED = UNSTARTED + RUNNING
FAILED: tuple[State, ...] = ("terminal_failed", "ambiguous")


class Occurrence(Struct, array_like=True, gc=False):
    id: str
    project_id: str
    schedule_id: str
    endpoint_id: str
    revision: int
    origin: Origin
    state: State
    planned_for: Instant
    local_time: LocalTime | None
    due_at: Instant
    # When the worker should next look at it. None while open, while queued for overlap, and once settled.
    wake_at: Instant | None
    # On an open attempt: why the occurrence will be cancelled if that attempt fails.
    reason: Reason | None = None
    attempt_count: int = 0
    last_outcome: Outcome | None = None
    missed_through: Instant | None = None
    settled_at: Instant | None = None
    replayed_as: str | None = None
    # The definition it started with, copied here once it waits for a retry or the schedule is replaced.
    kept_settings: str | None = None
    kept_data: str | None = None
    retry_after: Instant | None = None  # the receiver asked for no retry before this

    def settle(self, state: State, now: Instant, reason: Reason | None = None) -> None:
        self.state = state
        self.reason = reason
        self.settled_at = now
        self.wake_at = self.kept_settings = self.kept_data = self.retry_after = None
