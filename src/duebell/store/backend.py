"""Blocking transactions on either database."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError, OperationalError

from duebell.store.errors import StoreError, Unavailable
from duebell.store.sqlite import Sqlite

if TYPE_CHECKING:
    from duebell.store.postgresql import Postgresql

READERS = 4


class Backend:
    def __init__(self, url: str) -> None:
        """`url` is postgresql://…, postgres://… or sqlite:///PATH."""
        scheme, _, rest = url.strip().partition("://")
        self._driver: Sqlite | Postgresql
        if scheme.lower() in ("postgresql", "postgres"):
            from duebell.store import postgresql  # spares SQLite users the driver's time and memory

            self._driver = postgresql.Postgresql(f"postgresql://{rest}", READERS)
        elif scheme.lower() == "sqlite" and rest.startswith("/") and rest not in ("/", "/:memory:"):
            self._driver = Sqlite(Path(rest[1:]), READERS)
        else:
            raise StoreError("The database must be given as postgresql://USER@HOST/NAME or sqlite:///PATH.")
        self.name = self._driver.name

    def reading(self) -> AbstractContextManager[Connection]:
        """One consistent view of the data."""
        return _transaction(self._driver.reader, self._driver.begin_read)

    def writing(self) -> AbstractContextManager[Connection]:
        """The only write transaction, on any node, until it ends."""
        return _transaction(self._driver.writer, self._driver.begin_write)

    def migrating(self) -> AbstractContextManager[Connection]:
        return _transaction(self._driver.writer, self._driver.begin_migration)

    def close(self) -> None:
        self._driver.close()


@contextmanager
def _transaction(engine: Engine, begin: Callable[[Connection], None]) -> Iterator[Connection]:
    try:
        with engine.connect() as connection:
            begin(connection)
            yield connection
            connection.commit()
    except DBAPIError as error:
        is_outage = isinstance(error, OperationalError) or error.connection_invalidated
        # Later lines can quote the row.
        summary = str(error.orig).partition("\n")[0]
        raise (Unavailable if is_outage else StoreError)(summary) from None
