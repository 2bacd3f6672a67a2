"""After the clock went back: plan the times that it had passed over, and none that has started."""

from collections.abc import Sequence

import msgspec

from duebell.rules.clock.record import Span
from duebell.rules.context import Context
from duebell.rules.occurrences.occurrence import Occurrence
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.plan import Plan, ran_ahead
from duebell.rules.schedules.planning import UNCOMPUTABLE, bring_up_to_date, start_plan
from duebell.rules.schedules.schedule import Schedule
from duebell.timing.instants import SECOND, Instant


def forgotten_spans(now: Instant, pruned_through: Instant, gaps: Sequence[Span]) -> list[Span]:
    """The time to come in which runs may have started, and have been pruned since."""
    spans, start = [], now
    for gap_start, gap_end in (*sorted(gaps), (pruned_through, pruned_through)):
        if start < (end := min(gap_start, pruned_through)):
            spans.append((start, end))
        start = max(start, gap_end)
    return spans


def free_one_shot(schedule: Schedule, now: Instant) -> None:
    """Let a timer that has just run be set again, for an instant that is now earlier than that run."""
    through = schedule.started_through
    if schedule.kind == "at" and through is not None and through > now:
        _set_aside(schedule, [(through, through)], now)


def free_times(
    schedule: Schedule, started: Sequence[Instant], forgotten: Sequence[Span], now: Instant
) -> None:
    """`started` are the first two times after now that have started.

    The first may have been caught up from before a leap. The second then begins the runs after that leap.
    """
    if schedule.kind == "at":
        return
    if schedule.anchor > now:  # by whole intervals, which keeps the grid
        interval = (schedule.every_seconds or 1) * SECOND
        schedule.anchor = now - (now - schedule.anchor) % interval
    through = schedule.started_through
    if through is not None and through > now:
        spans = [(started[0], started[0]), (started[-1], through)] if started else [(now, through)]
        spans += [(max(start, schedule.created_at), min(end, through)) for start, end in forgotten]
        _set_aside(schedule, spans, now)


def plan_again(agenda: Agenda, skipped: Occurrence | None, context: Context) -> bool:
    """`skipped` is the first time that the wrong clock made late. Says whether that skip is taken back."""
    bring_up_to_date(agenda, context)
    schedule, now = agenda.schedule, context.now
    if schedule.status not in ("active", "completed") or agenda.damaged_part:
        return False
    try:
        plan = Plan(schedule, context)
        first = plan.after(now)
        is_taken_back = skipped is not None and plan.matching(skipped.planned_for) is not None
    except UNCOMPUTABLE:
        return False
    ahead = [each for each in agenda.unstarted_times if each.due_at > now]
    if schedule.kind == "at":
        is_taken_back = is_stranded = is_taken_back and not agenda.unstarted_times
    elif ahead:
        is_stranded = first is not None and all(first.at < each.planned_for for each in ahead)
    else:
        is_stranded = first is not None and (is_taken_back or (schedule.finished_at or 0) > now)
    if not is_stranded:
        return False
    schedule.times_due -= is_taken_back + sum(each.state == "due" for each in ahead)
    for occurrence in ahead:
        occurrence.settle("cancelled", now, "moved")
    if schedule.status == "completed":
        schedule.set_status("active", now)
    start_plan(agenda, context)
    return is_taken_back


def _set_aside(schedule: Schedule, spans: list[Span], now: Instant) -> None:
    """From here on the spans keep times from running twice, in place of `started_through`."""
    merged: list[Span] = []
    for start, end in sorted([*spans, *ran_ahead(schedule)]):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(merged[-1][1], end))
        elif start <= end and end > now:
            merged.append((start, end))
    schedule.ran_ahead = msgspec.json.encode(merged).decode()
    schedule.started_through, schedule.started_local = now - 1, None
    schedule.started_match = schedule.started_day = None
