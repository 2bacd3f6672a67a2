"""Leases on open attempts. Every write matches the lease's id, so a node that lost one can change nothing."""

from collections.abc import Collection

from sqlalchemy import Connection, bindparam, delete, select, update

from duebell.rules.occurrences.attempts import Lease
from duebell.store.rows.records import LEASES
from duebell.store.rows.sets import Packed, among, fetch, pack
from duebell.store.schema.tables import leases
from duebell.timing.instants import LAST_INSTANT, Instant

_HELD = Packed(select(leases.c.id).where(among(leases.c.id)))
_RELEASE = delete(leases).where(among(leases.c.id))
_RENEW = update(leases).where(among(leases.c.id)).values(expires_at=bindparam("until"))
# Renewal holds no project's lock. It waits for no row either, so it cannot deadlock with a turn.
_RENEWABLE = Packed(select(leases.c.id).where(among(leases.c.id)).with_for_update(skip_locked=True))
_OF_OCCURRENCES = Packed(LEASES.select(among(leases.c.occurrence_id)))
_is_inside = leases.c.expires_at.between(bindparam("earliest"), bindparam("latest"))
# On SQLite a damaged expiry may be text, which sorts after every number.
_OUTSIDE = Packed(LEASES.select(~_is_inside, leases.c.expires_at <= LAST_INSTANT))
_LOCKED = Packed(LEASES.select(among(leases.c.id)).with_for_update())


def release_held(connection: Connection, ids: Collection[str]) -> set[str]:
    """Release the leases, and say which of them were still held."""
    held = _held(connection, ids)
    connection.execute(_RELEASE, {"values": pack(held)})
    return held


def renew_held(connection: Connection, ids: Collection[str], until: Instant) -> tuple[set[str], set[str]]:
    """Those that were renewed, and those that are lost. The rest are being released at this moment."""
    renewed = {id for (id,) in fetch(connection, _RENEWABLE, values=pack(list(ids)))}
    connection.execute(_RENEW, {"values": pack(renewed), "until": until})
    others = set(ids) - renewed
    return renewed, others - _held(connection, others) if others else others


def expiring_outside(connection: Connection, earliest: Instant, latest: Instant) -> list[Lease]:
    """The nodes' slots bound them."""
    return LEASES.fetch(connection, _OUTSIDE, earliest=earliest, latest=latest)


def lock_if_unrenewed(connection: Connection, seen: Collection[Lease]) -> list[Lease]:
    """So that their node cannot renew them while they are taken over."""
    expiries = {lease.id: lease.expires_at for lease in seen}
    found = LEASES.fetch(connection, _LOCKED, values=pack(list(expiries)))
    return [lease for lease in found if lease.expires_at == expiries[lease.id]]


def leave_all_open(connection: Connection) -> None:
    connection.execute(update(leases).values(left_open=True))


def _held(connection: Connection, ids: Collection[str]) -> set[str]:
    return {row[0] for row in fetch(connection, _HELD, values=pack(list(ids)))}


def of_occurrences(connection: Connection, ids: Collection[str]) -> list[Lease]:
    """It reads them all, which the nodes' slots bound."""
    return LEASES.fetch(connection, _OF_OCCURRENCES, values=pack(list(ids))) if ids else []
