"""What every change to an agenda ends with."""

from duebell.rules.occurrences.overlap import release_queued, shorten_retries
from duebell.rules.schedules.agenda import Agenda
from duebell.timing.instants import Instant


def follow_up(agenda: Agenda, now: Instant) -> None:
    """Complete a schedule that has nothing left, or let what is left take its turn."""
    left = {each.state for each in agenda.occurrences if each.settled_at is None}
    if "due" in left:
        release_queued(agenda)
    if "retry_wait" in left:
        shorten_retries(agenda)
    if not left and agenda.schedule.status == "active":
        agenda.schedule.set_status("completed", now)
