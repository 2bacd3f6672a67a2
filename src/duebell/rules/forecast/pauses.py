"""The runs of schedules whose pause ends by itself."""

from duebell.rules.context import Context
from duebell.rules.forecast.runs import Cohort
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.plan import Plan
from duebell.rules.schedules.planning import UNCOMPUTABLE, time_after_pause
from duebell.rules.schedules.schedule import Schedule
from duebell.timing.instants import MINUTE, SECOND, Instant


def cohort_after_pause(schedule: Schedule, end: Instant, context: Context) -> Cohort | None:
    """Of the one occurrence that it will plan on resuming, if that is due before `end`."""
    try:
        plan = Plan(schedule, context)
        time = time_after_pause(Agenda(schedule, []), plan, context)
        # A one-shot whose time passes in the pause is due when that ends.
        if time is None or (due_at := max(plan.due_at(time), schedule.paused_until or 0)) >= end:
            return None
    except UNCOMPUTABLE:  # it will be disabled
        return None
    due_at -= due_at % (SECOND if schedule.every_seconds else MINUTE)
    return Cohort(
        schedule.endpoint_id,
        True,
        True,
        due_at,
        time.at,
        schedule.every_seconds,
        schedule.cron,
        schedule.time_zone,
        schedule.settings,
        schedule.times_due if schedule.has_end else 0,
        schedule.skips,
        1,
    )
