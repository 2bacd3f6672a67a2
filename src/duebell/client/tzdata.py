"""`client.tzdata`: the release in force, and the data behind `duebell tzdata diff`. For the admin key."""

from datetime import date, datetime

from duebell.client.models import Model, Page
from duebell.client.resource import Driver, Resource, listing, operation
from duebell.client.steps import Pages, Steps, pages, send


class PendingZone(Model, frozen=True):
    time_zone: str
    schedules: int


class TzdataStatus(Model, frozen=True):
    state: str
    in_force: str
    node: str
    pinned: str
    pending: list[PendingZone]
    disabled: int


class ZoneRules(Model, frozen=True):
    time_zone: str
    rules: bytes  # a TZif file


class ZonesInUse(Model, frozen=True):
    in_force: str
    now: datetime
    zones: list[ZoneRules]


class UnstartedRun(Model, frozen=True):
    local_time: str
    planned_for: datetime


class ScheduleName(Model, frozen=True):
    project: str
    id: str
    key: str | None


class TimingCycle(Model, frozen=True):
    unit: str
    length: int


class TimingCalendar(Model, frozen=True):
    weekend: list[int]  # Monday is 0
    closed: list[date]
    open: list[date]
    on_closed: str
    offset: int


class TimingGroup(Model, frozen=True):
    """Schedules of one zone that any release treats alike."""

    cron: str | None
    local_time: str | None
    starts_at: datetime | None
    ends_at: datetime | None
    times_left: int | None
    paused: bool
    settings_readable: bool
    unstarted: list[UnstartedRun]
    schedules: int
    example: ScheduleName
    cycle: TimingCycle | None = None
    calendar: TimingCalendar | None = None


class TimeZoneData(Resource[Driver]):
    @operation
    def status(self) -> Steps[TzdataStatus]:
        return send("GET", "tzdata", TzdataStatus)

    @operation
    def zones(self) -> Steps[ZonesInUse]:
        return send("GET", "tzdata/zones", ZonesInUse)

    @listing
    def timings(self, time_zone: str) -> Pages[TimingGroup]:
        """Every project's active and paused schedules in the zone. One timing can come more than once."""
        return pages("tzdata/timings", Page[TimingGroup], None, time_zone=time_zone)
