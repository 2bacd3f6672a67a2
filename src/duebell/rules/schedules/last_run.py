"""A schedule's latest run, which outlives its history."""

from duebell.rules.occurrences.occurrence import Occurrence, State
from duebell.rules.occurrences.owed import ended_badly
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.schedule import Schedule
from duebell.timing.instants import Instant


def note_last_run(schedule: Schedule, occurrence: Occurrence) -> None:
    """An open attempt is noted as a success, to spare most runs a second write. `last_run` knows that."""
    was_claimed = occurrence.shown_locally is not None  # even if that attempt was taken back
    has_run = occurrence.attempt_count or was_claimed or ended_badly(occurrence)
    if (
        has_run
        and occurrence.planned_for >= (schedule.last_run_for or 0)
        and occurrence.planned_for <= occurrence.due_at
    ):
        schedule.last_run_for = occurrence.planned_for
        schedule.last_run_state = "succeeded" if occurrence.state == "dispatching" else occurrence.state


def last_run(agenda: Agenda) -> tuple[Instant, State] | None:
    planned_for, state = agenda.schedule.last_run_for, agenda.schedule.last_run_state
    if planned_for is None or state is None:
        return None
    open_times = [each.planned_for for each in agenda.in_states("dispatching")]
    is_open = planned_for in open_times or (agenda.is_partial and bool(open_times))
    return planned_for, "dispatching" if is_open and state == "succeeded" else state
