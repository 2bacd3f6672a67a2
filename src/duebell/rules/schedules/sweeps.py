"""Pass a cancel or a replace on to the occurrences that wait.

Those that a partial agenda leaves out are swept afterwards, a slice at a time. One that the worker meets
first is brought into line then, so none runs as if nothing had changed.
"""

from msgspec import Struct

from duebell.rules.context import Context
from duebell.rules.occurrences.occurrence import WAITING, State
from duebell.rules.refusals import Refusal
from duebell.rules.schedules.agenda import Agenda
from duebell.timing.instants import Instant


class Sweep(Struct, array_like=True, gc=False):
    """A schedule whose occurrences have yet to be brought into line or, if it is gone, erased."""

    schedule_id: str
    project_id: str
    # The last occurrence that was reached.
    state: State = WAITING[0]
    planned_for: Instant = -1
    occurrence_id: str = ""


def pass_on_change(agenda: Agenda, context: Context) -> None:
    follow_schedule(agenda, context.now)
    if agenda.lacks_waiting:
        context.sweeps.append(agenda.schedule.id)


def follow_schedule(agenda: Agenda, now: Instant) -> None:
    schedule = agenda.schedule
    for occurrence in agenda.occurrences:
        if schedule.status == "cancelled":
            if occurrence.state in WAITING:
                occurrence.settle("cancelled", now, "cancelled")
        elif occurrence.origin != "schedule" and occurrence.state == "due":
            occurrence.endpoint_id, occurrence.revision = schedule.endpoint_id, schedule.revision


def refuse_if_being_cancelled(agenda: Agenda) -> None:
    """Reviving the schedule now would revive the occurrences that the sweep has not reached."""
    if agenda.lacks_waiting and agenda.schedule.status == "cancelled":
        raise Refusal("unavailable", "Its waiting runs are still being cancelled. Try again shortly.")
