"""What happened, who did it, and what it changed."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import msgspec

from duebell.timing.instants import Instant

EventType = Literal[
    "schedule.created",
    "schedule.replaced",
    "schedule.paused",
    "schedule.resumed",
    "schedule.cancelled",
    "schedule.deleted",
    "schedule.triggered",
    "schedule.skipped",
    "schedule.unskipped",
    "schedule.backfilled",
    "schedule.replanned",
    "schedule.disabled_invalid",
    "schedule.calendar_outrun",
    "occurrence.replayed",
    "occurrence.dismissed",
    "endpoint.created",
    "endpoint.updated",
    "endpoint.paused",
    "endpoint.resumed",
    "endpoint.secret_rotated",
    "endpoint.deleted",
    "endpoint.down",
    "endpoint.recovered",
    "endpoint.damaged",
    "calendar.created",
    "calendar.updated",
    "calendar.deleted",
    "alert.created",
    "alert.updated",
    "alert.deleted",
    "key.created",
    "key.revoked",
    "project.created",
    "project.updated",
    "project.deleted",
]
ActorType = Literal["key", "dashboard", "system"]

_OBJECT = (dict, type(None))


class Actor(msgspec.Struct, frozen=True):
    type: ActorType
    id: str | None = None  # of the key
    name: str | None = None

    def text(self) -> str:
        return msgspec.json.encode(self).decode()


SYSTEM = Actor("system").text()


class Event(msgspec.Struct, array_like=True, gc=False):
    id: str
    project_id: str
    type: EventType
    schedule_id: str | None
    created_at: Instant
    data: str  # a JSON object
    actor: str | None = None  # JSON. None for an event from before actors were recorded
    # For an event that changes when something runs: that schedule or calendar, and its timing until then.
    subject_id: str | None = None
    earlier: str | None = None


class Change(msgspec.Struct, gc=False):
    pointer: str
    before: Any
    after: Any


class Hidden(NamedTuple):
    """A value that is compared, and shown as something else."""

    value: object
    shown: str = "[secret]"


def changes_between(before: Mapping[str, Any], after: Mapping[str, Any], pointer: str = "") -> list[Change]:
    """Objects are compared member by member. What is absent shows as null."""
    found = []
    for name in {**before, **after} if before else after:
        old, new = before.get(name), after.get(name)
        if old == new:
            continue
        if type(new) in _OBJECT and type(old) in _OBJECT:
            found += changes_between(old or {}, new or {}, _place(pointer, name))
        else:
            old, new = old.shown if type(old) is Hidden else old, new.shown if type(new) is Hidden else new
            found.append(Change(_place(pointer, name), old, new))
    return found


def _place(pointer: str, name: str) -> str:
    if "~" in name or "/" in name:
        name = name.replace("~", "~0").replace("/", "~1")
    return f"{pointer}/{name}"
