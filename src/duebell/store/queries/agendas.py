"""Load schedules together with their unsettled occurrences, and erase them with their history."""

from collections.abc import Collection

import msgspec
from sqlalchemy import Connection, bindparam, delete, select

from duebell.rules.occurrences.occurrence import RUNNING, UNSTARTED
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.schedule import Schedule
from duebell.store.rows.records import LABELS, OCCURRENCES, SCHEDULES, Label
from duebell.store.rows.sets import among, pack, packed
from duebell.store.schema.tables import attempts, events, occurrences, schedules

_BY_KEYS = packed(SCHEDULES.select(schedules.c.project_id == bindparam("project"), among(schedules.c.key)))
# These states sort next to each other, so the range saves three of four index lookups.
_LIVE = UNSTARTED + RUNNING
_UNSETTLED = packed(
    OCCURRENCES.select(
        among(occurrences.c.schedule_id),
        occurrences.c.state >= min(_LIVE),
        occurrences.c.state <= max(_LIVE),
        occurrences.c.settled_at.is_(None),
    )
)
_ERASE = (
    delete(attempts).where(
        attempts.c.occurrence_id.in_(select(occurrences.c.id).where(among(occurrences.c.schedule_id)))
    ),
    delete(occurrences).where(among(occurrences.c.schedule_id)),
    delete(events).where(among(events.c.schedule_id)),
    delete(schedules).where(among(schedules.c.id)),
)


def is_id(ref: str) -> bool:
    return ref.startswith("sch_")


def schedules_by_refs(connection: Connection, project_id: str, refs: Collection[str]) -> list[Schedule]:
    found = SCHEDULES.by_ids(connection, [ref for ref in refs if is_id(ref)])
    if keys := [ref for ref in refs if not is_id(ref)]:
        found += SCHEDULES.fetch(connection, _BY_KEYS, project=project_id, values=pack(keys))
    return [schedule for schedule in found if schedule.project_id == project_id]


def with_occurrences(connection: Connection, found: list[Schedule], latest: bool = False) -> list[Agenda]:
    """With `latest`, each schedule's latest occurrence comes too, even if it has settled."""
    if not found:
        return []
    agendas = {schedule.id: Agenda(schedule, []) for schedule in found}
    for occurrence in OCCURRENCES.fetch(connection, _UNSETTLED, values=pack(list(agendas))):
        agendas[occurrence.schedule_id].occurrences.append(occurrence)
    if latest:
        absent = [
            id for each in agendas.values() if (id := each.schedule.last_occurrence_id) and not each.find(id)
        ]
        for occurrence in OCCURRENCES.by_ids(connection, absent):
            agendas[occurrence.schedule_id].occurrences.append(occurrence)
    return list(agendas.values())


def label_rows(schedule: Schedule) -> set[Label]:
    pairs = msgspec.json.decode(schedule.labels).items()
    return {Label(schedule.project_id, f"{name}={value}", schedule.id) for name, value in pairs}


def erase(connection: Connection, stored: list[Schedule]) -> None:
    """Leases stay, so that an open call still counts against its endpoint's concurrency."""
    if not stored:
        return
    LABELS.delete(connection, [label for schedule in stored for label in label_rows(schedule)])
    for statement in _ERASE:
        connection.execute(statement, {"values": pack([schedule.id for schedule in stored])})
