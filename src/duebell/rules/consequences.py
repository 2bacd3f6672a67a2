"""What follows from a transaction's changes, whichever rule made them."""

from collections import Counter
from collections.abc import Iterable, Mapping

from duebell.rules import alerts
from duebell.rules.activity import settled_measure
from duebell.rules.context import Event
from duebell.rules.occurrences.occurrence import Occurrence
from duebell.rules.schedules.agenda import Agenda


def totals(settled: Iterable[Occurrence]) -> Counter[tuple[str, str]]:
    """By project and measure."""
    return Counter((each.project_id, settled_measure(each)) for each in settled)


def alert_causes(
    settled: Iterable[Occurrence], events: Iterable[Event], agendas: Mapping[str, Agenda]
) -> list[alerts.AlertCause]:
    causes = [alerts.cause_in_occurrence(agendas[each.schedule_id], each) for each in settled]
    causes += (alerts.cause_in_event(event, agendas.get(event.schedule_id or "")) for event in events)
    return [cause for cause in causes if cause]
