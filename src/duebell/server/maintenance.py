"""Work on a database without serving it. Both functions raise StartupError."""

from collections.abc import Callable
from contextlib import AbstractContextManager, closing
from pathlib import Path

from duebell.server.admin_key import save_new_admin_key
from duebell.server.opening import explained, new_backend
from duebell.server.options import DATABASE_FILE, Options, StartupError
from duebell.service.installation.joining import set_admin_key
from duebell.store.connections.backend import Backend, sqlite_path
from duebell.store.errors import StoreError
from duebell.store.queries.installation import is_installed
from duebell.store.schema.upgrade import stored_revision, upgrade

# Given a total, it gives a function that counts work done.
Progress = Callable[[int], AbstractContextManager[Callable[[int], None]]]


def reset_admin_key(options: Options) -> str:
    with (
        closing(_existing(options.database_url)) as backend,
        explained(backend),
        backend.writing() as connection,
    ):
        token = save_new_admin_key(options.admin_key_file)
        set_admin_key(connection, token)
    return token


def copy_database(origin: str, destination: str, progress: Progress) -> int:
    """Gives the number of rows."""
    from duebell.store.transfer.copying import copy_tables, count_rows  # loads the PostgreSQL driver

    if sqlite_path(destination) or "://" not in destination:
        raise StartupError("TO must be a postgresql:// URL. To copy SQLite to a file, use duebell backup.")
    with (
        closing(new_backend(destination)) as target,
        closing(_existing(_sqlite_url(origin))) as source,
        explained(source),
        source.reading() as reader,
    ):
        total = count_rows(reader)
        with explained(target), target.migrating() as writer, progress(total) as note_rows:
            copy_tables(reader, writer, note_rows)
    return total


def _sqlite_url(origin: str) -> str:
    if "://" in origin and not sqlite_path(origin):
        raise StartupError("FROM must be a data folder, a SQLite file or a sqlite:/// URL.")
    path = (sqlite_path(origin) or Path(origin)).expanduser()
    return f"sqlite:///{path / DATABASE_FILE if path.is_dir() else path}"


def _existing(url: str) -> Backend:
    """A mistyped path or name must not become a new installation."""
    if (path := sqlite_path(url)) and not path.is_file():
        raise StartupError(f"There is no database at {path}. Give the folder or URL that the server uses.")
    backend = new_backend(url)
    try:
        with explained(backend), backend.migrating() as connection:
            if stored_revision(connection) is None or not is_installed(connection):
                raise StoreError("No Duebell server has run on it. Give the folder or URL that yours uses.")
            upgrade(connection)
    except StartupError:
        backend.close()
        raise
    return backend
