"""Times that are to be skipped. Each stays planned until it comes, so that it can be unskipped."""

import math

import msgspec

from duebell.definition.stored_json import read_or
from duebell.rules.context import Context
from duebell.rules.events import Change, EventType
from duebell.rules.occurrences.occurrence import Occurrence
from duebell.rules.refusals import Refusal, invalid
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.follow_up import follow_up
from duebell.rules.schedules.plan import Plan, match_of
from duebell.rules.schedules.schedule import LIVE_STATUSES, Schedule
from duebell.timing.instants import Instant, format_instant
from duebell.timing.timetable import Time

MOST_SKIPS = 100


def skips_of(schedule: Schedule) -> dict[int, Instant]:
    """Each one's instant, by its match."""
    return dict(read_or(schedule.skips, list[tuple[int, int]], [])) if schedule.skips else {}


def is_skipped(schedule: Schedule, instant: Instant) -> bool:
    return schedule.skips is not None and instant in skips_of(schedule).values()


def refresh_skips(agenda: Agenda, plan: Plan, now: Instant) -> None:
    """Each follows its match, wherever zone rules or the calendar have moved that."""
    if agenda.schedule.skips is not None:
        times = (
            _of_match(plan, match) or _at_instant(agenda, plan, at)
            for match, at in skips_of(agenda.schedule).items()
        )
        _store(agenda, plan, [time for time in times if time], now)


def carry_over_skips(agenda: Agenda, plan: Plan, now: Instant) -> None:
    """To a new plan. A skip stays while its instant is a time, or else while its match is one."""
    if agenda.schedule.skips is not None:
        times = (
            _at_instant(agenda, plan, at) or _of_match(plan, match)
            for match, at in skips_of(agenda.schedule).items()
        )
        _store(agenda, plan, [time for time in times if time], now)


def skip(agenda: Agenda, planned_for: Instant | None, context: Context) -> None:
    """By default the next time that would run."""
    schedule, now, due = agenda.schedule, context.now, agenda.due
    plan = _plan_of(agenda, "skipped", context)
    if due is not None and due.planned_for == planned_for:
        settle_skipped(agenda, due, now)
        follow_up(agenda, now)
        _record("schedule.skipped", schedule, due.planned_for, context)
        return
    time = _next_to_run(agenda, plan, now) if planned_for is None else _time_named(agenda, plan, planned_for)
    if time is None and planned_for is None:
        raise Refusal("state_conflict", "It has no time to come, so there is nothing to skip.")
    if time is None or not _is_to_come(agenda, plan, time, now):
        raise invalid("/plannedFor", "This is not one of its times to come. Its upcoming runs list them.")
    pending = _pending(agenda, plan)
    if any(each.at == time.at for each in pending):
        return
    if len(pending) >= MOST_SKIPS:
        raise Refusal(
            "state_conflict", f"{MOST_SKIPS} skips are pending, which is the most. Pause it until a time."
        )
    _store(agenda, plan, [*pending, time], now)
    _record("schedule.skipped", schedule, time.at, context)


def unskip(agenda: Agenda, planned_for: Instant | None, context: Context) -> None:
    """By default the first that is skipped. Repeating it changes nothing."""
    plan = _plan_of(agenda, "unskipped", context)
    pending = _pending(agenda, plan)
    chosen = next((each for each in pending if planned_for in (None, each.at, plan.due_at(each))), None)
    if chosen:
        _store(agenda, plan, [each for each in pending if each is not chosen], context.now)
        _record("schedule.unskipped", agenda.schedule, chosen.at, context)


def settle_skipped(agenda: Agenda, occurrence: Occurrence, now: Instant) -> None:
    occurrence.settle("cancelled", now, "skipped")
    agenda.note_started(occurrence)  # or an edit could plan it again


def _plan_of(agenda: Agenda, action: str, context: Context) -> Plan:
    if agenda.schedule.status not in LIVE_STATUSES:
        raise Refusal(
            "state_conflict", f"A {agenda.schedule.status} schedule has no time that could be {action}."
        )
    return Plan(agenda.schedule, context)


def _of_match(plan: Plan, match: int) -> Time | None:
    """It keeps its own match even where it lands together with others, which a later change may part."""
    time = plan.time_of(match)
    return time and time._replace(match=match)


def _at_instant(agenda: Agenda, plan: Plan, instant: Instant) -> Time | None:
    planned = agenda.planned
    if planned and planned.planned_for == instant:  # under oncePerDay it need not be one of the plan's
        return Time(instant, planned.local_time, planned.match)
    return plan.matching(instant)


def _pending(agenda: Agenda, plan: Plan) -> list[Time]:
    times = ((match, _at_instant(agenda, plan, at)) for match, at in skips_of(agenda.schedule).items())
    return sorted(time._replace(match=match) for match, time in times if time)


def _time_named(agenda: Agenda, plan: Plan, instant: Instant) -> Time | None:
    """By its planned time, or by when it is due, which is what `nextRunAt` shows."""
    planned = agenda.planned
    if time := _at_instant(
        agenda, plan, planned.planned_for if planned and planned.due_at == instant else instant
    ):
        return time
    spread = plan.last_come(instant)
    return spread if spread and plan.due_at(spread) == instant else None


def _is_to_come(agenda: Agenda, plan: Plan, time: Time, now: Instant) -> bool:
    planned = agenda.planned
    return time.at >= planned.planned_for if planned else plan.due_at(time) > now


def _next_to_run(agenda: Agenda, plan: Plan, now: Instant) -> Time | None:
    schedule, planned = agenda.schedule, agenda.planned
    if planned:
        time: Time | None = Time(planned.planned_for, planned.local_time, planned.match)
    else:
        time = plan.after(max(now, (schedule.paused_until or 0) - 1)) if schedule.status == "paused" else None
    skipped, limit = set(skips_of(schedule).values()), agenda.settings.max_occurrences
    left = math.inf if limit is None else limit - schedule.times_due
    while time and time.at in skipped:
        time, left = plan.after(time.at), left - 1
    return time if left > 0 else None


def _store(agenda: Agenda, plan: Plan, times: list[Time], now: Instant) -> None:
    schedule, planned = agenda.schedule, agenda.planned
    if planned:  # oncePerDay may be keeping it at an earlier definition's instant
        times = [
            each._replace(at=planned.planned_for) if _is_planned(each, planned) else each for each in times
        ]
    matches = {time.at: match_of(time) for time in times if _is_to_come(agenda, plan, time, now)}
    kept = [(match, at) for at, match in sorted(matches.items())]
    schedule.skips = msgspec.json.encode(kept).decode() if kept else None
    following = _next_to_run(agenda, plan, now) if kept and planned else None
    schedule.unskipped_due_at = following and plan.due_at(following)


def _is_planned(time: Time, planned: Occurrence) -> bool:
    return time.local is not None and time.local == planned.local_time


def _record(type: EventType, schedule: Schedule, at: Instant, context: Context) -> None:
    time = format_instant(at)
    change = Change("/skips", None, time) if type == "schedule.skipped" else Change("/skips", time, None)
    context.record(type, schedule.project_id, schedule.id, [change], plannedFor=time)
