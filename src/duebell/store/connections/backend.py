"""Blocking transactions on either database."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError

from duebell.store.connections.node_clock import NodeClock
from duebell.store.connections.sqlite import Sqlite
from duebell.store.errors import StoreError, Unavailable, first_line
from duebell.store.keyring import Keyring

if TYPE_CHECKING:
    from duebell.store.connections.postgresql import Postgresql

READERS = 5

_POSTGRESQL_SCHEME = re.compile(r"\s*postgres(ql)?(\+\w+)?://", re.IGNORECASE)  # SQLAlchemy adds +DRIVER


def sqlite_path(url: str) -> Path | None:
    scheme, _, path = url.strip().partition(":///")
    return Path(path) if scheme.lower() == "sqlite" and path not in ("", ":memory:") else None


class Backend:
    def __init__(self, url: str) -> None:
        """`url` is postgresql://…, postgres://… or sqlite:///PATH."""
        self._driver: Sqlite | Postgresql
        if path := sqlite_path(url):
            self._driver = Sqlite(path, READERS)
        elif scheme := _POSTGRESQL_SCHEME.match(url):
            from duebell.store.connections import (
                postgresql,  # spares SQLite users the driver's time and memory
            )

            self._driver = postgresql.Postgresql(f"postgresql://{url[scheme.end() :].strip()}", READERS)
        else:
            raise StoreError("The database must be given as postgresql://USER@HOST/NAME or sqlite:///PATH.")
        self.name = self._driver.name
        self.file = path
        self.writers = self._driver.writers  # how many write transactions a node may have open
        self._clock = NodeClock()
        self.keyring: Keyring | None = None  # set once a node has joined

    def reading(self, most_seconds: float | None = None) -> AbstractContextManager[Connection]:
        """One consistent view of the data. A query that outlasts the limit raises Unavailable."""
        return self._transaction(
            self._driver.reader, partial(self._driver.begin_read, most_seconds=most_seconds)
        )

    def writing(self) -> AbstractContextManager[Connection]:
        """The only write transaction, on any node, until it ends."""
        return self._transaction(self._driver.writer, self._driver.begin_write)

    def writing_beside_others(self, project_id: str | None) -> AbstractContextManager[Connection]:
        """A write transaction that has waited for this project's lock, if one is named."""
        begin = partial(self._driver.begin_shared_write, project_id=project_id)
        return self._transaction(self._driver.writer, begin)

    def try_locks(self, connection: Connection, project_ids: Sequence[str], most: int) -> list[str]:
        """Lock the first `most` of these projects that are free, until the transaction ends."""
        return self._driver.try_locks(connection, project_ids, most) if project_ids else []

    def migrating(self) -> AbstractContextManager[Connection]:
        return self._transaction(self._driver.migrator, self._driver.begin_migration)

    def drop_old_pages(self) -> None:
        """SQLite's files hold what was overwritten until its next checkpoint."""
        if isinstance(self._driver, Sqlite):
            self._driver.empty_log()

    def stop_waiting(self) -> None:
        """Make every thread that waits on a silent database give up, so that the node can exit."""
        if not isinstance(self._driver, Sqlite):
            self._driver.stop_waiting()

    def close(self) -> None:
        self._driver.close()

    @contextmanager
    def _transaction(self, engine: Engine, begin: Callable[[Connection], None]) -> Iterator[Connection]:
        try:
            with engine.connect() as connection:
                begin(connection)
                self._clock.attach(connection)
                connection.info["keyring"] = self.keyring
                yield connection
                connection.commit()
        except DBAPIError as error:
            message = first_line(error.orig)
            if not isinstance(self._driver, Sqlite):
                self._driver.free_locked_rows(error.orig)
            if condition := self._driver.outage_condition(error.orig):
                raise Unavailable(message, condition) from None
            raise (Unavailable if error.connection_invalidated else StoreError)(message) from None
