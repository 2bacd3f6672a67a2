"""What each event means, who caused it, and what it changed."""

from typing import Any, NamedTuple

from duebell.dashboard.clock import Clock, counted
from duebell.service.answers.documents import ActorDocument, EventDocument
from duebell.service.requests.json_values import encode_json

_LONGEST_VALUE = 300
_NOUNS = {"alert": "alert destination", "occurrence": "run"}
_DEEDS = {
    "replaced": "was edited",
    "updated": "was edited",
    "secret_rotated": "had its signing secret rotated",
    "down": "went down",
    "recovered": "recovered",
    "damaged": "was found to be damaged",
}
# Their sentences already say all that they changed.
_TOLD_IN_FULL = ("paused", "resumed", "cancelled", "skipped", "unskipped", "dismissed")


class ChangeRow(NamedTuple):
    field: str
    before: str | None
    after: str | None


def explain_event(event: EventDocument, clock: Clock) -> str:
    data = event["data"]

    def time(name: str) -> str:
        return clock.time(data[name]) if data.get(name) else "no time"

    match event["type"]:
        case "schedule.replaced" if "revision" in data:
            return f"The schedule was edited, making revision {data['revision']}."
        case "schedule.paused":
            ends = [each["after"] for each in data.get("changes", []) if each["pointer"] == "/pausedUntil"]
            until = f" until {clock.time(ends[0])}" if any(ends) else ""
            return f"The schedule was paused{until}."
        case "schedule.triggered":
            return f"An extra run was asked for, planned for {time('plannedFor')}."
        case "schedule.skipped":
            return f"The run of {time('plannedFor')} was marked to be skipped."
        case "schedule.unskipped":
            return f"The skip of {time('plannedFor')} was taken back."
        case "schedule.backfilled":
            count = counted(data.get("count", 0), "time")
            return f"A backfill queued {count}, from {time('from')} to {time('to')}."
        case "schedule.replanned":
            cause = (
                f"The calendar {data['calendar']} changed"
                if "calendar" in data
                else f"tzdata {data.get('newTzdataVersion')} changed the rules for {data.get('timeZone')}"
            )
            return f"{cause}, so a run moved from {time('oldPlannedFor')} to {time('newPlannedFor')}."
        case "schedule.disabled_invalid":
            return f"The schedule was disabled. {data.get('detail', '')} Edit it to make it run again."
        case "schedule.calendar_outrun":
            return (
                f"The calendar {data.get('calendar')} has holidays only to {data.get('knownThrough')}. "
                "Save it again to extend them."
            )
        case "occurrence.replayed":
            return f"The run of {time('plannedFor')} was replayed."
        case "occurrence.dismissed":
            return f"The run of {time('plannedFor')} was dismissed, so it is no longer owed."
    noun, _, deed = event["type"].partition(".")
    name = data.get("key" if noun == "schedule" else noun) if noun != "endpoint" else None
    subject = " ".join(filter(None, (_NOUNS.get(noun, noun), name)))
    return f"The {subject} {_DEEDS.get(deed, f'was {deed}')}."


def by_whom(actor: ActorDocument | None) -> str:
    """Empty for an event from before actors were recorded."""
    if actor is None:
        return ""
    if actor["type"] == "system":
        return "by Duebell"
    return f"by the key {actor['name'] or actor['id']}" + ", in the dashboard" * (
        actor["type"] == "dashboard"
    )


def change_rows(event: EventDocument) -> list[ChangeRow]:
    if event["type"].partition(".")[2] in _TOLD_IN_FULL:
        return []
    return [
        ChangeRow(_field(each["pointer"]), _text(each["before"]), _text(each["after"]))
        for each in event["data"].get("changes", [])
    ]


def _field(pointer: str) -> str:
    return pointer[1:].replace("/", ".").replace("~1", "/").replace("~0", "~")


def _text(value: Any) -> str | None:
    if value is None:
        return None
    text = value if isinstance(value, str) else encode_json(value).decode()
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"
