"""What a due occurrence does while another of its schedule has not finished."""

from duebell.definition.settings import OverlapPolicy, Settings
from duebell.rules.occurrences.occurrence import RUNNING, Occurrence
from duebell.rules.schedules.agenda import Agenda

SHORT_DELIVERY_SECONDS = 30


def overlap_applies(settings: Settings, repeating: bool) -> bool:
    is_long = settings.completion == "callback" or settings.max_duration_seconds > SHORT_DELIVERY_SECONDS
    return repeating and is_long


def overlap_verdict(agenda: Agenda, occurrence: Occurrence) -> OverlapPolicy:
    if agenda.damaged_part:
        return "queue"  # a trigger or replay waits for the replace that gives it settings to run under
    if occurrence.is_backfill and any(each.is_backfill for each in agenda.in_states(*RUNNING)):
        return "queue"
    policy = _policy(agenda)
    if policy == "allow" or not agenda.in_states(*RUNNING):
        return "allow"
    return policy if occurrence.origin == "schedule" else "queue"


def release_queued(agenda: Agenda) -> None:
    """Where only one may run, only the oldest is woken. Waking all would cost the whole queue each run."""
    due = agenda.in_states("due")
    queued = [each for each in due if each.wake_at is None]
    if not queued or agenda.damaged_part:
        return
    if _policy(agenda) != "allow":
        if len(queued) < len(due) or agenda.in_states(*RUNNING):
            return
        queued = _oldest(queued)
    elif backfills := [each for each in queued if each.is_backfill]:
        queued = [each for each in queued if not each.is_backfill]
        if sum(each.is_backfill for each in agenda.in_states("due", *RUNNING)) == len(backfills):
            queued += _oldest(backfills)
    for occurrence in queued:
        occurrence.wake_at = occurrence.due_at


def shorten_retries(agenda: Agenda) -> None:
    """A retry that would hold back the next time comes no later than that time, unless the receiver asked."""
    for occurrence in agenda.in_states("retry_wait"):
        if occurrence.wake_at is not None and (planned := agenda.planned) and _policy(agenda) != "allow":
            occurrence.wake_at = min(occurrence.wake_at, max(planned.due_at, occurrence.retry_after or 0))


def _policy(agenda: Agenda) -> OverlapPolicy:
    settings = agenda.settings
    return settings.on_overlap if overlap_applies(settings, agenda.schedule.kind != "at") else "allow"


def _oldest(occurrences: list[Occurrence]) -> list[Occurrence]:
    return [min(occurrences, key=lambda each: (each.planned_for, each.id))]
