"""Leases on open attempts. Every write matches the lease's id, so a node that lost one can change nothing."""

from collections.abc import Collection

from sqlalchemy import Connection, bindparam, delete, select, update

from duebell.rules.occurrences.attempts import Lease
from duebell.store.rows.records import LEASES
from duebell.store.rows.sets import among, fetch, pack, packed
from duebell.store.schema.tables import leases
from duebell.timing.instants import Instant

_HELD = packed(select(leases.c.id).where(among(leases.c.id)))
_RELEASE = delete(leases).where(among(leases.c.id))
_RENEW = update(leases).where(among(leases.c.id)).values(expires_at=bindparam("until"))
_EXPIRED = packed(LEASES.select(leases.c.expires_at <= bindparam("now")))


def release_held(connection: Connection, ids: Collection[str]) -> set[str]:
    """Release the leases, and say which of them were still held."""
    held = _held(connection, ids)
    connection.execute(_RELEASE, {"values": pack(held)})
    return held


def renew_held(connection: Connection, ids: Collection[str], until: Instant) -> set[str]:
    held = _held(connection, ids)
    connection.execute(_RENEW, {"values": pack(held), "until": until})
    return held


def expired(connection: Connection, real_now: Instant) -> list[Lease]:
    return LEASES.fetch(connection, _EXPIRED, now=real_now)


def leave_all_open(connection: Connection) -> None:
    connection.execute(update(leases).values(left_open=True))


def _held(connection: Connection, ids: Collection[str]) -> set[str]:
    return {row[0] for row in fetch(connection, _HELD, values=pack(list(ids)))}
