"""A schedule's runs in the next twelve months, by local date, with a bound on the work."""

from collections import defaultdict
from datetime import date
from typing import NamedTuple
from zoneinfo import ZoneInfo

from duebell.rules.calendars import calendar_of
from duebell.rules.context import Context
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.plan import Plan
from duebell.rules.schedules.schedule import Schedule
from duebell.rules.schedules.skips import skips_of
from duebell.rules.schedules.upcoming import planned_runs
from duebell.service.requests.caller import Caller
from duebell.service.schedules.schedules import require_schedule
from duebell.store.queries.agendas import with_occurrences
from duebell.store.transaction import Transaction
from duebell.timing.calendar import Calendar
from duebell.timing.clock_changes import resolve
from duebell.timing.days import day_of
from duebell.timing.instants import DAY, Instant, to_datetime
from duebell.timing.preview import preview

MOST_IN_A_DAY = 3
MOST_COUNTED = 5000  # towards maxOccurrences, which takes each time in turn


class DayRun(NamedTuple):
    planned_for: Instant
    moved_from: str | None
    holiday: str | None


class RunDays(NamedTuple):
    schedule: Schedule
    zone: str
    first_month: date
    runs: dict[date, list[DayRun]]  # a date that has more than MOST_IN_A_DAY lists one more
    calendar: Calendar | None
    cut_at: Instant | None  # later runs were not worked out


async def read_run_days(caller: Caller, ref: str, viewer_zone: str) -> RunDays:
    """In the schedule's zone, or the viewer's if it has none."""
    caller.require("schedules:read")

    def query(transaction: Transaction) -> RunDays:
        context, schedule = transaction.context, require_schedule(transaction.connection, caller, ref)
        [agenda] = with_occurrences(transaction.connection, [schedule])
        coming = planned_runs(agenda, 1, context)
        name = (coming and schedule.time_zone) or viewer_zone  # with no run, its zone may be gone
        zone = context.tzdata.zone(name)
        first_month = _date_in(zone, context.now).replace(day=1)
        end = resolve(zone, day_of(first_month.replace(year=first_month.year + 1)) * DAY)
        runs: defaultdict[date, list[DayRun]] = defaultdict(list)
        cut_at = None
        if coming:
            cut_at = _collect(runs, agenda, coming[0].planned_for, end, zone, context)
        stored = context.calendar(caller.project_id, schedule.calendar) if schedule.calendar else None
        calendar = calendar_of(stored.dates) if stored else None
        return RunDays(schedule, name, first_month, dict(runs), calendar, cut_at)

    return await caller.look(query)


def _collect(
    runs: defaultdict[date, list[DayRun]],
    agenda: Agenda,
    first: Instant,
    end: Instant,
    zone: ZoneInfo,
    context: Context,
) -> Instant | None:
    """Gives the time at which it gave up, if it did."""
    plan, skipped = Plan(agenda.schedule, context), set(skips_of(agenda.schedule).values())
    limit = agenda.settings.max_occurrences
    left = None if limit is None else limit - agenda.schedule.times_due - sum(at < first for at in skipped)
    at, counted = first, 0
    while at < end and counted != left:
        if left is not None and counted == MOST_COUNTED:
            return at
        day = _date_in(zone, at)
        if at not in skipped and len(runs[day]) <= MOST_IN_A_DAY:
            runs[day].append(_run(plan, at) if agenda.settings.moves_runs else DayRun(at, None, None))
        if left is None and len(runs.get(day, ())) > MOST_IN_A_DAY:
            at = max(at, resolve(zone, (day_of(day) + 1) * DAY) - 1)
        if (time := plan.after(at)) is None:
            break
        at, counted = time.at, counted + 1
    return None


def _run(plan: Plan, at: Instant) -> DayRun:
    shown = (each for each in preview(plan.timetable, at - 1, 1) if each.at == at)
    return next((DayRun(at, each.moved_from, each.holiday) for each in shown), DayRun(at, None, None))


def _date_in(zone: ZoneInfo, instant: Instant) -> date:
    return to_datetime(instant).astimezone(zone).date()
