"""A schedule with its unsettled occurrences: the unit that every rule reads and changes."""

from msgspec import Struct

from duebell.rules.context import Context
from duebell.rules.occurrences.occurrence import RUNNING, Occurrence, Origin, Reason, State
from duebell.rules.schedules.schedule import Schedule
from duebell.rules.schedules.settings import Settings, read_settings
from duebell.timing.instants import Instant
from duebell.timing.timetable import Time


class Agenda(Struct, gc=False):
    schedule: Schedule
    occurrences: list[Occurrence]  # every unsettled one, and perhaps some that have settled

    @property
    def settings(self) -> Settings:
        return read_settings(self.schedule.settings)

    @property
    def planned(self) -> Occurrence | None:
        for occurrence in self.occurrences:
            if occurrence.state == "planned":
                return occurrence
        return None

    @property
    def due(self) -> Occurrence | None:
        """The one planned time that has come and not started."""
        for occurrence in self.occurrences:
            if occurrence.state == "due" and occurrence.origin == "schedule":
                return occurrence
        return None

    def find(self, occurrence_id: str | None) -> Occurrence | None:
        for occurrence in self.occurrences:
            if occurrence.id == occurrence_id:
                return occurrence
        return None

    def in_states(self, *states: State) -> list[Occurrence]:
        return [occurrence for occurrence in self.occurrences if occurrence.state in states]

    def settings_of(self, occurrence: Occurrence) -> Settings:
        return read_settings(occurrence.kept_settings or self.schedule.settings)

    def data_of(self, occurrence: Occurrence) -> str | None:
        return occurrence.kept_data if occurrence.kept_settings else self.schedule.data

    def add(
        self, state: State, time: Time, due_at: Instant, context: Context, origin: Origin = "schedule"
    ) -> Occurrence:
        schedule = self.schedule
        occurrence = Occurrence(
            context.new_id("occ"),
            schedule.project_id,
            schedule.id,
            schedule.endpoint_id,
            schedule.revision,
            origin,
            state,
            time.at,
            time.local,
            due_at,
            wake_at=due_at,
        )
        self.occurrences.append(occurrence)
        schedule.last_occurrence_id = occurrence.id
        return occurrence

    def stop_retries(self, occurrences: list[Occurrence], reason: Reason, now: Instant) -> None:
        for occurrence in occurrences:
            if occurrence.state == "retry_wait":
                occurrence.settle("cancelled", now, reason)
            elif occurrence.state == "dispatching":
                occurrence.reason = reason

    def follow_up_settled(self, now: Instant) -> None:
        """Follow up on settled occurrences: wake those queued behind them, and complete a spent schedule."""
        unsettled = [occurrence for occurrence in self.occurrences if occurrence.settled_at is None]
        if not unsettled:
            if self.schedule.status == "active":
                self.schedule.set_status("completed", now)
            return
        for occurrence in unsettled:
            if occurrence.wake_at is None and occurrence.state == "due" and not self.in_states(*RUNNING):
                occurrence.wake_at = occurrence.due_at
