"""Gather trouble into groups, and turn each group into one notice."""

from typing import Literal, NamedTuple

import msgspec

from duebell.definition.defaults import ONE_SHOT_DEFAULTS
from duebell.definition.reading import Definition
from duebell.definition.stored_json import read_or
from duebell.rules.context import Context
from duebell.rules.events import Event, EventType
from duebell.rules.occurrences.occurrence import FAILED, Occurrence
from duebell.rules.schedules import definitions
from duebell.rules.schedules.agenda import Agenda
from duebell.timing.instants import DAY, HOUR, MINUTE, SECOND, Instant, format_instant
from duebell.timing.recurrence import At

AlertType = Literal[
    "occurrence.failed",
    "occurrence.skipped",
    "schedule.disabled_invalid",
    "endpoint.down",
    "endpoint.recovered",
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
_NOTICE_SETTINGS = ONE_SHOT_DEFAULTS._replace(
    body="data", max_staleness_seconds=30 * DAY // SECOND, is_alert=True
)


class AlertCause(NamedTuple):
    project_id: str
    type: AlertType
    endpoint_id: str
    schedule_id: str | None = None
    schedule_key: str | None = None
    times: int = 1


class AlertGroup(msgspec.Struct, array_like=True, gc=False):
    """What a project has yet to hear about one type of trouble."""

    project_id: str
    type: AlertType
    count: int = 0
    schedules: str = "{}"  # JSON: key by id
    endpoints: str = "[]"  # JSON: ids
    first_at: Instant = 0
    last_at: Instant = 0
    send_at: Instant | None = None
    sent_at: Instant = 0
    gap: int = 0  # the least time from one notice to the next; it grows while trouble goes on


def cause_in_occurrence(agenda: Agenda, settled: Occurrence) -> AlertCause | None:
    type: AlertType
    if settled.state in FAILED:
        type = "occurrence.failed"
    elif settled.state == "skipped_overlap" or settled.reason == "late":
        type = "occurrence.skipped"
    else:
        return None
    if agenda.settings.is_alert:
        return None
    return AlertCause(settled.project_id, type, settled.endpoint_id, settled.schedule_id, agenda.schedule.key)


def cause_in_outage(agenda: Agenda, occurrence: Occurrence) -> AlertCause:
    """For one that has just recorded the times that were passed over."""
    schedule, times = agenda.schedule, occurrence.missed_count or 0
    return AlertCause(
        schedule.project_id, "occurrence.skipped", occurrence.endpoint_id, schedule.id, schedule.key, times
    )


def cause_in_event(event: Event, agenda: Agenda | None) -> AlertCause | None:
    type = _ALERTING_EVENTS.get(event.type)
    if type is None:
        return None
    if agenda is None:
        return AlertCause(event.project_id, type, msgspec.json.decode(event.data)["endpoint"])
    schedule = agenda.schedule
    return AlertCause(event.project_id, type, schedule.endpoint_id, schedule.id, schedule.key)


def is_about_alerts(cause: AlertCause, alert_endpoint_id: str) -> bool:
    return cause.schedule_id is None and cause.endpoint_id == alert_endpoint_id


def gather(group: AlertGroup, causes: list[AlertCause], now: Instant) -> None:
    if group.send_at is None:
        if now > group.sent_at + 2 * group.gap:
            group.gap = 0
        group.send_at = max(now + GATHERING, group.sent_at + group.gap)
        group.first_at = now
    group.count += sum(each.times for each in causes)
    group.last_at = now
    schedules = read_or(group.schedules, dict, {})
    schedules.update((each.schedule_id, each.schedule_key) for each in causes if each.schedule_id)
    endpoints = dict.fromkeys(
        [*read_or(group.endpoints, list[str], []), *(each.endpoint_id for each in causes)]
    )
    group.schedules = msgspec.json.encode(dict(list(schedules.items())[:NAMED_PER_NOTICE])).decode()
    group.endpoints = msgspec.json.encode(list(endpoints)[:NAMED_PER_NOTICE]).decode()


def send(group: AlertGroup, endpoint_id: str, context: Context) -> Agenda:
    """Empty the group into a one-shot, which is then signed, retried and recorded like any other."""
    notice = {
        "type": f"alert.{group.type}",
        "timestamp": format_instant(context.now),
        "data": {
            "project": group.project_id,
            "count": group.count,
            "firstAt": format_instant(group.first_at),
            "lastAt": format_instant(group.last_at),
            "schedules": [{"id": id, "key": key} for id, key in read_or(group.schedules, dict, {}).items()],
            "endpoints": read_or(group.endpoints, list[str], []),
        },
    }
    definition = Definition(
        At(context.now),
        endpoint_id,
        _NOTICE_SETTINGS,
        description=f"Alert: {group.type} ({group.count})",
        labels='{"duebell":"alert"}',
        data=msgspec.json.encode(notice).decode(),
    )
    group.count, group.schedules, group.endpoints, group.send_at = 0, "{}", "[]", None
    group.sent_at = context.now
    group.gap = min(group.gap * 4 or FIRST_GAP, LONGEST_GAP)
    return definitions.create(group.project_id, None, definition, False, context)
