"""Give a schedule its definition: at creation, and in place of an earlier one."""

from decimal import Decimal

import msgspec

from duebell.definition.reading import Definition
from duebell.definition.stored import write_settings
from duebell.rules.context import Context
from duebell.rules.events import changes_between
from duebell.rules.occurrences.occurrence import RUNNING
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.follow_up import follow_up
from duebell.rules.schedules.history import definition_of, keep_earlier, timing_of
from duebell.rules.schedules.planning import start_plan
from duebell.rules.schedules.schedule import Schedule
from duebell.rules.schedules.sweeps import pass_on_change
from duebell.rules.schedules.zone_changes import follow_zone_name
from duebell.timing.cron import LATEST_VERSION, has_one_time_of_day, parse_cron
from duebell.timing.errors import TimingError
from duebell.timing.instants import DAY, MINUTE, LocalTime
from duebell.timing.recurrence import Recurrence, same_recurrence

_decoder = msgspec.json.Decoder(float_hook=Decimal)
_sorting_encoder = msgspec.json.Encoder(decimal_format="number", order="sorted")


def create(
    project_id: str, key: str | None, definition: Definition, paused: bool, context: Context
) -> Agenda:
    now = context.now
    schedule = Schedule(context.new_id("sch"), project_id, key, "paused" if paused else "active", now, now)
    schedule.anchor = now
    schedule.set_recurrence(definition.recurrence)
    _adopt(schedule, definition, context)
    agenda = Agenda(schedule, [])
    start_plan(agenda, context)
    return agenda


def is_unchanged(agenda: Agenda, definition: Definition, context: Context) -> bool:
    schedule = agenda.schedule
    follow_zone_name(schedule, context.tzdata)
    is_sound = schedule.status != "disabled_invalid" and not agenda.damaged_part
    return is_sound and _has_recurrence(schedule, definition.recurrence) and _has_details(agenda, definition)


def replace(agenda: Agenda, definition: Definition, context: Context) -> bool:
    """Say whether anything changed."""
    schedule, now = agenda.schedule, context.now
    if is_unchanged(agenda, definition, context):
        return False
    same_timing = _has_recurrence(schedule, definition.recurrence)
    earlier, before = timing_of(schedule), definition_of(schedule) | {"status": schedule.status}
    due, planned = agenda.due, agenda.planned
    for occurrence in agenda.unstarted_times:
        occurrence.settle("skipped_stale", now, "replaced")
    running = agenda.in_states(*RUNNING)
    for occurrence in running:
        agenda.keep_definition(occurrence)

    was_one_shot, old_zone, old_at = schedule.kind == "at", schedule.time_zone, schedule.at
    if not same_timing or agenda.settings.starts_at != definition.settings.starts_at:
        schedule.anchor = now
    schedule.set_recurrence(definition.recurrence)
    if same_timing:
        schedule.at = old_at
    schedule.started_match = _started_match(schedule, definition, old_zone)
    if schedule.time_zone != old_zone:
        schedule.started_day, schedule.started_local = schedule.last_day_started, None
    _adopt(schedule, definition, context)
    schedule.revision += 1
    schedule.set_status("paused" if schedule.status == "paused" else "active", now)
    changes = changes_between(before, definition_of(schedule) | {"status": schedule.status})
    event = context.record(
        "schedule.replaced", schedule.project_id, schedule.id, changes, revision=schedule.revision
    )
    keep_earlier(event, schedule, earlier)
    pass_on_change(agenda, context)
    start_plan(agenda, context, due, planned)

    if was_one_shot and schedule.kind == "at" and schedule.at != old_at:
        agenda.stop_retries([each for each in running if each.origin == "schedule"], "moved", now)
    follow_up(agenda, now)
    return True


def _started_match(schedule: Schedule, definition: Definition, old_zone: str | None) -> LocalTime | None:
    """It holds while the new expression matches its date, so that no calendar can move that run back in."""
    match = schedule.started_match or 0
    if schedule.calendar is None and definition.settings.calendar is not None:
        match = max(match, schedule.started_local or schedule.last_day_started * DAY)
    if not match or schedule.cron is None:
        return None
    pattern = parse_cron(schedule.cron, LATEST_VERSION)
    if not has_one_time_of_day(schedule.cron):
        is_kept = schedule.time_zone == old_zone and pattern.first_after(match // MINUTE - 1) == match
        return match if is_kept else None
    that_day = pattern.first_after((match - match % DAY) // MINUTE - 1)
    if that_day // DAY != match // DAY:
        return None
    # As without a calendar, a later time on the day of an unmoved run is another run.
    may_run_again = match == schedule.started_local and not definition.settings.once_per_day
    return match if may_run_again else that_day


def _adopt(schedule: Schedule, definition: Definition, context: Context) -> None:
    schedule.traceparent = context.traceparent
    schedule.endpoint_id = definition.endpoint_id
    schedule.settings = write_settings(definition.settings)
    schedule.has_end = (definition.settings.last_instant, definition.settings.max_occurrences) != (None, None)
    schedule.description = definition.description
    schedule.is_past_calendar &= schedule.calendar == definition.settings.calendar
    schedule.calendar = definition.settings.calendar
    schedule.labels = definition.labels
    schedule.data = definition.data


def _has_recurrence(schedule: Schedule, recurrence: Recurrence) -> bool:
    try:
        return same_recurrence(schedule.recurrence, recurrence)
    except TimingError:
        return False


def _has_details(agenda: Agenda, definition: Definition) -> bool:
    schedule = agenda.schedule
    return (
        schedule.endpoint_id == definition.endpoint_id
        and agenda.settings == definition.settings
        and schedule.description == definition.description
        and schedule.labels == definition.labels
        and (schedule.data == definition.data or _sorted(schedule.data) == _sorted(definition.data))
    )


def _sorted(data: str | None) -> bytes | None:
    """The order of an object's members is not part of its value."""
    return None if data is None else _sorting_encoder.encode(_decoder.decode(data))
