"""Get hold of the port and the database, or say in one line why not."""

import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from duebell.server.admin_key import save_new_admin_key, saved_admin_key
from duebell.server.options import Options, StartupError
from duebell.service.installation import joining
from duebell.service.installation.retention import settle_retention
from duebell.store.connections.backend import Backend
from duebell.store.errors import StoreError, Unavailable
from duebell.store.keyring import Keyring
from duebell.store.queries.encryption import join_keys
from duebell.store.queries.installation import is_installed
from duebell.store.schema.upgrade import migrate


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        takes_ipv4_too = family == socket.AF_INET6 and socket.has_dualstack_ipv6()
        return socket.create_server((host, port), family=family, backlog=4096, dualstack_ipv6=takes_ipv4_too)
    except (OSError, TypeError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise StartupError(
            f"Cannot listen on {host}:{port}: {cause}. Choose another --port or --host."
        ) from None


def open_database(options: Options, tzdata_version: str) -> Backend:
    backend = new_backend(options.database_url)
    with ExitStack() as on_failure, explained(backend):
        on_failure.callback(backend.close)
        migrate(backend)
        keyring = Keyring(options.encryption_keys)
        _join(backend, options, tzdata_version, keyring)
        backend.keyring = keyring
        on_failure.pop_all()
    return backend


def new_backend(url: str) -> Backend:
    try:
        return Backend(url)
    except StoreError as error:
        raise StartupError(str(error)) from None


@contextmanager
def explained(backend: Backend) -> Iterator[None]:
    try:
        yield
    except Unavailable as error:
        advice = "Check its disk and its permissions" if backend.file else "Check the URL, and that it is up"
        raise StartupError(f"Cannot reach {backend.name}: {error}. {advice}.") from None
    except StoreError as error:
        raise StartupError(f"Cannot use {backend.name}: {error}") from None


def _join(backend: Backend, options: Options, tzdata_version: str, keyring: Keyring) -> None:
    path = options.admin_key_file
    with backend.writing() as connection:
        is_new = not is_installed(connection)
        joining.join(connection, tzdata_version, options.test_clock, options.allow_tzdata_downgrade)
        join_keys(connection, keyring, is_new)
        settle_retention(connection, options.retention_days, is_new)
        if options.admin_key:
            joining.set_admin_key(connection, options.admin_key)
        else:
            # A saved key is taken up again, since it may be the only copy of another database's.
            joining.ensure_admin_key(connection, lambda: saved_admin_key(path) or save_new_admin_key(path))
