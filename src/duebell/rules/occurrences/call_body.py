"""The body of an occurrence's call, which is the same for every attempt."""

import msgspec

from duebell.definition.settings import Settings
from duebell.definition.stored_json import read_or
from duebell.rules.occurrences.occurrence import Occurrence
from duebell.rules.schedules.agenda import Agenda
from duebell.timing.instants import format_instant

_encode = msgspec.json.Encoder().encode


def call_body(agenda: Agenda, occurrence: Occurrence, settings: Settings) -> bytes:
    if settings.method in ("GET", "DELETE"):
        return b""
    data = agenda.data_of(occurrence)
    if settings.encoding == "text":
        return str(read_or(data or "", str, "")).encode()
    if settings.body == "data":
        return (data or "").encode()
    return _encode(
        {
            "type": "schedule.due",
            "timestamp": format_instant(occurrence.due_at),
            "schedule": {
                "id": occurrence.schedule_id,
                "key": agenda.schedule.key,
                "revision": occurrence.revision,
            },
            "occurrence": {"id": occurrence.id, "plannedFor": format_instant(occurrence.planned_for)},
            "data": msgspec.Raw(data or "null"),
        }
    )


def content_type(settings: Settings) -> str:
    """Unless the endpoint's headers give one."""
    return "text/plain; charset=utf-8" if settings.encoding == "text" else "application/json"
