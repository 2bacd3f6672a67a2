"""Load schedules together with their unsettled occurrences, or with a few of them when many wait."""

from collections.abc import Collection

from sqlalchemy import Connection, Integer, bindparam, select, text, tuple_

from duebell.definition.stored_json import read_texts
from duebell.rules.occurrences.occurrence import UNSETTLED, WAITING, Occurrence
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.schedule import Schedule
from duebell.rules.schedules.sweeps import Sweep
from duebell.store.rows.records import OCCURRENCES, SCHEDULES, Label
from duebell.store.rows.sets import Packed, among, fetch, fetch_groups, given, pack, per_group
from duebell.store.schema.tables import IS_WAITING_TIME, occurrences, schedules

SAMPLE = 4  # occurrences of each state in a partial agenda
SPARE_ROWS = 50

_c = occurrences.c
_LIMIT = bindparam("limit", type_=Integer)
_BY_KEYS = Packed(SCHEDULES.select(schedules.c.project_id == bindparam("project"), among(schedules.c.key)))
# These states sort next to each other, so one look into the index finds all of them.
_is_unsettled = (_c.state >= min(UNSETTLED)) & (_c.state <= max(UNSETTLED))
_UNSETTLED = Packed(OCCURRENCES.select(among(_c.schedule_id), _is_unsettled).limit(_LIMIT))
_OPEN = Packed(OCCURRENCES.select(among(_c.schedule_id), _c.state == "dispatching"))

_groups = given(_c.schedule_id, _c.state)
_in_group = select(_c.id).where(_c.schedule_id == _groups.c.schedule_id, _c.state == _groups.c.state)
_OLDEST_OTHERS = per_group(
    _groups, _in_group.where(~among(_c.id, "known")).order_by(_c.planned_for, _c.id).limit(SAMPLE)
)
_NEWEST_TIMES = per_group(
    _groups, _in_group.where(text(IS_WAITING_TIME)).order_by(_c.planned_for.desc()).limit(SAMPLE)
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
    limit = SAMPLE * len(found) + SPARE_ROWS
    unsettled = OCCURRENCES.fetch(connection, _UNSETTLED, values=pack(list(agendas)), limit=limit)
    if len(unsettled) == limit:
        unsettled = samples(connection, agendas.values())
    for occurrence in unsettled:
        agendas[occurrence.schedule_id].occurrences.append(occurrence)
    if latest:
        absent = [
            id for each in agendas.values() if (id := each.schedule.last_occurrence_id) and not each.find(id)
        ]
        for occurrence in OCCURRENCES.by_ids(connection, absent):
            agendas[occurrence.schedule_id].occurrences.append(occurrence)
    return list(agendas.values())


def samples(connection: Connection, agendas: Collection[Agenda]) -> list[Occurrence]:
    """A few unsettled occurrences that each agenda lacks. An agenda that may lack more is marked partial."""
    by_id = {agenda.schedule.id: agenda for agenda in agendas}
    known = {occurrence.id for agenda in agendas for occurrence in agenda.occurrences}
    groups = [(id, state) for id in by_id for state in UNSETTLED]
    oldest = fetch_groups(connection, _OLDEST_OTHERS, groups, known=pack(known))
    crowded = [tuple(group) for group, rows in oldest if len(rows) == SAMPLE]
    for schedule_id, state in crowded:
        by_id[schedule_id].is_partial = True
        by_id[schedule_id].lacks_waiting |= state in WAITING
    times = fetch_groups(connection, _NEWEST_TIMES, [group for group in crowded if group[1] in WAITING])
    return OCCURRENCES.by_ids(connection, {id for _, rows in oldest + times for (id,) in rows} - known)


def open_occurrences(connection: Connection, schedule_ids: Collection[str]) -> list[Occurrence]:
    """Those with an open attempt. Their endpoint's maxConcurrency bounds them."""
    return OCCURRENCES.fetch(connection, _OPEN, values=pack(list(schedule_ids))) if schedule_ids else []


def next_to_sweep(connection: Connection, sweep: Sweep, limit: int) -> list[tuple[int, str]]:
    """Each one's planned time and id, in order."""
    query = select(_c.planned_for, _c.id).where(
        _c.schedule_id == sweep.schedule_id,
        _c.state == sweep.state,
        tuple_(_c.planned_for, _c.id) > (sweep.planned_for, sweep.occurrence_id),
    )
    rows = fetch(connection, Packed(query.order_by(_c.planned_for, _c.id).limit(limit)))
    return sorted((planned_for, id) for planned_for, id in rows)


def label_rows(schedule: Schedule) -> set[Label]:
    pairs = read_texts(schedule.labels).items()
    return {Label(schedule.project_id, f"{name}={value}", schedule.id) for name, value in pairs}
