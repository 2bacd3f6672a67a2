"""Move waiting occurrences when their zone's rules have changed."""

from duebell.rules.context import Context
from duebell.rules.occurrences.occurrence import UNSTARTED, Occurrence
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.follow_up import follow_up
from duebell.rules.schedules.plan import Plan
from duebell.rules.schedules.schedule import Schedule
from duebell.rules.schedules.skips import refresh_skips
from duebell.timing.instants import Instant, format_instant, format_local
from duebell.timing.timetable import Time
from duebell.timing.zones import Tzdata


def stamp_zone_rules(schedule: Schedule, tzdata: Tzdata) -> None:
    schedule.tzdata_version = tzdata.version
    zone = schedule.time_zone
    schedule.zone_rules = tzdata.fingerprint(zone) if zone else None
    # A one-shot that has started goes on showing the instant at which it did.
    keeps_instant = schedule.at is not None and schedule.started_local == schedule.local_time
    if zone and schedule.local_time is not None and not keeps_instant:
        schedule.at = tzdata.resolve(zone, schedule.local_time)


def follow_zone_name(schedule: Schedule, tzdata: Tzdata) -> None:
    if schedule.time_zone is not None:
        schedule.time_zone = tzdata.current_name(schedule.time_zone)


def follow_zone_rules(agenda: Agenda, context: Context) -> None:
    """Keep each local time and give it its new instant, or raise TimingError."""
    schedule, tzdata = agenda.schedule, context.tzdata
    zone = schedule.time_zone
    if zone is None or schedule.zone_rules == tzdata.fingerprint(zone):
        return
    plan = Plan(schedule, context)
    plan.after(context.now)  # finds a lost zone or an unreadable expression now, not at the next run
    for occurrence in agenda.in_states(*UNSTARTED):
        if occurrence.local_time is not None:
            time = Time(tzdata.resolve(zone, occurrence.local_time), occurrence.local_time, occurrence.match)
            if time.at != occurrence.planned_for:
                _announce(schedule, occurrence, format_local(occurrence.local_time), time.at, context)
            _move(agenda, occurrence, time, plan, context)
    stamp_zone_rules(schedule, tzdata)
    refresh_skips(agenda, plan, context.now)


def _move(agenda: Agenda, occurrence: Occurrence, time: Time, plan: Plan, context: Context) -> None:
    # Spread depends on the gap to the next time, so this can differ even where the time itself stays.
    due_at = plan.due_at(time)
    if (time.at, due_at) == (occurrence.planned_for, occurrence.due_at):
        return
    occurrence.planned_for = time.at
    occurrence.due_at = occurrence.wake_at = due_at
    if occurrence.state == "planned":
        _keep_within_bounds(agenda, occurrence, plan, context)
    elif agenda.schedule.kind == "at" and due_at > context.now:
        occurrence.state = "planned"
        agenda.schedule.times_due -= 1


def _keep_within_bounds(agenda: Agenda, planned: Occurrence, plan: Plan, context: Context) -> None:
    """startsAt and endsAt are instants and stay put, so a time can move across one."""
    first = plan.after(planned.planned_for - 1)
    if first is None or first.at != planned.planned_for:
        planned.settle("cancelled", context.now, "moved")
        if first is not None:
            agenda.add_time("planned", first, plan.due_at(first))
        follow_up(agenda, context.now)


def _announce(schedule: Schedule, occurrence: Occurrence, local: str, at: Instant, context: Context) -> None:
    context.emit(
        "schedule.replanned",
        schedule.project_id,
        schedule.id,
        occurrence=occurrence.id,
        timeZone=schedule.time_zone,
        localTime=local,
        oldPlannedFor=format_instant(occurrence.planned_for),
        newPlannedFor=format_instant(at),
        oldTzdataVersion=schedule.tzdata_version,
        newTzdataVersion=context.tzdata.version,
    )
