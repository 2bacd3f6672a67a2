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
Reason = Literal["late", "replaced", "cancelled", "paused", "moved", "disabled", "skipped", "expired"]
Origin = Literal["schedule", "trigger", "replay"]
Hold = Literal[
    "endpoint_paused",
    "endpoint_down",
    "endpoint_limit",
    "previous_run",
    "project_limit",
    "project_suspended",
    "no_worker",
    "server",
]
# Which rule on late starts skipped it.
LateRule = Literal["next_time_came", "too_late", "earlier_waiting"]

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
    match: LocalTime | None = None  # under a calendar: the latest unmoved match that lands on this time
    shown_locally: str | None = None  # from its first claim: the envelope's zone and local time, or empty
    own_data: str | None = None  # of a trigger, in place of the schedule's
    is_backfill: bool = False
    replay_of: str | None = None
    held_by: Hold | None = None
    late_rule: LateRule | None = None
    missed_count: int | None = None
    owed_at: Instant | None = None  # real time; set while its planned time is owed
    dismissed_at: Instant | None = None
    last_error: str | None = None  # in words, for an alert
    traceparent: str | None = None  # of the request for a trigger or replay

    def skip_as_late(self, rule: LateRule, now: Instant) -> None:
        self.settle("skipped_stale", now, "late")
        self.late_rule = rule

    def give_up(self, now: Instant) -> None:
        self.settle("ambiguous" if self.last_outcome == "ambiguous" else "terminal_failed", now)

    def settle(self, state: State, now: Instant, reason: Reason | None = None) -> None:
        self.state = state
        self.reason = reason
        self.settled_at = now
        self.owed_at = None  # a late success ends a debt
        self.wake_at = self.kept_settings = self.kept_data = self.retry_after = None
