"""The body of an occurrence's call, which is the same for every attempt."""

from functools import lru_cache

import msgspec

from duebell.definition.settings import Settings
from duebell.definition.stored_json import read_or
from duebell.rules.occurrences.occurrence import Occurrence
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.schedule import Schedule
from duebell.timing.clock_changes import offset_at
from duebell.timing.instants import LocalTime, format_instant, to_datetime
from duebell.timing.zones import Tzdata

_encode = msgspec.json.Encoder().encode


def call_body(agenda: Agenda, occurrence: Occurrence, settings: Settings) -> bytes:
    if settings.method in ("GET", "DELETE"):
        return b""
    data = agenda.data_of(occurrence)
    if settings.encoding == "text":
        return str(read_or(data or "", str, "")).encode()
    if settings.body == "data":
        return (data or "").encode()
    about = {"id": occurrence.id, "plannedFor": format_instant(occurrence.planned_for)}
    if occurrence.shown_locally is not None:  # one that 0.1.0 started keeps the body that it had
        about["origin"] = occurrence.origin
    if occurrence.shown_locally:
        about["timeZone"], _, about["localTime"] = occurrence.shown_locally.partition(" ")
    return _encode(
        {
            "type": "schedule.due",
            "timestamp": format_instant(occurrence.due_at),
            "schedule": {
                "id": occurrence.schedule_id,
                "key": agenda.schedule.key,
                "revision": occurrence.revision,
            },
            "occurrence": about,
            "data": msgspec.Raw(data or "null"),
        }
    )


def content_type(settings: Settings) -> str:
    """Unless the endpoint's headers give one."""
    return "text/plain; charset=utf-8" if settings.encoding == "text" else "application/json"


def shown_locally(schedule: Schedule, occurrence: Occurrence, tzdata: Tzdata) -> str:
    """Fixed at the first claim, since an edit or new zone rules would change it between attempts."""
    zone, local = schedule.time_zone, occurrence.local_time
    if zone is None or not tzdata.has_zone(zone):
        return ""
    if local is None:
        local = occurrence.planned_for + offset_at(tzdata.zone(zone), occurrence.planned_for)
    return _local_text(zone, local)


@lru_cache(maxsize=4096)
def _local_text(zone: str, local: LocalTime) -> str:
    return f"{zone} {to_datetime(local):%Y-%m-%dT%H:%M:%S}".removesuffix(":00")
