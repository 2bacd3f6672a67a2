"""The one row that all nodes share: the clock, and the tzdata release in force."""

import time
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import (
    BigInteger,
    Connection,
    Select,
    column,
    func,
    insert,
    literal_column,
    null,
    select,
    table,
    update,
)

from duebell.rules.clock.counting import Count, Reading
from duebell.rules.clock.record import ClockRecord
from duebell.store.connections.node_clock import NodeClock, timer
from duebell.store.errors import OtherSchema
from duebell.store.keyring import Keyring
from duebell.store.queries.copies import IS_RESTORED
from duebell.store.schema.tables import installation, projects
from duebell.store.schema.upgrade import REVISION, VERSION_TABLE
from duebell.timing.instants import Instant

_REVISION = select(column("version_num")).select_from(table(VERSION_TABLE)).scalar_subquery()
# A migration must keep the columns read here, so that an older node gets as far as the revision.
_READ = {
    dialect: select(
        _REVISION,
        clock,
        installation.c.clock,
        installation.c.test_now,
        installation.c.tzdata_release,
        IS_RESTORED[dialect],
        installation.c.encryption_keys,
    )
    for dialect, clock in {
        "postgresql": literal_column(
            "floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint", BigInteger
        ),
        "sqlite": null(),  # its clock is this machine's
    }.items()
}
_FIRST_WAKE = select(func.min(projects.c.wake_at)).where(projects.c.wake_at.is_not(None))
_READ_WITH_WAKE = {
    dialect: query.add_columns(_FIRST_WAKE.scalar_subquery()) for dialect, query in _READ.items()
}


class Moment(NamedTuple):
    now: Instant  # scheduling time
    real_now: Instant  # the database's clock, less a leap that is still in doubt
    test_clock: bool
    tzdata_version: str
    is_restored: bool  # from a backup, so no call is made until it is released
    # This node's timer on either side of the reading. Deadlines count from the first and waits from the
    # second, so that a pause in between makes nothing late or early.
    asked_at: float
    answered_at: float
    node_count: Count

    @property
    def clock(self) -> ClockRecord:
        return self.node_count.reading.record


def read_moment(connection: Connection) -> Moment:
    """Every write begins with this. Raises OtherSchema."""
    return _read(connection, _READ[connection.dialect.name])[0]


def read_moment_and_wake(connection: Connection) -> tuple[Moment, Instant | None]:
    """Also when a project next has work. One query, since an idle node asks several times a second."""
    moment, (wake_at,) = _read(connection, _READ_WITH_WAKE[connection.dialect.name])
    return moment, wake_at


def _read(connection: Connection, query: Select[*tuple[Any, ...]]) -> tuple[Moment, list[Any]]:
    """Also gives the columns that were added to `_READ`."""
    asked_at, timer_before = time.monotonic(), timer()
    revision, instant, record, test_now, tzdata_version, is_restored, keys, *added = connection.execute(
        query
    ).one()
    if revision != REVISION:
        raise OtherSchema(
            f"It has schema {revision}, and this node knows {REVISION}. "
            "Restart the node with the release that the database is on."
        )
    if (keyring := Keyring.of(connection)) and (conflict := keyring.conflict_with(keys.split())):
        raise OtherSchema(conflict)
    reading = Reading(instant or time.time_ns() // 1_000_000, _decode_record(record), timer_before, timer())
    answered_at = time.monotonic()
    count = NodeClock.of(connection).judge(reading)
    test_clock = test_now is not None
    now = test_now if test_clock else count.now
    return Moment(
        now, count.now, test_clock, tzdata_version, is_restored, asked_at, answered_at, count
    ), added


@lru_cache(maxsize=8)  # every transaction reads it, and it changes about once a minute
def _decode_record(text: str | None) -> ClockRecord:
    return msgspec.json.decode(text or "{}", type=ClockRecord)


def is_installed(connection: Connection) -> bool:
    return connection.scalar(select(installation.c.id)) is not None


def install(connection: Connection, tzdata_version: str, test_now: Instant | None) -> None:
    connection.execute(insert(installation).values(id=1, tzdata_release=tzdata_version, test_now=test_now))


def set_test_clock(connection: Connection, now: Instant) -> None:
    connection.execute(update(installation).values(test_now=now))


def set_clock_record(connection: Connection, record: ClockRecord) -> None:
    connection.execute(update(installation).values(clock=msgspec.json.encode(record).decode()))


def set_tzdata_version(connection: Connection, version: str) -> None:
    connection.execute(update(installation).values(tzdata_release=version))
