"""How far a tzdata change has got, and what a client needs in order to try another release against this one.

The client does the comparing. So no node parses zone files from a request or spends its time on a dry run.
"""

import base64
from collections.abc import Iterable
from datetime import date, timedelta
from typing import Annotated, Literal, NamedTuple

from pydantic import Field
from sqlalchemy import Connection
from typing_extensions import TypedDict

from duebell.definition.models import NO_NUL
from duebell.definition.stored import UNREADABLE
from duebell.rules.calendars import calendar_rule, cycle_of
from duebell.rules.context import Context
from duebell.rules.occurrences.occurrence import UNSTARTED
from duebell.rules.refusals import Refusal, invalid
from duebell.rules.schedules.agenda import Agenda
from duebell.service.answers.documents import Page, Timestamp
from duebell.service.requests.caller import Caller
from duebell.service.requests.paging import ListQuery
from duebell.store.queries import agendas, zones
from duebell.store.queries.installation import read_moment
from duebell.store.transaction import Transaction
from duebell.timing.calendar import CalendarRule, Cycle, CycleUnit, OnClosed
from duebell.timing.errors import TimingError
from duebell.timing.instants import Instant, LocalTime, format_instant, format_local, is_in_range, to_datetime
from duebell.timing.zones import PINNED_RELEASE

_NEAR = timedelta(days=732)  # a dry run looks a year ahead, and a run can move by months
_POSITION = r"[0-9a-f]+ sch_[0-9a-z]+"


class PendingZoneDocument(TypedDict):
    timeZone: str
    schedules: int


class TzdataStatusAnswer(TypedDict):
    state: Literal["applied", "recomputing", "overtaken"]
    inForce: str
    node: str
    pinned: str
    pending: list[PendingZoneDocument]
    disabled: int


class ZoneRulesDocument(TypedDict):
    timeZone: str
    rules: Annotated[str, Field(description="The zone's TZif file, in base64.")]


class ZoneRulesAnswer(TypedDict):
    inForce: str
    now: Timestamp
    zones: list[ZoneRulesDocument]


class UnstartedRunDocument(TypedDict):
    localTime: str
    plannedFor: Timestamp


class ScheduleNameDocument(TypedDict):
    project: str
    id: str
    key: str | None


class TimingCycleDocument(TypedDict):
    unit: CycleUnit
    length: int


class TimingCalendarDocument(TypedDict):
    """Its dates are those within two years of now, with the holidays among the closed. Monday is 0."""

    weekend: list[int]
    closed: list[date]
    open: list[date]
    onClosed: OnClosed
    offset: int


class TimingGroupDocument(TypedDict):
    cron: str | None
    localTime: str | None
    startsAt: Timestamp | None
    endsAt: Timestamp | None
    cycle: TimingCycleDocument | None
    calendar: TimingCalendarDocument | None
    timesLeft: int | None
    paused: bool
    settingsReadable: bool
    unstarted: list[UnstartedRunDocument]
    schedules: int
    example: ScheduleNameDocument


class TimingQuery(ListQuery):
    time_zone: Annotated[str, Field(max_length=200, examples=["Europe/London"]), NO_NUL]


class _Timing(NamedTuple):
    """All that decides what a release does to a schedule."""

    cron: str | None
    local_time: LocalTime | None
    starts_at: Instant | None
    ends_at: Instant | None
    cycle: Cycle | None
    calendar: CalendarRule | None
    times_left: int | None
    paused: bool
    settings_readable: bool
    unstarted: tuple[tuple[LocalTime, Instant], ...]


async def read_status(caller: Caller) -> TzdataStatusAnswer:
    caller.require_admin()
    tzdata = caller.database.tzdata

    def query(connection: Connection) -> TzdataStatusAnswer:
        in_force = read_moment(connection).tzdata_version
        # An overtaken node lacks the rules in force, so it cannot tell what is still to do.
        is_overtaken = in_force != tzdata.version
        pending: dict[str, int] = {}
        for zone, rules in [] if is_overtaken else zones.superseded_rules(connection, tzdata):
            pending[zone] = pending.get(zone, 0) + zones.count_under(connection, zone, rules)
        return {
            "state": "overtaken" if is_overtaken else "recomputing" if pending else "applied",
            "inForce": in_force,
            "node": tzdata.version,
            "pinned": PINNED_RELEASE,
            "pending": [{"timeZone": zone, "schedules": count} for zone, count in pending.items()],
            "disabled": zones.count_disabled(connection),
        }

    return await caller.read(query)


async def read_zone_rules(caller: Caller) -> ZoneRulesAnswer:
    caller.require_admin()
    tzdata = caller.database.tzdata
    moment, in_use = await caller.read(
        lambda connection: (read_moment(connection), zones.rules_in_use(connection))
    )
    if moment.tzdata_version != tzdata.version:
        raise Refusal(
            "unavailable",
            f"This node has tzdata {tzdata.version}, but the database is on {moment.tzdata_version}. "
            "Ask another node.",
        )
    # A zone that is already gone has no rules, and its schedules are about to be disabled.
    names = sorted({zone for zone, _ in in_use if tzdata.has_zone(zone)})
    return {
        "inForce": tzdata.version,
        "now": format_instant(moment.now),
        "zones": [
            {"timeZone": name, "rules": base64.b64encode(tzdata.rules(name)).decode()} for name in names
        ],
    }


async def list_timings(caller: Caller, request: TimingQuery) -> Page[TimingGroupDocument]:
    """`limit` counts schedules. Those on one page that have the same timing share an item."""
    caller.require_admin()
    zone, after = _stored_name(caller, request.time_zone), request.after(_POSITION)

    def query(transaction: Transaction) -> Page[TimingGroupDocument]:
        connection, context = transaction.connection, transaction.context
        found = zones.zone_page(connection, zone, after, request.limit + 1)
        page = request.page(found, lambda schedule: schedule, zones.position)
        groups: dict[_Timing, list[Agenda]] = {}
        for agenda in agendas.with_occurrences(connection, page["items"]):
            groups.setdefault(_timing(agenda, context), []).append(agenda)
        today = to_datetime(context.now).date()
        items = [_group_view(timing, members, today) for timing, members in groups.items()]
        return {"items": items, "nextCursor": page["nextCursor"]}

    return await caller.look(query)


def _stored_name(caller: Caller, name: str) -> str:
    """Schedules keep the name that they were given, even once a release has renamed the zone."""
    tzdata = caller.database.tzdata
    try:
        return name if tzdata.has_zone(name) else tzdata.spelling(name)
    except TimingError as error:
        raise invalid("/timeZone", error.detail) from None


def _timing(agenda: Agenda, context: Context) -> _Timing:
    schedule, settings = agenda.schedule, agenda.settings
    stored = context.calendar(schedule.project_id, settings.calendar) if settings.calendar else None
    return _Timing(
        schedule.cron,
        schedule.local_time if is_in_range(schedule.local_time or 0) else None,  # None if damaged
        settings.starts_at,
        settings.last_instant,
        cycle_of(settings),
        calendar_rule(settings, stored) if stored else None,
        None if settings.max_occurrences is None else max(0, settings.max_occurrences - schedule.times_due),
        schedule.status == "paused",
        settings is not UNREADABLE,
        tuple(
            sorted(
                (each.local_time, each.planned_for)
                for each in agenda.in_states(*UNSTARTED)
                if each.local_time is not None
            )
        ),
    )


def _calendar_view(rule: CalendarRule, today: date) -> TimingCalendarDocument:
    def near(dates: Iterable[date]) -> list[date]:
        return sorted(each for each in dates if abs(each - today) <= _NEAR)

    calendar = rule.calendar
    return {
        "weekend": sorted(calendar.weekend),
        "closed": near(calendar.closed | calendar.holidays.keys()),
        "open": near(calendar.open),
        "onClosed": rule.on_closed,
        "offset": rule.offset,
    }


def _group_view(timing: _Timing, members: list[Agenda], today: date) -> TimingGroupDocument:
    example = members[0].schedule
    return {
        "cron": timing.cron,
        "localTime": None if timing.local_time is None else format_local(timing.local_time),
        "startsAt": None if timing.starts_at is None else format_instant(timing.starts_at),
        "endsAt": None if timing.ends_at is None else format_instant(timing.ends_at),
        "cycle": {"unit": timing.cycle.unit, "length": timing.cycle.length} if timing.cycle else None,
        "calendar": _calendar_view(timing.calendar, today) if timing.calendar else None,
        "timesLeft": timing.times_left,
        "paused": timing.paused,
        "settingsReadable": timing.settings_readable,
        "unstarted": [
            {"localTime": format_local(local), "plannedFor": format_instant(at)}
            for local, at in timing.unstarted
        ],
        "schedules": len(members),
        "example": {"project": example.project_id, "id": example.id, "key": example.key},
    }
