"""Everything that rules take from the outside world, and what they hand back."""

from collections.abc import Callable
from dataclasses import dataclass, field

import msgspec

from duebell.rules.calendars import StoredCalendar
from duebell.rules.events import SYSTEM, Change, Event, EventType
from duebell.rules.projects import Project
from duebell.timing.instants import Instant
from duebell.timing.zones import Tzdata

_encode = msgspec.json.Encoder().encode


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
    # What rules may look up: a calendar by its project and name, and a project by its id.
    calendar: Callable[[str, str], StoredCalendar | None] = lambda project_id, name: None
    project: Callable[[str], Project | None] = lambda id: None
    open_calls_of: Callable[[Project], int] = lambda project: project.open_calls
    actor: str = SYSTEM  # who asked for the change in hand
    traceparent: str | None = None  # of that request
    events: list[Event] = field(default_factory=list)
    sweeps: list[str] = field(default_factory=list)  # schedules whose change may not fit one transaction

    def emit(self, type: EventType, project_id: str, schedule_id: str | None, **data: object) -> Event:
        """For what Duebell does by itself, even in the course of a request."""
        return self._add(type, project_id, schedule_id, data, SYSTEM)

    def record(
        self, type: EventType, project_id: str, schedule_id: str | None, changes: list[Change], **data: object
    ) -> Event:
        """For what the actor asked for."""
        data["changes"] = changes
        return self._add(type, project_id, schedule_id, data, self.actor)

    def _add(
        self, type: EventType, project_id: str, schedule_id: str | None, data: dict[str, object], actor: str
    ) -> Event:
        text = _encode(data).decode()
        self.events.append(
            event := Event(self.new_id("evt"), project_id, type, schedule_id, self.now, text, actor)
        )
        return event
