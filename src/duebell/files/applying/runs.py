"""A definition's next runs, as the server would plan them."""

from datetime import datetime

from duebell.client import Client, Schedule
from duebell.client.answers import Preview, PreviewTime
from duebell.files.applying.definitions import TIMING, Fields

RUNS_SHOWN = 3


class Previews:
    """Asks the server, whose zone data is what counts, and only once for each timing."""

    def __init__(self, client: Client, now: datetime) -> None:
        self._client = client
        self._now = now
        self._known: dict[str, Preview] = {}

    def of(self, fields: Fields, stored: Schedule | None) -> Preview:
        """Raises DuebellError if the server refuses the timing."""
        if fields["at"] and not fields["timeZone"]:
            at = datetime.fromisoformat(fields["at"])
            return Preview("", [PreviewTime(at, at.isoformat(), None)] if at > self._now else [], [])
        timing = {name: fields[name] for name in TIMING}
        if stored and _keeps_grid(fields, stored) and (on_grid := self._time_on_grid(stored)):
            if fields["endsAt"] and datetime.fromisoformat(fields["endsAt"]) < on_grid:
                return Preview("", [], [])
            timing["startsAt"] = on_grid
        key = repr(timing)
        if key not in self._known:
            self._known[key] = self._client.schedules.preview(after=self._now, count=RUNS_SHOWN, **timing)
        return self._known[key]

    def _time_on_grid(self, stored: Schedule) -> datetime | None:
        """None if it was edited while paused, when nothing that can be read tells its grid."""
        if stored.revision == 1:
            return stored.created_at
        shown = self._client.schedules.read(stored.id).occurrence
        is_current = shown and shown.origin == "schedule" and shown.revision == stored.revision
        return shown.planned_for if shown and is_current else None


def _keeps_grid(fields: Fields, stored: Schedule) -> bool:
    """An interval without startsAt counts from when it was accepted."""
    every = stored.recurrence.every_seconds
    return (
        every is not None and every == fields["everySeconds"] and not (stored.starts_at or fields["startsAt"])
    )
