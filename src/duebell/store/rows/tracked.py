"""Records of one table that a transaction has loaded, made or removed, until it writes the differences."""

from collections.abc import Iterable
from copy import copy
from typing import Generic

from msgspec import Struct
from msgspec.structs import astuple
from sqlalchemy import Connection

from duebell.store.rows.records import R, Records


class Tracked(Generic[R]):
    """For a table whose key is its struct's first field."""

    def __init__(self, connection: Connection, records: Records[R]) -> None:
        self._connection = connection
        self._records = records
        self._current: dict[str, R | None] = {}
        self._stored: dict[str, R] = {}

    def load(self, ids: Iterable[str]) -> None:
        if absent := set(ids) - self._current.keys():
            self._current.update(dict.fromkeys(absent))
            for record in self._records.by_ids(self._connection, absent):
                self._current[_key(record)], self._stored[_key(record)] = record, copy(record)

    def get(self, id: str) -> R | None:
        if id not in self._current:
            self.load([id])
        return self._current[id]

    def loaded(self) -> list[R]:
        return [record for record in self._current.values() if record is not None]

    def put(self, record: R) -> None:
        """One that the database has must have been loaded."""
        self._current[_key(record)] = record

    def remove(self, record: R) -> None:
        self._current[_key(record)] = None

    def flush(self) -> None:
        connection, stored = self._connection, self._stored
        kept = {id: record for id, record in self._current.items() if record is not None}
        self._records.delete(connection, [record for id, record in stored.items() if id not in kept])
        self._records.insert(connection, [record for id, record in kept.items() if id not in stored])
        changed = [(stored[id], record) for id, record in kept.items() if stored.get(id, record) != record]
        self._records.update(connection, [(astuple(before), astuple(after)) for before, after in changed])


def _key(record: Struct) -> str:
    key: str = getattr(record, record.__struct_fields__[0])
    return key
