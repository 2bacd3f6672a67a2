"""What to tell someone whose definition has been accepted."""

from duebell.rules.occurrences.overlap import overlap_applies
from duebell.rules.schedules.agenda import Agenda
from duebell.service.answers.documents import WarningDocument
from duebell.service.schedules.inputs import ScheduleInput


def definition_warnings(agenda: Agenda, request: ScheduleInput, has_changed: bool) -> list[WarningDocument]:
    schedule, settings = agenda.schedule, agenda.settings
    warnings: list[WarningDocument] = []
    if (
        request.delivery
        and request.delivery.on_overlap
        and not overlap_applies(settings, schedule.kind != "at")
    ):
        detail = (
            "onOverlap has no effect: it needs a repeating schedule, with callback or a limit above 30 s."
        )
        warnings.append({"code": "overlap_ignored", "detail": detail})
    if request.retry and (request.retry.initial_delay_seconds or 0) > settings.max_delay_seconds:
        detail = "initialDelaySeconds is above maxDelaySeconds, which cuts it short. Raise maxDelaySeconds."
        warnings.append({"code": "delay_capped", "detail": detail})
    if request.paused and schedule.status == "active":
        detail = "paused counts only at creation, so this existing schedule was not paused. Pause it."
        warnings.append({"code": "paused_ignored", "detail": detail})
    if schedule.status == "cancelled":
        detail = "The definition is the same, so the schedule stays cancelled. Resume it to make it run."
        warnings.append({"code": "still_cancelled", "detail": detail})
    if has_changed and schedule.status != "paused" and not agenda.planned and not agenda.due:
        detail = (
            "No run is planned. Its times are used up, past its end, all on closed dates, too late to start, "
            "or not after one that has already started. Give it a later time, or trigger it."
        )
        warnings.append({"code": "nothing_planned", "detail": detail})
    if schedule.is_past_calendar:
        detail = (
            "Its next run is past the calendar's known holidays, so only weekends and closed dates count."
        )
        warnings.append({"code": "calendar_outrun", "detail": detail})
    if agenda.planned and settings.expires_at is not None and agenda.planned.due_at > settings.expires_at:
        detail = "It expires before its next run is due, so that run will be skipped. Make expiresAt later."
        warnings.append({"code": "expires_first", "detail": detail})
    return warnings
