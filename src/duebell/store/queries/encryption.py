"""Which keys the stored secrets may be under, and sealing them again."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import Connection, select, update

from duebell.store.errors import StoreError
from duebell.store.keyring import RETIRED, Keyring
from duebell.store.rows.records import ENDPOINTS, RECEIPTS, SealedRecords
from duebell.store.rows.sets import Packed
from duebell.store.schema.tables import installation

SLICE = 200
SEALED_TABLES: tuple[SealedRecords[Any], ...] = (ENDPOINTS, RECEIPTS)


def keys_in_use(connection: Connection) -> list[str]:
    """By fingerprint. CLEAR is among them while any secret may be stored as it is."""
    return [each.removeprefix(RETIRED) for each in _stored(connection)]


def join_keys(connection: Connection, keyring: Keyring, is_new: bool) -> None:
    """For a node that starts. Raises StoreError if it could not read every secret."""
    stored = [] if is_new else _stored(connection)
    if why := keyring.lacks(stored):
        raise StoreError(why)
    _store(
        connection, [*(each for each in stored if each != RETIRED + keyring.writes_with), keyring.writes_with]
    )


def retire_others(connection: Connection, fingerprint: str) -> None:
    _store(connection, [each if each == fingerprint else RETIRED + each for each in keys_in_use(connection)])


def drop_retired(connection: Connection) -> None:
    """One that a node has taken up again meanwhile is no longer retired, and stays."""
    _store(connection, [each for each in _stored(connection) if not each.startswith(RETIRED)])


def _stored(connection: Connection) -> list[str]:
    return str(connection.scalar(select(installation.c.encryption_keys))).split()


def _store(connection: Connection, fingerprints: Iterable[str]) -> None:
    connection.execute(update(installation).values(encryption_keys=" ".join(dict.fromkeys(fingerprints))))


def seal_slice(connection: Connection, records: SealedRecords[Any], after: str) -> str | None:
    """Gives the id to go on after, or None at the end."""
    query = records.select(records.c.id > after).order_by(records.c.id).limit(SLICE)
    found = records.fetch(connection, Packed(query))
    records.seal_again(connection, found)
    return max((each.id for each in found), default=None)
