"""Move waiting occurrences when their zone's rules have changed."""

from duebell.rules.agenda import Agenda
from duebell.rules.context import Context
from duebell.rules.occurrences import UNSTARTED
from duebell.rules.plan import Plan
from duebell.rules.schedules import Schedule
from duebell.timing.instants import format_instant, format_local
from duebell.timing.timetable import Time
from duebell.timing.zones import Tzdata


def stamp_zone_rules(schedule: Schedule, tzdata: Tzdata) -> None:
    schedule.tzdata_version = tzdata.version
    zone = schedule.time_zone
    schedule.zone_rules = tzdata.fingerprint(zone) if zone else None
    if zone and schedule.local_time is not None and schedule.started_local != schedule.local_time:
        schedule.at = tzdata.resolve(zone, schedule.local_time)


def follow_zone_rules(agenda: Agenda, context: Context) -> None:
    """Keep each local time and give it its new instant, or raise TimingError."""
    schedule, tzdata = agenda.schedule, context.tzdata
    zone = schedule.time_zone
    if zone is None or schedule.zone_rules == tzdata.fingerprint(zone):
        return
    plan = Plan(schedule, tzdata)
    plan.after(context.now)  # finds a lost zone or an unreadable expression now, not at the next run
    for occurrence in agenda.in_states(*UNSTARTED):
        if occurrence.local_time is None:
            continue
        time = Time(tzdata.resolve(zone, occurrence.local_time), occurrence.local_time)
        if time.at == occurrence.planned_for:
            continue
        context.emit(
            "schedule.replanned",
            schedule.project_id,
            schedule.id,
            occurrence=occurrence.id,
            timeZone=zone,
            localTime=format_local(occurrence.local_time),
            oldPlannedFor=format_instant(occurrence.planned_for),
            newPlannedFor=format_instant(time.at),
            oldTzdataVersion=schedule.tzdata_version,
            newTzdataVersion=tzdata.version,
        )
        occurrence.planned_for = time.at
        occurrence.due_at = occurrence.wake_at = plan.due_at(time)
    stamp_zone_rules(schedule, tzdata)
