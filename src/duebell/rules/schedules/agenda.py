"""A schedule with its unsettled occurrences: the unit that every rule reads and changes."""

from msgspec import Struct

from duebell.definition.settings import Settings
from duebell.definition.stored import UNREADABLE, read_settings
from duebell.definition.stored_json import is_json
from duebell.rules.context import Context
from duebell.rules.occurrences.ids import planned_id, requested_id
from duebell.rules.occurrences.occurrence import UNSTARTED, Occurrence, Origin, Reason, State
from duebell.rules.schedules.schedule import Schedule
from duebell.timing.instants import DAY, Instant
from duebell.timing.timetable import Time

# Once a calendar has no more open dates, every later match lands on its last. They have not all run.
_LONGEST_MOVE = 366 * DAY


class Agenda(Struct, gc=False):
    """When many occurrences wait, the agenda is partial, so that no step costs more as they pile up.

    It then holds the planned time and the due one, those that the step is about, and a few of the oldest in
    each state. So it still tells whether any is running or unsettled.
    """

    schedule: Schedule
    occurrences: list[Occurrence]  # the unsettled ones, and perhaps some that have settled
    is_partial: bool = False
    lacks_waiting: bool = False  # it is partial, and not only because of open attempts

    @property
    def settings(self) -> Settings:
        return read_settings(self.schedule.settings)

    @property
    def damaged_part(self) -> str | None:
        """Nothing may be sent under a definition that cannot be read."""
        if self.settings is UNREADABLE:
            return "settings"
        return None if self.schedule.data is None or is_json(self.schedule.data) else "data"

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
        if occurrence.own_data is not None:
            return occurrence.own_data
        return occurrence.kept_data if occurrence.kept_settings else self.schedule.data

    @property
    def unstarted_times(self) -> list[Occurrence]:
        """The planned occurrence and the due one, which a change to the plan withdraws."""
        return [each for each in self.occurrences if each.state in UNSTARTED and each.origin == "schedule"]

    def keep_definition(self, occurrence: Occurrence) -> None:
        """So that a started occurrence outlives a replace with the definition that it began with."""
        if occurrence.kept_settings is None:
            occurrence.kept_settings, occurrence.kept_data = self.schedule.settings, self.schedule.data

    def add_time(self, state: State, time: Time, due_at: Instant) -> Occurrence:
        schedule = self.schedule
        occurrence = self._add(planned_id(schedule, time), "schedule", state, time, due_at)
        schedule.planned_through = max(schedule.planned_through, time.at)
        occurrence.match = time.match
        return occurrence

    def add_requested(self, origin: Origin, planned_for: Instant, context: Context) -> Occurrence:
        self.schedule.has_requested_runs = True
        id = requested_id(planned_for, context.new_id("occ"))
        occurrence = self._add(id, origin, "due", Time(planned_for, None), context.now)
        occurrence.traceparent = context.traceparent
        return occurrence

    def note_started(self, occurrence: Occurrence) -> None:
        """So that its time is never planned again."""
        schedule = self.schedule
        if occurrence.planned_for >= (schedule.started_through or 0):
            schedule.started_through, schedule.started_local = occurrence.planned_for, occurrence.local_time
        if (match := occurrence.match) is not None and (local := occurrence.local_time) is not None:
            match = match if match - local <= _LONGEST_MOVE else local
            schedule.started_match = max(schedule.started_match or 0, match)

    def scheduled_by(self, occurrence: Occurrence) -> str | None:
        return self.schedule.traceparent if occurrence.origin == "schedule" else occurrence.traceparent

    def has_expired(self, now: Instant) -> bool:
        expires_at = self.settings.expires_at
        return expires_at is not None and now > expires_at

    def stop_retries(self, occurrences: list[Occurrence], reason: Reason, now: Instant) -> None:
        for occurrence in occurrences:
            if occurrence.state == "retry_wait":
                occurrence.settle("cancelled", now, reason)
            elif occurrence.state == "dispatching":
                occurrence.reason = reason

    def _add(self, id: str, origin: Origin, state: State, time: Time, due_at: Instant) -> Occurrence:
        schedule = self.schedule
        occurrence = Occurrence(
            id,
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
        schedule.last_occurrence_id = id
        return occurrence
