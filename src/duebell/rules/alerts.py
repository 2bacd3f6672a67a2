"""Gather trouble into groups, and turn each group into one notice."""

from collections import Counter
from typing import Literal, NamedTuple

import msgspec

from duebell.definition.stored_json import read_or, read_texts
from duebell.rules.alert_destinations import Destination
from duebell.rules.events import Event, EventType
from duebell.rules.occurrences.causes import HOLDS
from duebell.rules.occurrences.occurrence import FAILED, Occurrence
from duebell.rules.occurrences.owed import ended_badly
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.schedule import Schedule
from duebell.timing.instants import HOUR, MINUTE, SECOND, Instant

AlertType = Literal[
    "occurrence.failed",
    "occurrence.skipped",
    "schedule.disabled_invalid",
    "endpoint.down",
    "endpoint.recovered",
    "destination.failed",
    "test",
]

GATHERING = 10 * SECOND
FIRST_GAP = 5 * MINUTE
LONGEST_GAP = HOUR
NAMED_PER_NOTICE = 100

_ALERTING_EVENTS: dict[EventType, AlertType] = {
    "schedule.disabled_invalid": "schedule.disabled_invalid",
    "endpoint.down": "endpoint.down",
    "endpoint.damaged": "endpoint.down",
    "endpoint.recovered": "endpoint.recovered",
}
MOST_CAUSES = 5
_NO_WORKER = "Calls have waited five minutes, and no worker has asked for them."
_EVENT_CAUSES: dict[EventType, str] = {
    "endpoint.down": "Its last 50 attempts all failed, so its calls are held while it is probed.",
    "endpoint.damaged": "Its stored settings cannot be read, so it has been paused.",
}


class AlertCause(NamedTuple):
    project_id: str
    type: AlertType
    endpoint_id: str | None
    schedule: Schedule | None = None
    why: str | None = None
    times: int = 1
    destination: str | None = None  # the name of the one that failed


class AlertGroup(msgspec.Struct, array_like=True, gc=False):
    """What a destination has yet to hear about one type of trouble."""

    project_id: str
    destination: str
    type: AlertType
    count: int = 0
    causes: str = "{}"  # JSON: how often, by the cause in words
    schedules: str = "{}"  # JSON: key by id
    endpoints: str = "[]"  # JSON: ids
    first_at: Instant = 0
    last_at: Instant = 0
    send_at: Instant | None = None
    sent_at: Instant = 0
    gap: int = 0  # the least time from one notice to the next; it grows while trouble goes on


def cause_in_occurrence(agenda: Agenda, settled: Occurrence) -> AlertCause | None:
    if agenda.settings.is_alert or not ended_badly(settled):
        return None
    if settled.state in FAILED:
        return AlertCause(
            settled.project_id, "occurrence.failed", settled.endpoint_id, agenda.schedule, settled.last_error
        )
    why = f"Held up by {HOLDS[settled.held_by]}." if settled.held_by else "Too late to start."
    return AlertCause(settled.project_id, "occurrence.skipped", settled.endpoint_id, agenda.schedule, why)


def cause_in_outage(agenda: Agenda, occurrence: Occurrence) -> AlertCause:
    """For one that has just recorded the times that were passed over."""
    why, times = "Passed over while the server was down or behind.", occurrence.missed_count or 0
    return AlertCause(
        occurrence.project_id, "occurrence.skipped", occurrence.endpoint_id, agenda.schedule, why, times
    )


def cause_in_event(event: Event, agenda: Agenda | None) -> AlertCause | None:
    type = _ALERTING_EVENTS.get(event.type)
    if type is None:
        return None
    data = msgspec.json.decode(event.data)
    if agenda is None:
        why = _NO_WORKER if data.get("reason") == "no_worker" else _EVENT_CAUSES.get(event.type)
        return AlertCause(event.project_id, type, data["endpoint"], why=why)
    return AlertCause(event.project_id, type, agenda.schedule.endpoint_id, agenda.schedule, data["detail"])


def cause_in_destination(broken: Destination) -> AlertCause:
    why = f"{broken.name}: {broken.last_error}"
    return AlertCause(broken.project_id, "destination.failed", None, why=why, destination=broken.name)


def concerns(cause: AlertCause, destination: Destination) -> bool:
    """None is told of its own trouble. One with labels hears only of the schedules that have them."""
    if cause.destination is not None:
        return cause.destination != destination.name
    if cause.schedule is None:
        return destination.labels == "[]" and cause.endpoint_id != destination.endpoint_id
    has = (f"{name}={value}" for name, value in read_texts(cause.schedule.labels).items())
    return destination.labels == "[]" or set(read_or(destination.labels, list[str], [])) <= set(has)


def gather(group: AlertGroup, causes: list[AlertCause], now: Instant) -> None:
    if group.send_at is None:
        if now > group.sent_at + 2 * group.gap:
            group.gap = 0
        group.send_at = max(now + GATHERING, group.sent_at + group.gap)
        group.first_at = now
    group.count += sum(each.times for each in causes)
    group.last_at = now
    schedules = read_or(group.schedules, dict, {})
    schedules.update((each.schedule.id, each.schedule.key) for each in causes if each.schedule)
    endpoints = dict.fromkeys(
        [*read_or(group.endpoints, list[str], []), *(each.endpoint_id for each in causes if each.endpoint_id)]
    )
    group.schedules = msgspec.json.encode(dict(list(schedules.items())[:NAMED_PER_NOTICE])).decode()
    group.endpoints = msgspec.json.encode(list(endpoints)[:NAMED_PER_NOTICE]).decode()
    whys = Counter(read_or(group.causes, dict[str, int], {}))
    for cause in causes:
        if cause.why:
            whys[cause.why] += cause.times
    group.causes = msgspec.json.encode(dict(whys.most_common(4 * MOST_CAUSES))).decode()


def empty(group: AlertGroup, now: Instant) -> None:
    """Once its notice is on its way."""
    group.count, group.causes, group.schedules, group.endpoints, group.send_at = 0, "{}", "{}", "[]", None
    group.sent_at = now
    group.gap = min(group.gap * 4 or FIRST_GAP, LONGEST_GAP)
