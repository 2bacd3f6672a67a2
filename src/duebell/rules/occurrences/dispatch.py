"""Open an attempt for a waiting occurrence, and apply its reply."""

from duebell.definition.stored import UNREADABLE
from duebell.definition.stored_json import is_json
from duebell.rules.context import Context
from duebell.rules.endpoints import limits
from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.occurrences.attempts import Reply
from duebell.rules.occurrences.call_body import shown_locally
from duebell.rules.occurrences.lateness import late_rule
from duebell.rules.occurrences.occurrence import Occurrence
from duebell.rules.occurrences.overlap import overlap_verdict
from duebell.rules.occurrences.retry import is_too_old_to_retry, next_attempt_at
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.follow_up import follow_up
from duebell.rules.schedules.planning import UNCOMPUTABLE, disable
from duebell.timing.instants import Instant


def may_start_early(agenda: Agenda, occurrence: Occurrence, endpoint: Endpoint, context: Context) -> bool:
    """Whether it may be claimed a moment before it wakes, at `context.now`, for its call to wait until then.

    Not if that would judge an overlap or a late run early, since the other run may yet end or start.
    """
    if not limits.allowance(endpoint, context):
        return False
    return occurrence.state != "planned" or (
        not agenda.due and overlap_verdict(agenda, occurrence) == "allow"
    )


def start_attempt(agenda: Agenda, occurrence: Occurrence, context: Context) -> bool:
    """Open an attempt and say so, or else skip or queue the occurrence."""
    if occurrence.wake_at is None or occurrence.wake_at > context.now:
        return False
    may_start = _may_start if occurrence.state == "due" else _may_retry
    if not may_start(agenda, occurrence, context):
        follow_up(agenda, context.now)
        return False
    if occurrence.state == "due" and occurrence.origin == "schedule":
        agenda.note_started(occurrence)
    if occurrence.state == "due":
        occurrence.shown_locally = shown_locally(agenda.schedule, occurrence, context.tzdata)
    occurrence.state = "dispatching"
    occurrence.wake_at = None
    # Counted now, or a call that kills its node would be tried for ever.
    occurrence.attempt_count += 1
    return True


def finish_attempt(agenda: Agenda, occurrence: Occurrence, reply: Reply, context: Context) -> None:
    now = context.now
    occurrence.last_outcome = reply.outcome
    occurrence.last_error = None if reply.outcome == "succeeded" else reply.detail
    if reply.outcome == "succeeded":
        occurrence.settle("succeeded", now)
    elif occurrence.reason is not None:
        occurrence.settle("cancelled", now, occurrence.reason)
    elif agenda.has_expired(now):
        occurrence.give_up(now)
    elif at := next_attempt_at(agenda.settings_of(occurrence), occurrence, reply, now, context.random()):
        _wait_for_retry(agenda, occurrence, at)
        occurrence.retry_after = now + reply.retry_after_ms if reply.retry_after_ms else None
    else:
        occurrence.give_up(now)
    follow_up(agenda, now)


def take_back_attempt(agenda: Agenda, occurrence: Occurrence, context: Context) -> None:
    """The node could not send the request, so the attempt is not spent, and the run keeps its place in line.

    It stays started rather than going back to `due`: its time cannot be planned again, so a pause or a
    replace that withdrew it would lose it.
    """
    occurrence.attempt_count -= 1
    if occurrence.reason is not None:
        occurrence.settle("cancelled", context.now, occurrence.reason)
    else:
        _wait_for_retry(agenda, occurrence, occurrence.due_at)
    follow_up(agenda, context.now)


def _wait_for_retry(agenda: Agenda, occurrence: Occurrence, at: Instant) -> None:
    occurrence.state, occurrence.wake_at = "retry_wait", at
    agenda.keep_definition(occurrence)  # now, since a replace may not see every retry that waits


def _is_in_time(agenda: Agenda, occurrence: Occurrence, context: Context) -> bool:
    """Skips a first attempt that is not."""
    try:
        rule = late_rule(agenda, occurrence, context)
    except UNCOMPUTABLE as error:
        disable(agenda, str(error), context)
        return False
    if rule:
        occurrence.skip_as_late(rule, context.now)
    return not rule


def _may_start(agenda: Agenda, occurrence: Occurrence, context: Context) -> bool:
    if not _is_in_time(agenda, occurrence, context):
        return False
    verdict = overlap_verdict(agenda, occurrence)
    if verdict == "skip":
        occurrence.settle("skipped_overlap", context.now)
    elif verdict == "queue":
        occurrence.wake_at, occurrence.held_by = None, "previous_run"
    return verdict == "allow"


def _may_retry(agenda: Agenda, occurrence: Occurrence, context: Context) -> bool:
    if agenda.settings_of(occurrence) is UNREADABLE or not is_json(agenda.data_of(occurrence) or "null"):
        occurrence.give_up(context.now)
        return False
    if not occurrence.attempt_count:  # its first attempt was taken back
        return _is_in_time(agenda, occurrence, context)
    if is_too_old_to_retry(agenda.settings_of(occurrence), occurrence, context.now):
        occurrence.give_up(context.now)
        return False
    return True
