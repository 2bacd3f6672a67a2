"""What a test clock must know before it moves, in one query, since it asks several times at every stop."""

from typing import NamedTuple

from sqlalchemy import Connection, exists, func, select

from duebell.store.queries.copies import IS_RESTORED
from duebell.store.schema.tables import alert_groups, installation, leases, open_attempts, projects, schedules
from duebell.timing.instants import Instant

_PENDING_WORK = select(
    installation.c.test_now,
    exists().where(~leases.c.left_open),
    exists().where(leases.c.left_open),
    *(
        select(func.min(wake)).where(wake.is_not(None)).scalar_subquery()
        for wake in (
            projects.c.wake_at,
            alert_groups.c.send_at,
            open_attempts.c.deadline_at,
            schedules.c.wake_at,
        )
    ),
)
_WITH_IS_RESTORED = {dialect: _PENDING_WORK.add_columns(each) for dialect, each in IS_RESTORED.items()}


class PendingWork(NamedTuple):
    now: Instant
    has_new_calls: bool
    has_calls_left_open: bool
    calls_at: Instant | None
    alerts_at: Instant | None
    deadlines_at: Instant | None
    schedules_at: Instant | None

    @property
    def wakes(self) -> list[Instant]:
        """When the worker next has something to do."""
        return [
            wake
            for wake in (self.calls_at, self.alerts_at, self.deadlines_at, self.schedules_at)
            if wake is not None
        ]


def pending_work(connection: Connection) -> PendingWork:
    *fields, is_restored = connection.execute(_WITH_IS_RESTORED[connection.dialect.name]).one()
    work = PendingWork._make(fields)
    return work._replace(calls_at=None, has_new_calls=False) if is_restored else work
