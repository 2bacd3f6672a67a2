"""What a test clock must know before it moves, in one query, since it asks several times at every stop."""

from typing import NamedTuple

from sqlalchemy import Connection, exists, func, select

from duebell.store.tables import alert_groups, endpoints, installation, leases
from duebell.timing.instants import Instant

_OUTLOOK = select(
    installation.c.test_now,
    exists().where(~leases.c.left_open),
    exists().where(leases.c.left_open),
    *(
        select(func.min(wake)).where(wake.is_not(None)).scalar_subquery()
        for wake in (endpoints.c.wake_at, alert_groups.c.send_at)
    ),
)


class Outlook(NamedTuple):
    now: Instant
    has_new_calls: bool
    has_calls_left_open: bool
    wakes: list[Instant]  # when the worker next has something to do


def outlook(connection: Connection) -> Outlook:
    now, has_new_calls, has_calls_left_open, *wakes = connection.execute(_OUTLOOK).one()
    return Outlook(now, has_new_calls, has_calls_left_open, [wake for wake in wakes if wake is not None])
