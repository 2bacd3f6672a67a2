"""Work on a database without serving it. Every function raises StartupError."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from duebell.server.admin_key import save_new_admin_key
from duebell.server.opening import explained, new_backend
from duebell.server.options import DATABASE_FILE, Options, StartupError
from duebell.service.installation.joining import refuse_if_moved, set_admin_key
from duebell.store.connections.backend import Backend, sqlite_path
from duebell.store.connections.sqlite_files import is_backup, take_lock
from duebell.store.errors import StoreError
from duebell.store.queries import copies
from duebell.store.queries.installation import is_installed, read_moment
from duebell.store.schema.upgrade import stored_revision, upgrade
from duebell.store.transfer.restoring import checked_copy, put_in_place
from duebell.store.transfer.snapshot import scratch_folder

# Given a total, it gives a function that counts work done.
Progress = Callable[[int], AbstractContextManager[Callable[[int], None]]]


class Copied(NamedTuple):
    rows: int
    is_restored: bool  # the copy makes no call until it is released


def reset_admin_key(options: Options) -> str:
    with (
        closing(_existing(options.database_url)) as backend,
        explained(backend),
        backend.writing() as connection,
    ):
        refuse_if_moved(connection)
        token = save_new_admin_key(options.admin_key_file)
        set_admin_key(connection, token)
    return token


def restore(backup: Path, options: Options) -> Path | None:
    """Gives the name under which the database that was there is kept."""
    file = sqlite_path(options.database_url)
    if file is None:
        raise StartupError(
            "A backup file is restored into SQLite. For PostgreSQL use pg_restore, or duebell copy-database."
        )
    backup, file = _database_file(backup), file.resolve()
    if backup.resolve() == file:
        raise StartupError(f"{backup} is the server's own database. Give a backup, or --in-place.")
    with _explained_files(), ExitStack() as stack:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        stack.callback(take_lock(file).release)
        copy = checked_copy(backup, Path(stack.enter_context(scratch_folder(file))))
        with closing(_existing(f"sqlite:///{copy}", known_as=backup)) as backend:
            _mark_restored(backend)
        return put_in_place(copy, file)


def restore_in_place(options: Options) -> None:
    with closing(_existing(options.database_url)) as backend:
        _mark_restored(backend)


def copy_database(origin: str, destination: str, progress: Progress) -> Copied:
    from duebell.store.transfer.copying import copy_tables, count_rows  # loads the PostgreSQL driver

    if sqlite_path(destination) or "://" not in destination:
        raise StartupError("TO must be a postgresql:// URL. To copy SQLite to a file, use duebell backup.")
    if "://" in origin and not sqlite_path(origin):
        raise StartupError("FROM must be a data folder, a SQLite file or a sqlite:/// URL.")
    file = _database_file(sqlite_path(origin) or Path(origin))
    with closing(new_backend(destination)) as target, _source(file) as source:
        with explained(source), source.reading() as reader:
            total = count_rows(reader)
            # If it was moved before, calls may have been made since, as after a backup.
            is_restored = read_moment(reader).is_restored or copies.moved_to(reader) is not None
        with explained(target), target.migrating() as writer, progress(total) as note_rows:
            with source.reading() as reader:
                copy_tables(reader, writer, note_rows)
            if is_restored:
                copies.mark_restored(writer)
            copies.ensure_identity(writer)
            # The source commits first. After a crash between the two neither makes calls, and never both.
            with explained(source), source.writing() as connection:
                copies.mark_moved(connection, target.name)
    return Copied(total, is_restored)


@contextmanager
def _source(file: Path) -> Iterator[Backend]:
    """A backup is read through a copy, and so stays as it is."""
    with ExitStack() as stack:
        with _explained_files():
            opened = file
            if is_backup(file):
                opened = checked_copy(file, Path(stack.enter_context(tempfile.TemporaryDirectory())))
        source = stack.enter_context(closing(_existing(f"sqlite:///{opened}", known_as=file)))
        if opened != file:
            _mark_restored(source)
        yield source


def _mark_restored(backend: Backend) -> None:
    with explained(backend), backend.writing() as connection:
        copies.mark_restored(connection)


def _database_file(given: Path) -> Path:
    """A mistyped path must not become a new installation."""
    path = given.expanduser()
    file = path / DATABASE_FILE if path.is_dir() else path
    if not file.is_file():
        raise StartupError(f"There is no database at {file}. Give the folder or URL that the server uses.")
    return file


def _existing(url: str, known_as: Path | None = None) -> Backend:
    """Opened and migrated, if a server has run on it."""
    if path := sqlite_path(url):
        _database_file(path)
    backend = new_backend(url)
    backend.name = str(known_as or backend.name)
    try:
        with explained(backend), backend.migrating() as connection:
            if stored_revision(connection) is None or not is_installed(connection):
                raise StoreError("No Duebell server has run on it. Give the folder or URL that yours uses.")
            upgrade(connection)
    except StartupError:
        backend.close()
        raise
    return backend


@contextmanager
def _explained_files() -> Iterator[None]:
    try:
        yield
    except StoreError as error:
        raise StartupError(str(error)) from None
    except OSError as error:
        raise StartupError(f"Cannot use {error.filename or 'the disk'}: {error.strerror}.") from None
