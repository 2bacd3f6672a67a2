"""When a finished schedule may be forgotten."""

from duebell.definition.stored import UNREADABLE
from duebell.rules.occurrences.lateness import staleness_window
from duebell.rules.schedules.agenda import Agenda
from duebell.timing.instants import SECOND, Instant


def may_be_forgotten(agenda: Agenda, now: Instant) -> bool:
    """One with a key is remembered for as long as putting the same definition again would run something."""
    schedule, settings = agenda.schedule, agenda.settings
    if any(occurrence.settled_at is None for occurrence in agenda.occurrences):
        return False
    if schedule.key is None or agenda.has_expired(now):
        return True
    last_time = schedule.at if schedule.kind == "at" else settings.ends_at
    if last_time is None or settings is UNREADABLE:
        return False
    last_due_at = max(last_time, schedule.started_through or 0) + settings.spread_seconds * SECOND
    return now - last_due_at > staleness_window(settings)
