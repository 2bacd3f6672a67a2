"""Make a database ready for a node: its clock mode, its tzdata release and its admin key."""

import logging
from collections.abc import Callable
from typing import get_args

from sqlalchemy import Connection

from duebell.rules.projects import DEFAULT_PROJECT, ApiKey, Project, Scope
from duebell.service.access.authentication import hash_token
from duebell.store.errors import StoreError
from duebell.store.queries import accounts, copies, installation
from duebell.store.rows.records import API_KEYS, PROJECTS
from duebell.timing.instants import Instant
from duebell.timing.zones import release_order

log = logging.getLogger("duebell.server")


def join(
    connection: Connection, tzdata_version: str, test_now: Instant | None, allow_downgrade: bool
) -> None:
    """Raises StoreError if this node may not use the database."""
    if not installation.is_installed(connection):
        installation.install(connection, tzdata_version, test_now)
        now = installation.read_moment(connection).now
        PROJECTS.insert(connection, [Project(DEFAULT_PROJECT, DEFAULT_PROJECT, now)])
        copies.ensure_identity(connection)
        return
    refuse_if_moved(connection)
    copies.ensure_identity(connection)
    moment = installation.read_moment(connection)
    if moment.test_clock and test_now is None:
        raise StoreError("It runs on a test clock. Pass --test-clock, or use another database for real time.")
    if not moment.test_clock and test_now is not None:
        raise StoreError(
            "It runs on real time. Drop --test-clock, or give the test its own --data-dir or --database."
        )
    if release_order(tzdata_version) < release_order(moment.tzdata_version) and not allow_downgrade:
        raise StoreError(
            f"It is on tzdata {moment.tzdata_version}, and this node has the older {tzdata_version}. "
            "Give the newer release with --tzdata, or pass --allow-tzdata-downgrade."
        )
    if tzdata_version != moment.tzdata_version:
        log.info("Putting tzdata %s in force, in place of %s", tzdata_version, moment.tzdata_version)
        installation.set_tzdata_version(connection, tzdata_version)
    if test_now is not None:
        installation.set_test_clock(connection, max(test_now, moment.now))


def refuse_if_moved(connection: Connection) -> None:
    if destination := copies.moved_to(connection):
        raise StoreError(
            f"It was moved to {destination}, so give that as --database. If that is empty, the copy was cut "
            "short: run copy-database again. To take the move back, stop the nodes there, and run "
            "`duebell restore --in-place` with this server's --data-dir or --database."
        )


def ensure_admin_key(connection: Connection, make_token: Callable[[], str]) -> None:
    if not accounts.admin_keys(connection):
        set_admin_key(connection, make_token())


def is_admin_key(connection: Connection, token: str) -> bool:
    return any(key.hash == hash_token(token) for key in accounts.admin_keys(connection))


def set_admin_key(connection: Connection, token: str) -> None:
    if is_admin_key(connection, token):
        return
    if accounts.key_by_hash(connection, hash_token(token)):
        raise StoreError("The admin key given is already an ordinary key. Choose a new one.")
    API_KEYS.delete(connection, accounts.admin_keys(connection))
    now = installation.read_moment(connection).now
    scopes = " ".join(
        each for each in get_args(Scope) if each != "endpoints:claim"
    )  # as 0.1.0's SDK knows them
    API_KEYS.insert(
        connection, [ApiKey("key_admin", DEFAULT_PROJECT, hash_token(token), scopes, None, True, now)]
    )
