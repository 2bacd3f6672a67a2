"""What a schedule's events keep, so that any time of it can be explained later."""

import msgspec

from duebell.definition.reading import Body
from duebell.definition.stored import read_settings
from duebell.definition.stored_json import is_json, read_or
from duebell.definition.writing import details_body, timing_body
from duebell.rules.context import Context
from duebell.rules.events import Event, EventType, changes_between
from duebell.rules.schedules.schedule import Schedule, Status
from duebell.timing.instants import Instant, format_instant

# None of them holds the user's text.
_TIMING_FIELDS = (
    *("status", "revision", "kind", "at", "local_time", "every_seconds", "cron", "time_zone", "anchor"),
    *("settings", "times_due", "paused_until", "stop"),
)


class Stop(msgspec.Struct, frozen=True):
    event_id: str
    at: Instant
    actor: str | None


def timing_of(schedule: Schedule) -> str:
    return msgspec.json.encode({name: getattr(schedule, name) for name in _TIMING_FIELDS}).decode()


def as_it_was(schedule: Schedule, event: Event) -> Schedule | None:
    """Just before the event. None if the event is from before that was kept."""
    fields = read_or(event.earlier or "", dict, None)
    return None if fields is None else msgspec.structs.replace(schedule, **fields)


def stop_of(schedule: Schedule) -> Stop | None:
    stop: Stop | None = read_or(schedule.stop or "", Stop, None)
    return stop


def keep_earlier(event: Event, schedule: Schedule, earlier: str) -> None:
    """Call it once the schedule has changed. `earlier` is from `timing_of`."""
    event.subject_id, event.earlier = schedule.id, earlier
    if event.type in ("schedule.paused", "schedule.cancelled", "schedule.disabled_invalid"):
        note_stop(schedule, event)


def note_stop(schedule: Schedule, event: Event) -> None:
    schedule.stop = msgspec.json.encode(Stop(event.id, event.created_at, event.actor)).decode()


def change_status(
    schedule: Schedule, status: Status, type: EventType, context: Context, until: Instant | None = None
) -> Event:
    earlier, before = timing_of(schedule), _status_fields(schedule)
    schedule.set_status(status, context.now)
    schedule.paused_until = until
    event = context.record(
        type, schedule.project_id, schedule.id, changes_between(before, _status_fields(schedule))
    )
    keep_earlier(event, schedule, earlier)
    return event


def definition_of(schedule: Schedule) -> Body:
    """The shortest request body that makes it. Damaged parts are left out, so that it can still be mended."""
    try:
        timing = timing_body(schedule.recurrence)
    except (ValueError, ArithmeticError):
        timing = {}
    settings, one_shot = read_settings(schedule.settings), schedule.kind == "at"
    details = details_body(settings, schedule.description, schedule.labels, readable_data(schedule), one_shot)
    return timing | {"endpoint": schedule.endpoint_id} | details


def readable_data(schedule: Schedule) -> str | None:
    """Damaged text would spoil a whole answer, with every other schedule in it."""
    return schedule.data if schedule.data and is_json(schedule.data) else None


def _status_fields(schedule: Schedule) -> dict[str, str | None]:
    until = schedule.paused_until
    return {"status": schedule.status, "pausedUntil": None if until is None else format_instant(until)}
