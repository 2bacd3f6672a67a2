"""Keep one occurrence planned: start a plan, and move it on as its times come."""

from contextlib import suppress

from msgspec import DecodeError

from duebell.rules.context import Context
from duebell.rules.events import SYSTEM
from duebell.rules.occurrences.lateness import can_catch_up
from duebell.rules.occurrences.occurrence import Occurrence
from duebell.rules.occurrences.overlap import overlap_verdict
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.calendar_changes import follow_calendar, note_planned, stamp_calendar
from duebell.rules.schedules.follow_up import follow_up
from duebell.rules.schedules.history import change_status, keep_earlier, timing_of
from duebell.rules.schedules.missed import count_times
from duebell.rules.schedules.once_per_day import displaced_time, end_of_days_started
from duebell.rules.schedules.plan import Plan
from duebell.rules.schedules.schedule import LIVE_STATUSES, Schedule
from duebell.rules.schedules.skips import carry_over_skips, is_skipped, refresh_skips, settle_skipped
from duebell.rules.schedules.sweeps import follow_schedule, pass_on_change
from duebell.rules.schedules.zone_changes import follow_zone_rules, stamp_zone_rules
from duebell.timing.instants import Instant
from duebell.timing.timetable import Time
from duebell.timing.zones import Tzdata

# What computing with a damaged row can raise. TimingError is a ValueError.
UNCOMPUTABLE = (ValueError, ArithmeticError, DecodeError)


def bring_up_to_date(agenda: Agenda, context: Context) -> None:
    """Apply what time, zone data, calendars and an unfinished sweep have done. Every rule starts here."""
    schedule = agenda.schedule
    follow_schedule(agenda, context.now)
    if schedule.status not in LIVE_STATUSES:
        return
    if damaged := agenda.damaged_part:
        disable(agenda, f"The stored {damaged} cannot be read.", context)
        agenda.stop_retries(agenda.occurrences, "disabled", context.now)
        return
    try:
        follow_zone_rules(agenda, context)
        if schedule.calendar is not None:
            follow_calendar(agenda, context)
        if schedule.paused_until is not None and schedule.paused_until <= context.now:
            _resume_by_itself(agenda, schedule.paused_until, context)
        planned = agenda.planned
        if planned is not None and planned.due_at <= context.now:
            _come_due(agenda, planned, context)
    except UNCOMPUTABLE as error:
        disable(agenda, str(error), context)


def disable(agenda: Agenda, cause: str, context: Context) -> None:
    schedule = agenda.schedule
    for occurrence in agenda.unstarted_times:
        occurrence.settle("cancelled", context.now, "disabled")
    earlier = timing_of(schedule)
    schedule.set_status("disabled_invalid", context.now)
    schedule.zone_rules = None
    stamp_calendar(schedule, context)
    follow_up(agenda, context.now)
    event = context.emit(
        "schedule.disabled_invalid", schedule.project_id, schedule.id, key=schedule.key, detail=cause
    )
    keep_earlier(event, schedule, earlier)


def _resume_by_itself(agenda: Agenda, since: Instant | None, context: Context) -> None:
    """Times from `since` have come, as after an outage."""
    actor, context.actor = context.actor, SYSTEM
    change_status(agenda.schedule, "active", "schedule.resumed", context)
    context.actor = actor
    start_plan(agenda, context, since=since)


def started_through(schedule: Schedule, tzdata: Tzdata) -> Instant:
    """No time at or before this may be planned again."""
    if schedule.started_through is None:
        return -1
    if schedule.started_local is None or schedule.time_zone is None:
        return schedule.started_through
    return max(schedule.started_through, tzdata.resolve(schedule.time_zone, schedule.started_local))


def start_plan(
    agenda: Agenda,
    context: Context,
    due: Occurrence | None = None,
    planned: Occurrence | None = None,
    since: Instant | None = None,
) -> None:
    """Plan a schedule that has nothing waiting, from now or from `since`.

    `due` and `planned` were waiting under the definition before; times that this one also matches carry over.
    """
    schedule, now = agenda.schedule, context.now
    stamp_zone_rules(schedule, context.tzdata)
    stamp_calendar(schedule, context)
    if schedule.status != "active":
        if schedule.skips is not None:
            carry_over_skips(agenda, Plan(schedule, context), now)
        return
    schedule.plan_count += 1
    plan = Plan(schedule, context)
    floor = _floor(agenda, context.tzdata)
    if due is not None and (carried := _carried_over(agenda, plan, due, floor, now)):
        if plan.due_at(carried) <= now:
            agenda.add_time("due", carried, plan.due_at(carried))
            floor = max(floor, carried.at)
        else:  # a longer spread has put it back in the future, and it counts when it comes again
            schedule.times_due -= 1
            planned = due
    time = _first_time(schedule, plan, floor, now, since)
    # Spread keeps a run planned after its nominal time; a shorter spread must not drop that run.
    if planned is not None and floor < planned.planned_for <= now:
        time = plan.matching(planned.planned_for) or time
    if (
        agenda.settings.once_per_day
        and planned
        and (displaced := displaced_time(schedule, plan, planned, time))
    ):
        is_first = time is None or planned.planned_for < time.at
        time = displaced._replace(at=planned.planned_for if is_first else now)
    _plan(agenda, plan, time, context)
    carry_over_skips(agenda, plan, now)
    bring_up_to_date(agenda, context)
    follow_up(agenda, now)


def time_after_pause(agenda: Agenda, plan: Plan, context: Context) -> Time | None:
    """The first that it will plan when it resumes by itself."""
    schedule, floor = agenda.schedule, _floor(agenda, context.tzdata)
    time = _first_time(schedule, plan, floor, context.now, schedule.paused_until)
    return time if _has_times_left(agenda) else None


def _floor(agenda: Agenda, tzdata: Tzdata) -> Instant:
    floor = started_through(agenda.schedule, tzdata)
    return max(floor, end_of_days_started(agenda.schedule, tzdata)) if agenda.settings.once_per_day else floor


def _carried_over(agenda: Agenda, plan: Plan, due: Occurrence, floor: Instant, now: Instant) -> Time | None:
    time = plan.matching(due.planned_for)
    if not agenda.settings.once_per_day or (time and time.at > floor):
        return time
    displaced = displaced_time(agenda.schedule, plan, due, plan.first_to_come(now))
    return displaced and displaced._replace(at=due.planned_for)


def _first_time(
    schedule: Schedule, plan: Plan, floor: Instant, now: Instant, since: Instant | None
) -> Time | None:
    if schedule.kind == "at":
        return plan.after(floor)
    floor = max(floor, schedule.anchor)
    time = plan.first_to_come(now) if since is None else plan.after(since - 1)
    return plan.after(floor) if time and time.at <= floor else time


def _has_times_left(agenda: Agenda) -> bool:
    limit = agenda.settings.max_occurrences
    return limit is None or agenda.schedule.times_due < limit


def _plan(agenda: Agenda, plan: Plan, time: Time | None, context: Context) -> None:
    if time is not None and _has_times_left(agenda):
        agenda.add_time("planned", time, plan.due_at(time))
        agenda.schedule.tzdata_version = context.tzdata.version
        if agenda.schedule.calendar is not None:
            note_planned(agenda, plan, time, context)


def _come_due(agenda: Agenda, occurrence: Occurrence, context: Context) -> None:
    schedule, now = agenda.schedule, context.now
    if schedule.kind == "at":
        schedule.times_due += 1
        occurrence.state = "due"
        if is_skipped(schedule, occurrence.planned_for):
            settle_skipped(agenda, occurrence, now)
            schedule.skips = schedule.unskipped_due_at = None
            follow_up(agenda, now)
        return
    plan = Plan(schedule, context)
    following = plan.after(occurrence.planned_for)
    _join_queue(agenda, occurrence, now)
    if following is not None and plan.due_at(following) <= now and _has_times_left(agenda):
        _recover_from_outage(agenda, occurrence, following, plan, context)
        following = plan.first_to_come(now)
    _plan(agenda, plan, following, context)
    refresh_skips(agenda, plan, now)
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
    if is_skipped(agenda.schedule, occurrence.planned_for):
        settle_skipped(agenda, occurrence, now)
    elif older is not None and can_catch_up(agenda.settings, older.due_at, now):
        occurrence.skip_as_late("earlier_waiting", now)
        occurrence.held_by = older.held_by if older.wake_at is None else None
    elif older is not None:
        _skip_overtaken(agenda, older, now)
    if occurrence.state == "due" and overlap_verdict(agenda, occurrence) == "skip":
        occurrence.settle("skipped_overlap", now)


def _skip_overtaken(agenda: Agenda, waiting: Occurrence, now: Instant) -> None:
    waiting.skip_as_late(
        "too_late" if agenda.settings.lateness_policy == "catchUp" else "next_time_came", now
    )


def _recover_from_outage(
    agenda: Agenda, occurrence: Occurrence, following: Time, plan: Plan, context: Context
) -> None:
    """Later times have come as well. They get no rows, so a year's outage costs no more than a minute's."""
    now, settings = context.now, agenda.settings
    newest = plan.last_come(now) or following
    occurrence.missed_through = now
    occurrence.missed_count = count_times(agenda.schedule, plan, following, newest)
    waiting = _waiting_time(agenda)
    if waiting is not None:
        if can_catch_up(settings, waiting.due_at, now):
            return
        _skip_overtaken(agenda, waiting, now)
    if can_catch_up(settings, plan.due_at(newest), now):
        occurrence.missed_count -= 1
        _join_queue(agenda, agenda.add_time("planned", newest, plan.due_at(newest)), now)


def follow_own_wake(agenda: Agenda, context: Context) -> None:
    bring_up_to_date(agenda, context)
    pass_on_change(agenda, context)
    agenda.schedule.wake_at = None


def follow_changed_calendar(agenda: Agenda, context: Context) -> None:
    """A schedule that a calendar left with no run comes back when it gives it one."""
    schedule = agenda.schedule
    if schedule.status == "disabled_invalid":
        stamp_calendar(schedule, context)
        with suppress(*UNCOMPUTABLE):
            if not agenda.damaged_part and Plan(schedule, context).after(context.now):
                _resume_by_itself(agenda, None, context)
    bring_up_to_date(agenda, context)
