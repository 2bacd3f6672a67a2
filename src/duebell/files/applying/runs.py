"""A definition's next runs, as the server would plan them."""

from collections.abc import Mapping
from datetime import datetime

from duebell.client import Client, Schedule
from duebell.client.answers import Preview, PreviewTime
from duebell.client.calendars import Calendar
from duebell.definition.reading import read_timing
from duebell.files.applying.definitions import TIMING, Fields, without_defaults
from duebell.rules.calendars import DAY_NAMES, cycle_of
from duebell.timing import calendar as timing_calendar
from duebell.timing.instants import from_datetime, to_datetime
from duebell.timing.preview import preview
from duebell.timing.timetable import Timetable
from duebell.timing.zones import Tzdata

RUNS_SHOWN = 3


class Previews:
    """Asks the server, whose zone data is what counts, and only once for each timing."""

    def __init__(
        self, client: Client, now: datetime, tzdata: Tzdata, calendars: Mapping[str, Calendar]
    ) -> None:
        """`calendars` are those that the apply will put."""
        self._client = client
        self._now = now
        self._tzdata = tzdata
        self._calendars = calendars
        self._known: dict[str, Preview] = {}

    def once_applied(self, fields: Fields, stored: Schedule | None) -> Preview:
        """Worked out here if it follows a calendar that the server does not have yet."""
        if (calendar := self._calendars.get(fields["calendar"]["name"])) is None:
            return self.of(fields, stored)
        key = f"once applied {_timing(fields)}"
        if key not in self._known:
            self._known[key] = _preview_here(_timing(fields), calendar, self._now, self._tzdata)
        return self._known[key]

    def of(self, fields: Fields, stored: Schedule | None) -> Preview:
        """Raises DuebellError if the server refuses the timing."""
        if fields["at"] and not fields["timeZone"]:
            at = datetime.fromisoformat(fields["at"])
            return _as_preview([at] if at > self._now else [])
        timing = _timing(fields)
        if stored and _keeps_grid(fields, stored) and (on_grid := self._time_on_grid(stored)):
            if fields["endsAt"] and datetime.fromisoformat(fields["endsAt"]) < on_grid:
                return _as_preview([])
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


def _timing(fields: Fields) -> Fields:
    """Without defaults, since the server refuses a setting that is for another kind of schedule."""
    return {name: value for name, value in without_defaults(fields).items() if name in TIMING}


def _as_preview(times: list[datetime]) -> Preview:
    return Preview("", [PreviewTime(at, at.isoformat(), None, None, None) for at in times], [], [])


def _preview_here(timing: Fields, calendar: Calendar, now: datetime, tzdata: Tzdata) -> Preview:
    after, holidays = from_datetime(now), calendar.holidays
    recurrence, settings = read_timing(timing, after, tzdata)
    dates = timing_calendar.Calendar(
        weekend=frozenset(index for index, name in enumerate(DAY_NAMES) if name in calendar.weekend),
        closed=frozenset(calendar.closed),
        open=frozenset(calendar.open),
        holidays={each.date: each.name for each in holidays.dates} if holidays else {},
        known_through=holidays.known_through if holidays else None,
    )
    timetable = Timetable(
        recurrence,
        tzdata,
        anchor=after,
        starts_at=settings.starts_at,
        ends_at=settings.last_instant,
        cycle=cycle_of(settings),
        calendar=timing_calendar.CalendarRule(dates, settings.on_closed, settings.calendar_offset),
    )
    count = min(RUNS_SHOWN, settings.max_occurrences or RUNS_SHOWN)
    return _as_preview([to_datetime(time.at) for time in preview(timetable, after, count)])


def _keeps_grid(fields: Fields, stored: Schedule) -> bool:
    """An interval without startsAt counts from when it was accepted."""
    every = stored.recurrence.every_seconds
    return (
        every is not None and every == fields["everySeconds"] and not (stored.starts_at or fields["startsAt"])
    )
