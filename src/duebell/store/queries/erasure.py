"""Erase the history of deleted schedules, a slice at a time."""

from collections.abc import Collection

from sqlalchemy import Connection, delete, select

from duebell.store.rows.sets import Packed, among, fetch, pack
from duebell.store.schema.tables import attempts, events, occurrences

SLICE = 500

_OCCURRENCES = Packed(select(occurrences.c.id).where(among(occurrences.c.schedule_id)).limit(SLICE))
_ERASE_EVENTS = delete(events).where(
    events.c.id.in_(
        select(events.c.id)
        .where(among(events.c.schedule_id), events.c.type != "schedule.deleted")  # that fact stays
        .limit(SLICE)
        .correlate(None)
    )
)
_ERASE_OCCURRENCES = (
    delete(occurrences).where(among(occurrences.c.id)),
    delete(attempts).where(among(attempts.c.occurrence_id)),
)


def erase_history_slice(connection: Connection, schedule_ids: Collection[str]) -> bool:
    """Says whether all has gone. Leases stay, so that an open call still counts against its endpoint."""
    values = pack(list(schedule_ids))
    ids = [id for (id,) in fetch(connection, _OCCURRENCES, values=values)]
    erase_occurrences(connection, ids)
    event_count = connection.execute(_ERASE_EVENTS, {"values": values}).rowcount
    return len(ids) < SLICE and event_count < SLICE


def erase_occurrences(connection: Connection, ids: list[str]) -> None:
    if ids:
        for statement in _ERASE_OCCURRENCES:
            connection.execute(statement, {"values": pack(ids)})
