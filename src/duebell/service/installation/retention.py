"""How long history is kept, which is one value for all nodes."""

import logging

from sqlalchemy import Connection

from duebell.store.queries import retention
from duebell.store.queries.installation import read_moment
from duebell.store.queries.retention import Retention
from duebell.timing.instants import DAY, format_instant

DEFAULT = Retention(30 * DAY)
# The first release kept the value on each node. After an upgrade, one that has it gets this long to start.
ASSUMED_FOR = 7 * DAY

log = logging.getLogger("duebell.server")


def settle_retention(connection: Connection, days: float | None, is_new: bool) -> None:
    """At a node's start. `days` is its flag."""
    moment, before = read_moment(connection), retention.stored(connection)
    if days is not None:
        after = Retention(round(days * DAY))
    elif before is not None:
        after = before
    elif is_new:
        after = DEFAULT
    else:  # history that is older than the default shows that some node was told to keep it
        oldest = retention.oldest_history(connection)
        kept_ms = 0 if oldest is None else (moment.now - oldest) // DAY * DAY
        after = Retention(max(DEFAULT.keep_ms, kept_ms), moment.real_now + ASSUMED_FOR)
    if after != before:
        retention.store(connection, after)
    if after.applies_from is not None and moment.real_now < after.applies_from:
        log.warning(
            "No node has set the retention since the upgrade. No history is removed until %s, and from then "
            "it is kept for %g days. Start one node with --retention-days to choose",
            format_instant(after.applies_from),
            after.keep_ms / DAY,
        )
    elif after != before and not is_new:
        counts = retention.count_older(connection, moment.now - after.keep_ms)
        log.warning(
            "Retention is now %g days for every node%s. That removes %s occurrences with their attempts, "
            "%s events and up to %s finished schedules",
            after.keep_ms / DAY,
            f", in place of {before.keep_ms / DAY:g}" if before and before.applies_from is None else "",
            *(f"{count:,}{' or more' if count == retention.MOST_COUNTED else ''}" for count in counts),
        )
