"""Everything that rules take from the outside world, and what they hand back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import msgspec

from duebell.timing.instants import Instant
from duebell.timing.zones import Tzdata

EventType = Literal[
    "schedule.replaced",
    "schedule.paused",
    "schedule.resumed",
    "schedule.cancelled",
    "schedule.replanned",
    "schedule.disabled_invalid",
    "endpoint.down",
    "endpoint.recovered",
    "endpoint.damaged",
]


class Event(msgspec.Struct, array_like=True, gc=False):
    id: str
    project_id: str
    type: EventType
    schedule_id: str | None
    created_at: Instant
    data: str  # a JSON object


@dataclass(slots=True)
class Context:
    now: Instant  # scheduling time
    real_now: Instant  # differs from `now` only under the test clock
    test_clock: bool
    tzdata: Tzdata
    new_id: Callable[[str], str]
    random: Callable[[], float]
    new_secret: Callable[[], str]
    public_url: str
    events: list[Event] = field(default_factory=list)
    sweeps: list[str] = field(default_factory=list)  # schedules whose change may not fit one transaction

    def emit(self, type: EventType, project_id: str, schedule_id: str | None, **data: object) -> None:
        text = msgspec.json.encode(data).decode()
        self.events.append(Event(self.new_id("evt"), project_id, type, schedule_id, self.now, text))
