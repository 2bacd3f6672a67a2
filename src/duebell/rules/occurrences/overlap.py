"""What a due occurrence does while another of its schedule has not finished."""

from duebell.rules.occurrences.occurrence import RUNNING, Occurrence
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.settings import SHORT_DELIVERY_SECONDS, OverlapPolicy, Settings


def overlap_applies(settings: Settings, repeating: bool) -> bool:
    return repeating and settings.max_duration_seconds > SHORT_DELIVERY_SECONDS


def overlap_verdict(agenda: Agenda, occurrence: Occurrence) -> OverlapPolicy:
    settings = agenda.settings
    if not overlap_applies(settings, agenda.schedule.kind != "at") or not agenda.in_states(*RUNNING):
        return "allow"
    if settings.on_overlap == "skip" and occurrence.origin != "schedule":
        return "queue"
    return settings.on_overlap
