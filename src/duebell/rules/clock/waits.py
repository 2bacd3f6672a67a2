"""After the clock went back: end each wait when it would have ended."""

import msgspec

from duebell.rules.alerts import GATHERING, AlertGroup
from duebell.rules.context import Context
from duebell.rules.endpoints.circuit import LONGEST_PROBE_GAP
from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.occurrences.retry import longest_backoff
from duebell.rules.schedules.agenda import Agenda
from duebell.timing.instants import DAY, SECOND, Instant


def pull_back_endpoint(endpoint: Endpoint, context: Context) -> None:
    now = context.now
    # No slot is longer than a second, and none is taken a second ahead.
    if endpoint.next_slot_us > (context.real_now + 2 * SECOND) * 1000:
        endpoint.next_slot_us = (context.real_now + SECOND) * 1000
    if project := context.project(endpoint.project_id):
        project.next_slot_us = min(project.next_slot_us, (context.real_now + 2 * SECOND) * 1000)
    if endpoint.down_since is not None:
        endpoint.down_since = min(endpoint.down_since, now)
    if endpoint.probe_at is not None and endpoint.probe_at > now + LONGEST_PROBE_GAP:
        endpoint.probe_at = now


def pull_back_old_secrets(endpoint: Endpoint, now: Instant) -> None:
    ends = {secret: min(until, now + DAY) for secret, until in endpoint.old_secrets_in_use(now).items()}
    endpoint.old_secrets = msgspec.json.encode(ends).decode()


def pull_back_alerts(group: AlertGroup, now: Instant) -> None:
    group.first_at, group.last_at = min(group.first_at, now), min(group.last_at, now)
    group.sent_at = min(group.sent_at, now)
    if group.send_at is not None:
        group.send_at = min(group.send_at, max(now + GATHERING, group.sent_at + group.gap))


def pull_back_occurrences(agenda: Agenda, size: int, now: Instant) -> None:
    """Retries, and the runs that were asked for at once: triggers, replays and alert notices."""
    for occurrence in agenda.occurrences:
        is_immediate = occurrence.origin != "schedule" or agenda.settings.is_alert
        if occurrence.state == "due" and is_immediate and occurrence.due_at > now:
            occurrence.due_at = now
            if occurrence.wake_at is not None:
                occurrence.wake_at = now
        elif occurrence.state == "retry_wait" and occurrence.wake_at is not None:
            # A retry that was set since the step is right as it is, and keeps its back-off.
            usual = now + longest_backoff(agenda.settings_of(occurrence), occurrence)
            occurrence.wake_at = max(occurrence.wake_at - size, min(occurrence.wake_at, usual))
            if occurrence.retry_after is not None:
                occurrence.retry_after = min(occurrence.retry_after, occurrence.wake_at)
