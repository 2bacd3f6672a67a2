"""Put, read and delete calendars."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from functools import partial
from typing import Any, Literal, NotRequired

import msgspec
from typing_extensions import TypedDict

from duebell.definition.text import NAME_RULE, is_name
from duebell.rules.calendars import DayName, StoredCalendar, calendar_id, read_dates
from duebell.rules.context import Context
from duebell.rules.events import EventType, changes_between
from duebell.rules.refusals import Refusal, invalid
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.planning import follow_changed_calendar
from duebell.service.answers.documents import Page, Timestamp, WarningDocument
from duebell.service.calendars.inputs import CalendarInput
from duebell.service.requests.caller import Caller, refuse_if_overtaken
from duebell.service.requests.paging import ListQuery
from duebell.service.schedules.inputs import DryRunQuery
from duebell.store.errors import Unavailable
from duebell.store.queries import replanning
from duebell.store.queries.installation import read_moment
from duebell.store.replanning import replan_slice
from duebell.store.rows.records import CALENDARS
from duebell.store.transaction import Transaction
from duebell.timing.instants import format_instant, to_datetime

MOST_CALENDARS = 1000
MOST_MOVES_LISTED = 1000
REPLANNING_SECONDS = 25  # then the answer goes, and a worker finishes


class HolidayDocument(TypedDict):
    date: date
    name: str


class HolidaysDocument(TypedDict):
    country: str | None
    subdivision: str | None
    market: str | None
    version: str
    knownThrough: date | None
    dates: list[HolidayDocument]


class CalendarDocument(TypedDict):
    name: str
    weekend: list[DayName]
    closed: list[date]
    open: list[date]
    holidays: HolidaysDocument | None
    createdAt: Timestamp
    updatedAt: Timestamp


class CalendarAnswer(TypedDict):
    calendar: CalendarDocument


class MoveDocument(TypedDict):
    """Of a schedule's next run. Null is no run."""

    schedule: str
    key: str | None
    oldPlannedFor: Timestamp | None
    newPlannedFor: Timestamp | None


class PutCalendarAnswer(CalendarAnswer):
    """Only a dry run has `moveCount`, and the first 1,000 `moves`."""

    result: Literal["created", "replaced", "unchanged"]
    warnings: list[WarningDocument]
    moveCount: NotRequired[int]
    moves: NotRequired[list[MoveDocument]]


async def put(caller: Caller, name: str, request: CalendarInput, query: DryRunQuery) -> PutCalendarAnswer:
    caller.require("schedules:write")
    caller.require_whole_project()
    if not is_name(name):
        raise invalid("/name", f"This is not a valid name. {NAME_RULE}")
    year = to_datetime((await caller.read(read_moment)).now).year
    dates = msgspec.json.encode(await asyncio.to_thread(request.dates, year)).decode()
    change = partial(_put, caller.project_id, name, dates)
    if query.dry_run:
        return await _with_moves(caller, name, change, await caller.rehearse(change))

    answer = await caller.write(change)
    id = calendar_id(caller.project_id, name)
    with suppress(Unavailable, TimeoutError):
        async with asyncio.timeout(REPLANNING_SECONDS):
            while await caller.database.write(partial(replan_slice, id), caller.project_id):
                pass
            stored = await caller.database.read(lambda connection: CALENDARS.by_id(connection, id))
            if stored and (
                user := await caller.database.read(partial(replanning.any_disabled_user, calendar=stored))
            ):
                answer["warnings"] = [_no_run_left(user)]
    return answer


async def read(caller: Caller, name: str) -> CalendarAnswer:
    caller.require("schedules:read")
    return {"calendar": _view(await caller.look(partial(_require, caller, name)))}


async def list_calendars(caller: Caller, request: ListQuery) -> Page[CalendarDocument]:
    caller.require("schedules:read")
    after = request.after()
    return await caller.read(
        lambda connection: request.page(
            replanning.calendar_page(connection, caller.project_id, after, request.limit + 1),
            _view,
            lambda each: each.name,
        )
    )


async def delete(caller: Caller, name: str) -> CalendarAnswer:
    caller.require("schedules:write")
    caller.require_whole_project()

    def change(transaction: Transaction) -> CalendarAnswer:
        stored = _require(caller, name, transaction)
        if user := replanning.any_user(transaction.connection, stored):
            raise Refusal(
                "state_conflict", f"Schedules still use this calendar, {user} among them. Change them first."
            )
        transaction.calendars.remove(stored)
        _record("calendar.deleted", stored, stored.dates, None, transaction.context)
        return {"calendar": _view(stored)}

    return await caller.write(change)


def _put(project_id: str, name: str, dates: str, transaction: Transaction) -> PutCalendarAnswer:
    refuse_if_overtaken(transaction)
    context = transaction.context
    stored = context.calendar(project_id, name)
    if stored is None:
        if replanning.count_calendars(transaction.connection, project_id) >= MOST_CALENDARS:
            raise Refusal("quota_exceeded", f"A project may have {MOST_CALENDARS:,} calendars. Delete some.")
        id, revision = calendar_id(project_id, name), context.new_id("cal")
        stored = StoredCalendar(id, project_id, name, revision, dates, context.now, context.now, True)
        transaction.calendars.put(stored)
        _record("calendar.created", stored, None, dates, context)
        return {"calendar": _view(stored), "result": "created", "warnings": []}
    if stored.dates == dates:
        return {"calendar": _view(stored), "result": "unchanged", "warnings": []}
    _record("calendar.updated", stored, stored.dates, dates, context)
    stored.dates, stored.updated_at, stored.is_replanning = dates, context.now, True
    # Ids of one millisecond are in no order.
    stored.revision = max(context.new_id("cal"), f"{stored.revision}0")
    return {"calendar": _view(stored), "result": "replaced", "warnings": []}


async def _with_moves(
    caller: Caller, name: str, change: Callable[[Transaction], object], answer: PutCalendarAnswer
) -> PutCalendarAnswer:
    def moves_after(
        after: tuple[str, str], transaction: Transaction
    ) -> tuple[list[MoveDocument], tuple[str, str] | None]:
        change(transaction)
        page = replanning.user_page(transaction.connection, _require(caller, name, transaction), after)
        transaction.load_agendas(id for _, id in page)
        moves = [_move(agenda, transaction.context) for agenda in transaction.agendas.values()]
        last = page[-1] if page else None
        return [each for each in moves if each["oldPlannedFor"] != each["newPlannedFor"]], last

    answer["moveCount"], answer["moves"] = 0, []
    after: tuple[str, str] | None = ("", "") if answer["result"] == "replaced" else None
    while after:
        moves, after = await caller.rehearse(partial(moves_after, after))
        answer["moveCount"] += len(moves)
        answer["moves"] += moves[: MOST_MOVES_LISTED - len(answer["moves"])]
        if ended := next((each for each in moves if each["newPlannedFor"] is None), None):
            answer["warnings"] = [_no_run_left(ended["key"] or ended["schedule"])]
    return answer


def _move(agenda: Agenda, context: Context) -> MoveDocument:
    def next_time() -> str | None:
        first = agenda.due or agenda.planned
        return format_instant(first.planned_for) if first else None

    before = next_time()
    follow_changed_calendar(agenda, context)
    schedule = agenda.schedule
    return {
        "schedule": schedule.id,
        "key": schedule.key,
        "oldPlannedFor": before,
        "newPlannedFor": next_time(),
    }


def _no_run_left(schedule: str) -> WarningDocument:
    detail = f"It leaves some schedules no run, {schedule} among them. They stop until it gives them one."
    return {"code": "no_run_left", "detail": detail}


def _require(caller: Caller, name: str, transaction: Transaction) -> StoredCalendar:
    stored = transaction.context.calendar(caller.project_id, name) if is_name(name) else None
    if stored is None:
        raise Refusal("not_found", "There is no such calendar in this project. GET /v1/calendars lists them.")
    return stored


def _record(
    type: EventType, stored: StoredCalendar, before: str | None, after: str | None, context: Context
) -> None:
    def fields(dates: str | None) -> dict[str, Any]:
        if dates is None:
            return {}
        view = _view(msgspec.structs.replace(stored, dates=dates))
        source = {name: value for name, value in (view["holidays"] or {}).items() if name != "dates"}
        return {
            "weekend": view["weekend"],
            "closed": view["closed"],
            "open": view["open"],
            "holidays": source,
        }

    event = context.record(
        type, stored.project_id, None, changes_between(fields(before), fields(after)), calendar=stored.name
    )
    if before is not None:
        event.subject_id, event.earlier = stored.id, before


def _view(stored: StoredCalendar) -> CalendarDocument:
    dates = read_dates(stored.dates)
    holidays: HolidaysDocument | None = None
    if source := dates.source:
        holidays = {
            "country": source.country,
            "subdivision": source.subdivision,
            "market": source.market,
            "version": dates.source_version or "",
            "knownThrough": dates.known_through,
            "dates": [{"date": day, "name": name} for day, name in dates.holidays.items()],
        }
    return {
        "name": stored.name,
        "weekend": dates.weekend,
        "closed": dates.closed,
        "open": dates.open,
        "holidays": holidays,
        "createdAt": format_instant(stored.created_at),
        "updatedAt": format_instant(stored.updated_at),
    }
