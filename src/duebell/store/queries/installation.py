"""The one row that all nodes share: the clock, and the tzdata release in force."""

import time
from typing import NamedTuple

from sqlalchemy import (
    BigInteger,
    Connection,
    column,
    func,
    insert,
    literal_column,
    null,
    select,
    table,
    update,
)

from duebell.store.errors import OtherSchema
from duebell.store.queries.copies import IS_RESTORED
from duebell.store.schema.tables import endpoints, installation
from duebell.store.schema.upgrade import REVISION, VERSION_TABLE
from duebell.timing.instants import Instant

_REVISION = select(column("version_num")).select_from(table(VERSION_TABLE)).scalar_subquery()
# A migration must keep the columns read here, so that an older node gets as far as the revision.
_READ = {
    dialect: select(
        _REVISION, clock, installation.c.test_now, installation.c.tzdata_release, IS_RESTORED[dialect]
    )
    for dialect, clock in {
        "postgresql": literal_column(
            "floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint", BigInteger
        ),
        "sqlite": null(),  # its clock is this machine's
    }.items()
}
_FIRST_WAKE = select(func.min(endpoints.c.wake_at)).where(endpoints.c.wake_at.is_not(None))
_READ_WITH_WAKE = {
    dialect: query.add_columns(_FIRST_WAKE.scalar_subquery()) for dialect, query in _READ.items()
}


class Moment(NamedTuple):
    now: Instant  # scheduling time
    real_now: Instant
    test_clock: bool
    tzdata_version: str
    is_restored: bool  # from a backup, so no call is made until it is released
    # This node's timer on either side of the reading. Deadlines count from the first and waits from the
    # second, so that a pause in between makes nothing late or early.
    asked_at: float
    answered_at: float


def read_moment(connection: Connection) -> Moment:
    """Every write begins with this. Raises OtherSchema."""
    asked_at = time.monotonic()
    return _moment(asked_at, *connection.execute(_READ[connection.dialect.name]).one())


def read_moment_and_wake(connection: Connection) -> tuple[Moment, Instant | None]:
    """Also when an endpoint next has work. One query, since an idle node asks several times a second."""
    asked_at = time.monotonic()
    *clock, wake_at = connection.execute(_READ_WITH_WAKE[connection.dialect.name]).one()
    return _moment(asked_at, *clock), wake_at


def _moment(
    asked_at: float,
    revision: str,
    real_now: Instant | None,
    test_now: Instant | None,
    tzdata_version: str,
    is_restored: bool,
) -> Moment:
    if revision != REVISION:
        raise OtherSchema(
            f"It has schema {revision}, and this node knows {REVISION}. "
            "Restart the node with the release that the database is on."
        )
    real_now = real_now or time.time_ns() // 1_000_000
    now = real_now if test_now is None else test_now
    return Moment(
        now, real_now, test_now is not None, tzdata_version, is_restored, asked_at, time.monotonic()
    )


def is_installed(connection: Connection) -> bool:
    return connection.scalar(select(installation.c.id)) is not None


def install(connection: Connection, tzdata_version: str, test_now: Instant | None) -> None:
    connection.execute(insert(installation).values(id=1, tzdata_release=tzdata_version, test_now=test_now))


def set_test_clock(connection: Connection, now: Instant) -> None:
    connection.execute(update(installation).values(test_now=now))


def set_tzdata_version(connection: Connection, version: str) -> None:
    connection.execute(update(installation).values(tzdata_release=version))
