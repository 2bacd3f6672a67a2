"""Read and write the rules' structs, a set at a time."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import compress, count, product, starmap
from operator import itemgetter, ne
from typing import Any, Generic, TypeVar

from msgspec import Struct
from msgspec.structs import astuple
from sqlalchemy import (
    ColumnElement,
    Connection,
    Insert,
    Select,
    Table,
    Update,
    delete,
    insert,
    select,
    tuple_,
    update,
)

from duebell.rules.alert_destinations import Destination
from duebell.rules.alerts import AlertGroup
from duebell.rules.calendars import StoredCalendar
from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.events import Event
from duebell.rules.occurrences.attempts import Attempt, Lease
from duebell.rules.occurrences.occurrence import Occurrence
from duebell.rules.occurrences.open_attempts import OpenAttempt
from duebell.rules.projects import ApiKey, Project
from duebell.rules.schedules.schedule import Schedule
from duebell.rules.schedules.sweeps import Sweep
from duebell.store.keyring import SEALED, Keyring
from duebell.store.rows.sets import Packed, Row, among, fetch, given, pack
from duebell.store.schema import tables
from duebell.timing.instants import Instant

R = TypeVar("R", bound=Struct)


class Receipt(Struct, array_like=True, gc=False):
    """The answer given to a request that had an Idempotency-Key."""

    id: str
    request_hash: str
    answer: str
    expires_at: Instant


class KeyVersion(Struct, array_like=True, gc=False):
    id: str  # a hash of the project and the key
    version: int
    noted_at: Instant


class Label(Struct, array_like=True, frozen=True, gc=False):
    project_id: str
    label: str
    schedule_id: str


def _by_changed_columns(
    changes: Collection[tuple[Row, Row]], key_mask: list[bool]
) -> Iterator[tuple[tuple[int, ...], list[Row]]]:
    """Rows that changed alike, cut down to their keys and changes, and the places of those columns."""
    if not changes:
        return
    # Most columns change in no row, and comparing whole columns finds that out fastest.
    old, new = (list(zip(*rows, strict=True)) for rows in zip(*changes, strict=True))
    places = list(compress(count(), map(ne, old, new)))
    masks = zip(*(map(ne, old[place], new[place]) for place in places), strict=True)
    alike: defaultdict[tuple[bool, ...], list[Row]] = defaultdict(list)
    for mask, (_, after) in zip(masks, changes, strict=True):
        alike[mask].append(after)
    for mask, rows in alike.items():
        sent = (*compress(count(), key_mask), *compress(places, mask))
        yield sent, list(map(itemgetter(*sent), rows))


class Records(Generic[R]):
    """A table whose columns are the fields of a struct."""

    def __init__(self, table: Table, struct: type[R]) -> None:
        self.table = table
        self.c = table.c
        self._struct = struct
        self._columns = [table.c[name] for name in struct.__struct_fields__]
        self._key_mask = [each.primary_key for each in self._columns]
        self._keys = list(compress(self._columns, self._key_mask))
        self._insert = lru_cache(256)(self._build_insert)
        self._delete = delete(table).where(tuple_(*self._keys).in_(select(given(*self._keys))))
        self._by_first_key = Packed(self.select(among(self._keys[0])))
        self._update = cache(self._build_update)

    def select(self, *conditions: ColumnElement[bool]) -> Select[*tuple[Any, ...]]:
        return select(*self._columns).where(*conditions)

    def fetch(self, connection: Connection, packed_query: Packed, **parameters: object) -> list[R]:
        return list(starmap(self._struct, fetch(connection, packed_query, **parameters)))

    def by_ids(self, connection: Connection, ids: Collection[str]) -> list[R]:
        return self.fetch(connection, self._by_first_key, values=pack(list(ids))) if ids else []

    def by_id(self, connection: Connection, id: str) -> R | None:
        return next(iter(self.by_ids(connection, [id])), None)

    def insert(self, connection: Connection, records: Sequence[R]) -> None:
        """A column that is null in every row is left out, as unpacking each value is most of the cost."""
        if records:
            columns = list(zip(*map(astuple, records), strict=True))
            sent = tuple(column.count(None) < len(records) for column in columns)
            rows = list(zip(*compress(columns, sent), strict=True))
            connection.execute(self._insert(sent), {"rows": pack(rows)})

    def update(self, connection: Connection, changes: Collection[tuple[Row, Row]]) -> None:
        """Write only the columns that differ between before and after, which spares their indexes."""
        for sent, rows in _by_changed_columns(changes, self._key_mask):
            connection.execute(self._update(sent), {"rows": pack(rows)})

    def save(self, connection: Connection, before: Row, record: R) -> None:
        if (after := astuple(record)) != before:
            self.update(connection, [(before, after)])

    def delete(self, connection: Connection, records: Sequence[R]) -> None:
        if records:
            keys = [tuple(compress(astuple(record), self._key_mask)) for record in records]
            connection.execute(self._delete, {"rows": pack(keys)})

    def _build_insert(self, sent: tuple[bool, ...]) -> Insert:
        columns = list(compress(self._columns, sent))
        return insert(self.table).from_select(columns, select(given(*columns)))

    def _build_update(self, sent: tuple[int, ...]) -> Update:
        columns = [self._columns[place] for place in sent]
        rows = given(*columns)
        return (
            update(self.table)
            .where(*(key == rows.c[key.name] for key in self._keys))
            .values({each: rows.c[each.name] for each in columns if not each.primary_key})
        )


class SealedRecords(Records[R]):
    """Some of its fields are secrets, which the database holds encrypted if the node has a key."""

    def __init__(self, table: Table, struct: type[R], secrets: Sequence[str]) -> None:
        super().__init__(table, struct)
        self.secrets = secrets
        self._places = [struct.__struct_fields__.index(name) for name in secrets]

    def fetch(self, connection: Connection, packed_query: Packed, **parameters: object) -> list[R]:
        return self.opened(connection, fetch(connection, packed_query, **parameters))

    def opened(self, connection: Connection, rows: Iterable[Row]) -> list[R]:
        records = list(starmap(self._struct, rows))
        if (keyring := Keyring.of(connection)) and keyring.fingerprints:
            open = keyring.open_again if self.table is tables.endpoints else keyring.open
            for record, name in product(records, self.secrets):
                if isinstance(text := getattr(record, name), str) and text.startswith(SEALED):
                    setattr(record, name, open(text))
        return records

    def insert(self, connection: Connection, records: Sequence[R]) -> None:
        super().insert(
            connection, [self._struct(*self._sealed(connection, None, astuple(each))) for each in records]
        )

    def update(self, connection: Connection, changes: Collection[tuple[Row, Row]]) -> None:
        super().update(
            connection, [(before, self._sealed(connection, before, after)) for before, after in changes]
        )

    def seal_again(self, connection: Connection, records: Sequence[R]) -> None:
        """Under the key that writes."""
        pairs = [(row, self._sealed(connection, None, row)) for row in map(astuple, records)]
        super().update(connection, [(before, after) for before, after in pairs if before != after])

    def _sealed(self, connection: Connection, before: Row | None, after: Row) -> Row:
        """Only what has changed, since sealing gives a new text each time."""
        keyring, row = Keyring.of(connection), list(after)
        if keyring is None:
            return after
        for place in self._places:
            if (before is None or before[place] != row[place]) and not str(row[place]).startswith(SEALED):
                row[place] = keyring.seal(row[place])
        return tuple(row)


PROJECTS = Records(tables.projects, Project)
API_KEYS = Records(tables.api_keys, ApiKey)
ENDPOINTS = SealedRecords(
    tables.endpoints,
    Endpoint,
    ("secret", "old_secrets", "secret_headers", "secret_values", "auth", "client_certificate"),
)
SCHEDULES = Records(tables.schedules, Schedule)
LABELS = Records(tables.schedule_labels, Label)
OCCURRENCES = Records(tables.occurrences, Occurrence)
LEASES = Records(tables.leases, Lease)
OPEN_ATTEMPTS = Records(tables.open_attempts, OpenAttempt)
ATTEMPTS = Records(tables.attempts, Attempt)
EVENTS = Records(tables.events, Event)
ALERT_GROUPS = Records(tables.alert_groups, AlertGroup)
SWEEPS = Records(tables.sweeps, Sweep)
RECEIPTS = SealedRecords(tables.receipts, Receipt, ("answer",))
CALENDARS = Records(tables.calendars, StoredCalendar)
KEY_VERSIONS = Records(tables.key_versions, KeyVersion)
DESTINATIONS = Records(tables.alert_destinations, Destination)
