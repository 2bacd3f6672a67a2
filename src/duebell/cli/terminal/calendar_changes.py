"""What putting a calendar would change, in words."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date
from typing import TYPE_CHECKING

from duebell.cli.terminal.wording import time_text

if TYPE_CHECKING:
    from duebell.client.calendars import Calendar, Move

_MOST_SHOWN = 20


def source_text(calendar: "Calendar") -> str | None:
    if (holidays := calendar.holidays) is None:
        return None
    code = "-".join(filter(None, (holidays.country, holidays.subdivision, holidays.market)))
    return f"{code}, version {holidays.version}, known through {holidays.known_through}"


def change_lines(old: "Calendar | None", new: "Calendar") -> Iterator[str]:
    for name, text in (("weekend", lambda each: ", ".join(each.weekend)), ("holidays", source_text)):
        after = text(new)
        if old is None and after:
            yield f"{name}: {after}"
        elif old and text(old) != after:
            yield f"{name}: {text(old) or '(none)'} -> {after or '(none)'}"
    yield from _date_lines("closed", old.closed if old else [], new.closed)
    yield from _date_lines("open", old.open if old else [], new.open)
    if old:
        yield from _date_lines("holidays", _holidays(old), _holidays(new))


def move_lines(moves: Sequence["Move"], count: int) -> Iterator[str]:
    for move in moves[:_MOST_SHOWN]:
        old, new = (time_text(each) or "no run" for each in (move.old_planned_for, move.new_planned_for))
        yield f"next run of {move.key or move.schedule}: {old} -> {new}"
    if count > _MOST_SHOWN:
        yield f"and {count - _MOST_SHOWN:,} more next runs move; --json lists up to 1,000"


def _holidays(calendar: "Calendar") -> list[date]:
    return [each.date for each in calendar.holidays.dates] if calendar.holidays else []


def _date_lines(name: str, old: Collection[date], new: Collection[date]) -> Iterator[str]:
    for verb, dates in (("gains", sorted({*new} - {*old})), ("loses", sorted({*old} - {*new}))):
        if dates:
            more = f" and {len(dates) - _MOST_SHOWN:,} more" if dates[_MOST_SHOWN:] else ""
            yield f"{name} {verb}: {', '.join(map(str, dates[:_MOST_SHOWN]))}{more}"
