"""Whether a first attempt is too late to start."""

from duebell.definition.settings import DEFAULT_STALENESS_SECONDS, Settings
from duebell.rules.context import Context
from duebell.rules.occurrences.occurrence import Occurrence
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.plan import Plan
from duebell.timing.instants import MINUTE, SECOND, Instant


def staleness_window(settings: Settings) -> int:
    return (settings.max_staleness_seconds or DEFAULT_STALENESS_SECONDS) * SECOND


def can_catch_up(settings: Settings, due_at: Instant, now: Instant) -> bool:
    return settings.lateness_policy == "catchUp" and now - due_at <= staleness_window(settings)


def is_stale(agenda: Agenda, occurrence: Occurrence, context: Context) -> bool:
    if occurrence.origin != "schedule":
        return False
    settings = agenda.settings
    outside_window = context.now - occurrence.due_at > staleness_window(settings)
    if settings.lateness_policy == "catchUp":
        return outside_window
    if not outside_window and context.now - occurrence.planned_for < MINUTE:
        return False  # times are at least a minute apart, so a rush need not look up each next one
    next_due_at = _next_due_at(agenda, occurrence, context)
    if next_due_at is None:
        return outside_window
    return next_due_at <= context.now or (outside_window and settings.max_staleness_seconds is not None)


def _next_due_at(agenda: Agenda, occurrence: Occurrence, context: Context) -> Instant | None:
    if agenda.planned is None:
        return None
    # Not simply the planned one's: a time carried over to a denser expression has others in between.
    plan = Plan(agenda.schedule, context.tzdata)
    following = plan.after(occurrence.planned_for)
    return plan.due_at(following) if following else None
