"""Databases to run on: empty ones, and copies of ones that are slow to fill."""

import os
import shutil
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import psycopg

from duebell.store.connections.backend import Backend
from tests.support.postgres import Cluster

SQLITE = "sqlite"
POSTGRESQL = "postgresql"


@dataclass(frozen=True)
class Store:
    """A data folder, with a PostgreSQL URL unless the data is a SQLite file in that folder."""

    folder: Path
    url: str | None

    @property
    def database(self) -> str:
        return POSTGRESQL if self.url else SQLITE

    def opened(self) -> closing[Backend]:
        """For writing straight to the tables. On SQLite, no server may be running."""
        return closing(Backend(self.url or f"sqlite:///{self.folder / 'duebell.db'}"))


class Stores:
    def __init__(self, scratch: Path, keep: Path, cleanup: ExitStack) -> None:
        self._scratch = scratch
        self._keep = keep
        self._cleanup = cleanup

    @contextmanager
    def empty(self, database: str) -> Iterator[Store]:
        with self._scratch_store(database, "template0") as store:
            yield store

    @contextmanager
    def copy_of(self, name: str, database: str) -> Iterator[Store]:
        """A throwaway copy of a store that `keep` has made."""
        with self._scratch_store(database, name) as store:
            shutil.copytree(self._keep / f"{name}-{database}", store.folder, dirs_exist_ok=True)
            os.sync()  # or the copy would be written out during somebody's turn
            yield store

    def keep(self, name: str, database: str, fill: Callable[[Store], None]) -> None:
        """Fill a store and keep it as `name`, unless an earlier run did. The name must suit SQL unquoted."""
        kept = self._keep / f"{name}-{database}"
        if kept.exists():
            return
        print(f"filling {kept}", file=sys.stderr, flush=True)
        with self.empty(database) as store:
            fill(store)
            if store.url:
                # Autovacuum would have done this in a store that grew over months.
                with psycopg.connect(store.url, autocommit=True) as connection:
                    connection.execute("VACUUM ANALYZE")
                self._administer(f"DROP DATABASE IF EXISTS {name}")
                self._administer(f"ALTER DATABASE {store.folder.name} RENAME TO {name}")
            # The folder gets its name last, so a fill that was interrupted is never reused.
            partial = shutil.copytree(store.folder, self._keep / store.folder.name)
            partial.rename(kept)

    @contextmanager
    def _scratch_store(self, database: str, template: str) -> Iterator[Store]:
        name = f"scratch_{uuid.uuid4().hex}"
        with ExitStack() as cleanup:
            folder = self._scratch / name
            folder.mkdir()
            cleanup.callback(shutil.rmtree, folder)
            if database == SQLITE:
                yield Store(folder, None)
                return
            self._administer(f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY FILE_COPY")
            cleanup.callback(self._administer, f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")
            yield Store(folder, self._cluster.url(name))

    @cached_property
    def _cluster(self) -> Cluster:
        return self._cleanup.enter_context(Cluster(durable=True, folder=self._keep / "cluster"))

    def _administer(self, statement: str) -> None:
        with psycopg.connect(self._cluster.url(), autocommit=True) as connection:
            connection.execute(statement)
