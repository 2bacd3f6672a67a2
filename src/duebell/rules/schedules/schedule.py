"""A schedule as it is stored."""

from typing import Literal

from msgspec import Struct

from duebell.rules.occurrences.occurrence import State
from duebell.timing.errors import TimingError
from duebell.timing.instants import DAY, Instant, LocalTime
from duebell.timing.recurrence import At, Cron, Every, LocalAt, Recurrence

Status = Literal["active", "paused", "cancelled", "completed", "disabled_invalid"]
Kind = Literal["at", "every", "cron"]

LIVE_STATUSES: tuple[Status, ...] = ("active", "paused")


class Schedule(Struct, array_like=True, gc=False):
    id: str
    project_id: str
    key: str | None
    status: Status
    created_at: Instant
    updated_at: Instant
    revision: int = 1
    endpoint_id: str = ""
    kind: Kind = "at"
    at: Instant | None = None
    local_time: LocalTime | None = None
    every_seconds: int | None = None
    cron: str | None = None
    time_zone: str | None = None
    anchor: Instant = 0  # when this recurrence was accepted: the origin of an interval's grid
    settings: str = ""
    has_end: bool = False  # it has endsAt or maxOccurrences; here so that SQL need not read the settings
    description: str | None = None
    labels: str = "{}"
    data: str | None = None
    times_due: int = 0
    # The latest planned time that has started. Its local time is kept too, since new zone rules can move it.
    started_through: Instant | None = None
    started_local: LocalTime | None = None
    last_occurrence_id: str | None = None
    tzdata_version: str = ""
    zone_rules: str | None = None  # fingerprint of the zone rules behind the waiting occurrences
    finished_at: Instant | None = None  # retention counts from here
    plan_count: int = 0  # how often it has been planned afresh: at creation, replace and resume
    planned_through: Instant = 0  # the latest time that any of those plans has reached
    ran_ahead: str | None = None  # JSON: spans of times that started before the clock went back
    paused_by_file: str | None = None  # the name of the schedules file whose pause this is
    paused_until: Instant | None = None
    stop: str | None = None  # JSON: the Stop that paused, cancelled or disabled it. It outlives its event
    wake_at: Instant | None = None  # when it resumes or expires by itself
    calendar: str | None = None  # its name; here so that SQL need not read the settings
    calendar_revision: str | None = None  # behind the waiting occurrences
    is_past_calendar: bool = False  # its plan has passed the calendar's known holidays
    # Unmoved local matches of a calendar: the latest that has started, and the one before the planned time's.
    started_match: LocalTime | None = None
    passed_match: LocalTime | None = None
    started_day: int | None = None  # the latest local date that started in an earlier zone, in days
    skips: str | None = None  # JSON: each pending skip's match and instant
    unskipped_due_at: Instant | None = None  # with skips: the next run
    version: int | None = None  # the highest that a write has brought
    has_requested_runs: bool = False  # ever; so one planned time may have several occurrences
    last_run_for: Instant | None = None
    last_run_state: State | None = None
    traceparent: str | None = None  # of the request that gave it its definition

    @property
    def last_day_started(self) -> int:
        return max(self.started_day or 0, (self.started_local or 0) // DAY)

    @property
    def recurrence(self) -> Recurrence:
        if self.kind == "cron" and self.cron is not None and self.time_zone is not None:
            return Cron(self.cron, self.time_zone)
        if self.kind == "every" and self.every_seconds:
            return Every(self.every_seconds)
        if self.kind == "at" and self.local_time is not None and self.time_zone is not None:
            return LocalAt(self.local_time, self.time_zone)
        if self.kind == "at" and self.at is not None:
            return At(self.at)
        raise TimingError("", "The stored timing is incomplete.")

    def set_recurrence(self, recurrence: Recurrence) -> None:
        self.at = self.local_time = self.every_seconds = self.cron = self.time_zone = None
        match recurrence:
            case At():
                self.kind, self.at = "at", recurrence.at
            case LocalAt():
                self.kind, self.local_time, self.time_zone = "at", recurrence.local, recurrence.time_zone
            case Every():
                self.kind, self.every_seconds = "every", recurrence.seconds
            case Cron():
                self.kind, self.cron, self.time_zone = "cron", recurrence.expression, recurrence.time_zone

    def set_status(self, status: Status, now: Instant) -> None:
        self.status = status
        if status != "paused":
            self.paused_by_file = self.paused_until = None
        if status in ("active", "completed"):
            self.stop = None
        self.updated_at = now
        self.finished_at = now if status in ("cancelled", "completed") else None
