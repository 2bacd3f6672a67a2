"""What follows from a transaction's changes, whichever rule made them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from duebell.rules import alerts
from duebell.rules.activity import PASSED_OVER, settled_measure
from duebell.rules.context import Context
from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.occurrences.holds import note_held_by
from duebell.rules.occurrences.occurrence import UNSETTLED, UNSTARTED, Occurrence, State
from duebell.rules.occurrences.owed import has_one_occurrence_a_time, may_change_what_is_owed, settle_account
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.last_run import note_last_run
from duebell.timing.instants import Instant


@dataclass(slots=True)
class Consequences:
    context: Context
    totals: Counter[tuple[str, str]] = field(default_factory=Counter)  # by project and measure
    alert_causes: list[alerts.AlertCause] = field(default_factory=list)
    # Those just attempted, each with its destination's name.
    notices: list[tuple[str, Occurrence]] = field(default_factory=list)
    # The planned times, each with its schedule's id, whose other occurrences decide what is owed.
    accounts: set[tuple[str, Instant]] = field(default_factory=set)

    def note_step(
        self, agenda: Agenda, occurrence: Occurrence, was: State | None, endpoint: Endpoint | None
    ) -> None:
        """For an occurrence that is new, or has left the state `was`."""
        schedule, context = agenda.schedule, self.context
        if occurrence.state != "planned":
            note_last_run(schedule, occurrence)
            if endpoint and (was is None or was in UNSTARTED):
                note_held_by(agenda, occurrence, was, endpoint, context)
        if occurrence.missed_count and was in (None, "planned"):
            self.totals[occurrence.project_id, PASSED_OVER] += occurrence.missed_count
            self.alert_causes.append(alerts.cause_in_outage(agenda, occurrence))
        if occurrence.settled_at is not None and (was is None or was in UNSETTLED):
            self.totals[occurrence.project_id, settled_measure(occurrence)] += 1
            if cause := alerts.cause_in_occurrence(agenda, occurrence):
                self.alert_causes.append(cause)
        if was == "dispatching" and occurrence.last_outcome and agenda.settings.is_alert:
            self.notices.append((agenda.settings.alert_name, occurrence))
        if may_change_what_is_owed(schedule, occurrence, was, context.now):
            if has_one_occurrence_a_time(schedule):
                settle_account([occurrence], context.real_now)
            else:
                self.accounts.add((schedule.id, occurrence.planned_for))

    def note_events(self, agendas: Mapping[str, Agenda]) -> None:
        causes = (
            alerts.cause_in_event(each, agendas.get(each.schedule_id or "")) for each in self.context.events
        )
        self.alert_causes += filter(None, causes)
