"""Keep one occurrence planned: start a plan, and move it on as its times come."""

from msgspec import DecodeError

from duebell.rules.context import Context
from duebell.rules.occurrences.lateness import can_catch_up
from duebell.rules.occurrences.occurrence import Occurrence
from duebell.rules.occurrences.overlap import overlap_verdict
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.follow_up import follow_up
from duebell.rules.schedules.plan import Plan
from duebell.rules.schedules.schedule import LIVE_STATUSES, Schedule
from duebell.rules.schedules.sweeps import follow_schedule
from duebell.rules.schedules.zone_changes import follow_zone_rules, stamp_zone_rules
from duebell.timing.instants import Instant
from duebell.timing.timetable import Time
from duebell.timing.zones import Tzdata

# What computing with a damaged row can raise. TimingError is a ValueError.
UNCOMPUTABLE = (ValueError, ArithmeticError, DecodeError)


def bring_up_to_date(agenda: Agenda, context: Context) -> None:
    """Apply what time, zone data and an unfinished sweep have done to a schedule. Every rule starts here."""
    follow_schedule(agenda, context.now)
    if agenda.schedule.status not in LIVE_STATUSES:
        return
    if damaged := agenda.damaged_part:
        disable(agenda, f"The stored {damaged} cannot be read.", context)
        agenda.stop_retries(agenda.occurrences, "disabled", context.now)
        return
    try:
        follow_zone_rules(agenda, context)
        planned = agenda.planned
        if planned is not None and planned.due_at <= context.now:
            _come_due(agenda, planned, context)
    except UNCOMPUTABLE as error:
        disable(agenda, str(error), context)


def disable(agenda: Agenda, cause: str, context: Context) -> None:
    schedule = agenda.schedule
    for occurrence in agenda.unstarted_times:
        occurrence.settle("cancelled", context.now, "disabled")
    schedule.set_status("disabled_invalid", context.now)
    schedule.zone_rules = None
    follow_up(agenda, context.now)
    context.emit(
        "schedule.disabled_invalid", schedule.project_id, schedule.id, key=schedule.key, detail=cause
    )


def started_through(schedule: Schedule, tzdata: Tzdata) -> Instant:
    """No time at or before this may be planned again."""
    if schedule.started_through is None:
        return -1
    if schedule.started_local is None or schedule.time_zone is None:
        return schedule.started_through
    return max(schedule.started_through, tzdata.resolve(schedule.time_zone, schedule.started_local))


def start_plan(
    agenda: Agenda, context: Context, due: Occurrence | None = None, planned: Occurrence | None = None
) -> None:
    """Plan a schedule that has nothing waiting.

    `due` and `planned` were waiting under the definition before; times that this one also matches carry over.
    """
    schedule = agenda.schedule
    stamp_zone_rules(schedule, context.tzdata)
    if schedule.status != "active":
        return
    schedule.plan_count += 1
    plan = Plan(schedule, context.tzdata)
    floor = started_through(schedule, context.tzdata)
    if due is not None and (carried := plan.matching(due.planned_for)):
        if plan.due_at(carried) <= context.now:
            agenda.add_time("due", carried, plan.due_at(carried))
            floor = max(floor, carried.at)
        else:  # a longer spread has put it back in the future, and it counts when it comes again
            schedule.times_due -= 1
            planned = due
    time = _first_time(schedule, plan, floor, context.now)
    # Spread keeps a run planned after its nominal time; a shorter spread must not drop that run.
    if planned is not None and floor < planned.planned_for <= context.now:
        time = plan.matching(planned.planned_for) or time
    _plan(agenda, plan, time, context)
    bring_up_to_date(agenda, context)
    follow_up(agenda, context.now)


def _first_time(schedule: Schedule, plan: Plan, floor: Instant, now: Instant) -> Time | None:
    if schedule.kind == "at":
        return plan.after(floor)
    floor = max(floor, schedule.anchor)
    time = plan.first_to_come(now)
    return plan.after(floor) if time and time.at <= floor else time


def _has_times_left(agenda: Agenda) -> bool:
    limit = agenda.settings.max_occurrences
    return limit is None or agenda.schedule.times_due < limit


def _plan(agenda: Agenda, plan: Plan, time: Time | None, context: Context) -> None:
    if time is not None and _has_times_left(agenda):
        agenda.add_time("planned", time, plan.due_at(time))
        agenda.schedule.tzdata_version = context.tzdata.version


def _come_due(agenda: Agenda, occurrence: Occurrence, context: Context) -> None:
    schedule, now = agenda.schedule, context.now
    if schedule.kind == "at":
        schedule.times_due += 1
        occurrence.state = "due"
        return
    plan = Plan(schedule, context.tzdata)
    following = plan.after(occurrence.planned_for)
    _join_queue(agenda, occurrence, now)
    if following is not None and plan.due_at(following) <= now and _has_times_left(agenda):
        _recover_from_outage(agenda, occurrence, plan, context)
        following = plan.first_to_come(now)
    _plan(agenda, plan, following, context)
    follow_up(agenda, now)


def _waiting_time(agenda: Agenda) -> Occurrence | None:
    """The time that has come and had no attempt. One whose first attempt was taken back is such a time."""
    taken_back = (each for each in agenda.in_states("retry_wait") if not each.attempt_count)
    return agenda.due or next((each for each in taken_back if each.origin == "schedule"), None)


def _join_queue(agenda: Agenda, occurrence: Occurrence, now: Instant) -> None:
    """Make it due. Only one planned time may wait, so this or an older one may be skipped."""
    older = _waiting_time(agenda)
    agenda.schedule.times_due += 1
    occurrence.state = "due"
    if older is not None:
        loser = occurrence if can_catch_up(agenda.settings, older.due_at, now) else older
        loser.settle("skipped_stale", now, "late")
    if occurrence.state == "due" and overlap_verdict(agenda, occurrence) == "skip":
        occurrence.settle("skipped_overlap", now)


def _recover_from_outage(agenda: Agenda, occurrence: Occurrence, plan: Plan, context: Context) -> None:
    """Later times have come as well. They get no rows, so a year's outage costs no more than a minute's."""
    now, settings = context.now, agenda.settings
    occurrence.missed_through = now
    waiting = _waiting_time(agenda)
    if waiting is not None:
        if can_catch_up(settings, waiting.due_at, now):
            return
        waiting.settle("skipped_stale", now, "late")
    newest = plan.last_come(now) if settings.lateness_policy == "catchUp" else None
    if newest is not None and can_catch_up(settings, plan.due_at(newest), now):
        _join_queue(agenda, agenda.add_time("planned", newest, plan.due_at(newest)), now)
