"""A definition's next runs, as the server would plan them."""

from datetime import datetime
from typing import Any

from duebell.applying.definitions import TIMING, Fields
from duebell.client import Client, Schedule
from duebell.client.answers import Preview, PreviewTime

RUNS_SHOWN = 3


class Previews:
    """Asks the server, whose zone data is what counts, and only once for each timing."""

    def __init__(self, client: Client, now: datetime) -> None:
        self._client = client
        self._now = now
        self._known: dict[tuple[Any, ...], Preview] = {}

    def of(self, fields: Fields, stored: Schedule | None) -> Preview:
        """Raises DuebellError if the server refuses the timing."""
        if fields["at"] and not fields["timeZone"]:
            at = datetime.fromisoformat(fields["at"])
            return Preview("", [PreviewTime(at, at.isoformat(), None)] if at > self._now else [], [])
        timing = {name: fields[name] for name in TIMING}
        if stored and _keeps_grid(fields, stored):
            planned = self._client.schedules.read(stored.id).occurrence
            if planned and planned.state == "planned":
                if fields["endsAt"] and datetime.fromisoformat(fields["endsAt"]) < planned.planned_for:
                    return Preview("", [], [])
                timing["startsAt"] = planned.planned_for
        key = tuple(timing.values())
        if key not in self._known:
            self._known[key] = self._client.schedules.preview(after=self._now, count=RUNS_SHOWN, **timing)
        return self._known[key]


def _keeps_grid(fields: Fields, stored: Schedule) -> bool:
    """An interval without startsAt counts from when it was accepted, which only its planned run tells."""
    every = stored.recurrence.every_seconds
    return (
        every is not None and every == fields["everySeconds"] and not (stored.starts_at or fields["startsAt"])
    )
