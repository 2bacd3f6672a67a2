"""Puts, cancels and deletes that may bring a version, for senders whose messages arrive out of order."""

from typing import Literal, NotRequired, cast

from duebell.definition.text import NAME_RULE, is_name
from duebell.rules.refusals import invalid
from duebell.rules.schedules import controls
from duebell.rules.schedules.agenda import Agenda
from duebell.service.answers import views
from duebell.service.answers.documents import (
    InFlightAnswer,
    OccurrenceDocument,
    ScheduleDocument,
    UpcomingDocument,
    WarningDocument,
)
from duebell.service.requests.caller import Caller, not_found
from duebell.service.requests.quotas import require_room_for_schedule
from duebell.service.schedules.changes import ScheduleChanges
from duebell.service.schedules.inputs import PutInput, ScheduleInput, VersionInput, VersionQuery, WriteQuery
from duebell.service.schedules.schedules import FOR_REAL, change, define
from duebell.store.queries.agendas import is_id

_UNVERSIONED = VersionInput.model_validate({})
_STALE: WarningDocument = {
    "code": "stale_version",
    "detail": "A write with this version or a higher one has been seen for the key, so nothing was changed.",
}


class VersionedDelete(InFlightAnswer):
    result: Literal["deleted", "unchanged"]
    warnings: list[WarningDocument]


class _Versioned(InFlightAnswer):
    """`schedule` is null only after a write with a version, for a key that has no schedule."""

    schedule: ScheduleDocument | None
    occurrence: OccurrenceDocument | None
    warnings: list[WarningDocument]


class VersionedCancel(_Versioned):
    result: Literal["cancelled", "unchanged"]


class VersionedPut(_Versioned):
    result: Literal["created", "replaced", "unchanged"]
    secret: NotRequired[str]
    upcoming: NotRequired[list[UpcomingDocument]]


async def put(
    caller: Caller, ref: str, request: PutInput, if_match: str | None = None, query: WriteQuery = FOR_REAL
) -> VersionedPut:
    return await define(
        caller, lambda changes: apply_put(changes, ref, request, if_match, request.version), ref, query
    )


async def cancel(
    caller: Caller, ref: str, if_match: str | None = None, request: VersionInput = _UNVERSIONED
) -> VersionedCancel:
    return await change(caller, ref, lambda changes: apply_cancel(changes, ref, if_match, request.version))


async def delete(
    caller: Caller, ref: str, query: VersionQuery, if_match: str | None = None
) -> VersionedDelete:
    return await change(caller, ref, lambda changes: apply_delete(changes, ref, if_match, query.version))


def apply_put(
    changes: ScheduleChanges, ref: str, request: ScheduleInput, if_match: str | None, version: int | None
) -> VersionedPut:
    if version is None:
        return cast(VersionedPut, changes.put(ref, request, if_match))
    agenda = _find(changes, ref)
    if _is_stale(changes, ref, agenda, version):
        return cast(VersionedPut, {**_as_it_is(changes, agenda), "result": "unchanged", "warnings": [_STALE]})
    if agenda and agenda.schedule.status == "cancelled":
        require_room_for_schedule(changes.transaction, changes.caller.project_id)
    answer = cast(VersionedPut, changes.put(ref, request, if_match))
    agenda = changes.existing(ref)
    agenda.schedule.version = version
    if agenda.schedule.status == "cancelled":  # the definition is the same
        controls.resume(agenda, changes.transaction.context)
        answer["result"] = "replaced"
        answer["warnings"] = [each for each in answer["warnings"] if each["code"] != "still_cancelled"]
    return cast(VersionedPut, {**answer, **changes.answer(agenda)})


def apply_cancel(
    changes: ScheduleChanges, ref: str, if_match: str | None, version: int | None
) -> VersionedCancel:
    if version is None:
        return cast(VersionedCancel, {**changes.cancel(ref, if_match), "result": "cancelled", "warnings": []})
    agenda = _find(changes, ref)
    if _is_stale(changes, ref, agenda, version):
        return {**_as_it_is(changes, agenda), "result": "unchanged", "warnings": [_STALE]}
    if agenda is None:
        changes.transaction.note_key_version(changes.caller.project_id, ref, version)
        return {**_as_it_is(changes, None), "result": "cancelled"}
    changes.existing(ref, if_match)
    agenda.schedule.version = version
    if agenda.schedule.status == "completed":  # refusing it would lose its version
        return {**_as_it_is(changes, agenda), "result": "unchanged"}
    controls.cancel(agenda, changes.transaction.context)
    return {**_as_it_is(changes, agenda), "result": "cancelled"}


def apply_delete(
    changes: ScheduleChanges, ref: str, if_match: str | None, version: int | None
) -> VersionedDelete:
    if version is not None:
        agenda = _find(changes, ref)
        if _is_stale(changes, ref, agenda, version):
            return {"inFlight": [], "result": "unchanged", "warnings": [_STALE]}
        if agenda is None:
            changes.transaction.note_key_version(changes.caller.project_id, ref, version)
            return {"inFlight": [], "result": "deleted", "warnings": []}
        changes.existing(ref, if_match).schedule.version = version
    return {**changes.delete(ref, if_match), "result": "deleted", "warnings": []}


def _find(changes: ScheduleChanges, ref: str) -> Agenda | None:
    """None only for a key that this caller could use."""
    if not is_name(ref):
        raise invalid("/ref", f"This is not a valid key. {NAME_RULE}")
    agenda = changes.find(ref)
    if agenda is None and (is_id(ref) or not changes.caller.sees(ref)):
        raise not_found("schedule")
    return agenda


def _is_stale(changes: ScheduleChanges, ref: str, agenda: Agenda | None, version: int) -> bool:
    highest = agenda.schedule.version if agenda else None
    if highest is None and (key := agenda.schedule.key if agenda else ref):
        highest = changes.transaction.key_version(changes.caller.project_id, key)
    return highest is not None and version <= highest


def _as_it_is(changes: ScheduleChanges, agenda: Agenda | None) -> _Versioned:
    if agenda is None:
        return {"schedule": None, "occurrence": None, "inFlight": [], "warnings": []}
    return cast(_Versioned, {**changes.answer(agenda), "inFlight": views.in_flight(agenda), "warnings": []})
