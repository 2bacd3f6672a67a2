"""Whether a first attempt is too late to start."""

from duebell.definition.settings import DEFAULT_STALENESS_SECONDS, Settings
from duebell.rules.context import Context
from duebell.rules.occurrences.occurrence import LateRule, Occurrence
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.plan import Plan
from duebell.timing.instants import MINUTE, SECOND, Instant


def staleness_window(settings: Settings) -> int:
    return (settings.max_staleness_seconds or DEFAULT_STALENESS_SECONDS) * SECOND


def can_catch_up(settings: Settings, due_at: Instant, now: Instant) -> bool:
    return settings.lateness_policy == "catchUp" and now - due_at <= staleness_window(settings)


def late_rule(agenda: Agenda, occurrence: Occurrence, context: Context) -> LateRule | None:
    """None while it may still start."""
    if occurrence.origin != "schedule":
        return None
    settings = agenda.settings
    too_late: LateRule | None = (
        "too_late" if context.now - occurrence.due_at > staleness_window(settings) else None
    )
    if settings.lateness_policy == "catchUp":
        return too_late
    if not too_late and context.now - occurrence.planned_for < MINUTE:
        return None  # times are at least a minute apart, so a rush need not look up each next one
    next_due_at = _next_due_at(agenda, occurrence, context)
    if next_due_at is not None and next_due_at <= context.now:
        return "next_time_came"
    return too_late if next_due_at is None or settings.max_staleness_seconds is not None else None


def _next_due_at(agenda: Agenda, occurrence: Occurrence, context: Context) -> Instant | None:
    if agenda.planned is None:
        return None
    # Not simply the planned one's: a time carried over to a denser expression has others in between.
    plan = Plan(agenda.schedule, context)
    following = plan.after(occurrence.planned_for)
    return plan.due_at(following) if following else None
