"""How many times an outage passed over."""

from functools import lru_cache

from duebell.definition.stored import read_settings
from duebell.rules.calendars import cycle_of
from duebell.rules.schedules.plan import Plan
from duebell.rules.schedules.schedule import Schedule
from duebell.timing.cron import has_one_time_of_day, normalise
from duebell.timing.instants import DAY, SECOND
from duebell.timing.timetable import Time

MOST_COUNTED = 1000  # where they must be found one by one


def count_times(schedule: Schedule, plan: Plan, first: Time, last: Time) -> int:
    """From the first through the last."""
    if schedule.every_seconds:
        return (last.at - first.at) // (schedule.every_seconds * SECOND) + 1
    if first.local and last.local and _is_daily(schedule.cron or "", schedule.settings):
        return (last.local - first.local) // DAY + 1
    count, time = 1, first
    while count < MOST_COUNTED and time.at < last.at:
        count, time = count + 1, plan.after(time.at) or last
    return count


@lru_cache(maxsize=4096)
def _is_daily(expression: str, stored_settings: str) -> bool:
    settings = read_settings(stored_settings)
    is_plain = settings.calendar is None and cycle_of(settings) is None
    return is_plain and normalise(expression).split()[2:] == ["*"] * 3 and has_one_time_of_day(expression)
