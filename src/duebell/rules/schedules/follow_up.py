"""What every change to an agenda ends with."""

from duebell.rules.occurrences.overlap import release_queued, shorten_retries
from duebell.rules.schedules.agenda import Agenda
from duebell.timing.instants import Instant


def follow_up(agenda: Agenda, now: Instant) -> None:
    """Complete a schedule that has nothing left, or let what is left take its turn."""
    for occurrence in agenda.occurrences:
        if occurrence.settled_at is None:
            release_queued(agenda)
            shorten_retries(agenda)
            return
    if agenda.schedule.status == "active":
        agenda.schedule.set_status("completed", now)
